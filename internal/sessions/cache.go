package sessions

import (
	"time"

	"pi-metrics/internal/usage"
)

// A Miss is a prompt that was paid for again, although the request before it
// had sent the same. The zero value is none.
type Miss struct {
	Cause  MissCause
	Cost   float64 // US dollars more than reading it from the cache would have been
	tokens int64
}

// MissCause is the likely reason for a Miss. The history stores these values.
type MissCause string

// The causes of a miss.
const (
	Pause       MissCause = "pause"
	ModelChange MissCause = "model_change"
	OtherCause  MissCause = "other"
)

// MissCauses lists every cause.
var MissCauses = [...]MissCause{Pause, ModelChange, OtherCause}

// FindMisses marks the entries, which are in order, by the rule of Pi's /session.
func FindMisses(entries []Entry) {
	var (
		before *Entry // the request that filled the cache
		cached bool   // the provider has told of a cache
		missed bool
	)
	for i := range entries {
		e := &entries[i]
		if e.compacted || e.Source == usage.Summary {
			before, cached = nil, false
		}
		if e.Prompt() == 0 || e.Source != usage.Response && e.Source != usage.Warming {
			continue
		}
		cached = cached || e.CacheRead+e.CacheWrite > 0 || e.Source == usage.Warming
		if before != nil && cached && e.Source == usage.Response {
			e.Miss = missOf(before, e)
			missed = missed || e.Miss.Cause != ""
		}
		before = e
	}
	if missed {
		priceMisses(entries)
	}
}

func missOf(before, e *Entry) Miss {
	const (
		noise    = 1024 // tokens
		lifetime = 5 * time.Minute
	)
	missed := min(before.Prompt(), e.Prompt()) - e.CacheRead
	switch {
	case missed <= noise:
		return Miss{}
	case before.Provider != e.Provider || before.Model != e.Model:
		return Miss{Cause: ModelChange, tokens: missed}
	case e.At.Sub(before.At) > lifetime:
		return Miss{Cause: Pause, tokens: missed}
	}
	return Miss{Cause: OtherCause, tokens: missed}
}

// priceMisses gives each miss its cost. Where a response read nothing from the
// cache, Pi looks up what that would have cost. A file has no price list, so
// the price is that of the model's other responses, or else the usual tenth.
func priceMisses(entries []Entry) {
	type model struct{ provider, name string }
	readPrices := map[model]float64{}
	for i := range entries {
		if e := &entries[i]; e.CacheRead > 0 && e.Source == usage.Response {
			readPrices[model{e.Provider, e.Model}] = e.Parts.CacheRead / float64(e.CacheRead)
		}
	}
	for i := range entries {
		e := &entries[i]
		if e.Miss.tokens == 0 {
			continue
		}
		paid := (e.Parts.Input + e.Parts.CacheWrite) / float64(e.Input+e.CacheWrite)
		read, known := readPrices[model{e.Provider, e.Model}]
		switch {
		case e.CacheRead > 0:
			read = e.Parts.CacheRead / float64(e.CacheRead)
		case !known && e.Input > 0:
			read = e.Parts.Input / float64(e.Input) / 10
		case !known:
			read = paid / 10
		}
		e.Miss.Cost = float64(e.Miss.tokens) * max(0, paid-read)
	}
}
