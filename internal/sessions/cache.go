package sessions

import (
	"time"

	"pi-metrics/internal/usage"
)

// A Miss is a prompt that was paid for again, although the request before it had
// sent the same. The zero value is no miss.
type Miss struct {
	Cause MissCause
	// Cost is how much more it cost than reading it from the cache, in US dollars at list prices.
	Cost float64

	tokens int64 // kept until the whole file has shown the prices
}

// MissCause is the likely reason for a Miss. The history stores these values.
type MissCause string

// The causes of a miss.
const (
	Pause          MissCause = "pause"
	ModelChange    MissCause = "model_change"
	ThinkingChange MissCause = "thinking_change"
	NewPrompt      MissCause = "prompt"
	OtherCause     MissCause = "other"
)

// MissCauses lists every cause.
var MissCauses = [...]MissCause{Pause, ModelChange, ThinkingChange, NewPrompt, OtherCause}

// A cacheState is what the provider's cache holds for one branch of a session.
type cacheState struct {
	last     *request // the one that filled the cache; nil if there is none
	prompted bool     // the user has sent a prompt since then
}

// A request is what a later one is compared with.
type request struct {
	provider, model, thinking string
	at                        time.Time
	prompt                    int64
	usesCache                 bool // this model has reported a cache
	keptAnHour                bool
}

// next takes a branch's next entry, and returns its miss, if it is one. The rule is
// that of Pi's /session, but for the departures that docs/reports.md lists.
func (c *cacheState) next(e *Entry, keptAnHour bool) Miss {
	// A summary replaces the prompt, so the next request is new and not a miss.
	if e.Source == usage.Summary {
		*c = cacheState{}
	}
	isRequest := e.Source == usage.Response || e.Source == usage.Warming
	if !isRequest || e.Prompt() == 0 {
		return Miss{}
	}

	now := &request{
		provider: e.Provider, model: e.Model, thinking: e.Thinking, at: e.At, prompt: e.Prompt(),
		usesCache: e.CacheRead+e.CacheWrite > 0 || e.Source == usage.Warming, keptAnHour: keptAnHour,
	}
	var miss Miss
	if c.last != nil {
		miss = c.missOf(e, now)
		now.inherit(c.last, e)
	}
	c.last = now
	c.prompted = c.prompted && e.Source == usage.Warming
	return miss
}

// inherit keeps what an earlier request to the same model has shown, and this one does not.
func (r *request) inherit(earlier *request, e *Entry) {
	if !r.isSameModel(earlier) {
		return
	}
	r.usesCache = r.usesCache || earlier.usesCache
	if e.CacheWrite == 0 {
		r.keptAnHour = earlier.keptAnHour
	}
	if e.Source == usage.Warming {
		r.thinking = earlier.thinking
	}
}

func (r *request) isSameModel(other *request) bool {
	return r.provider == other.provider && r.model == other.model
}

func (c *cacheState) missOf(e *Entry, now *request) Miss {
	// Providers cache in blocks, so a little is always paid for again.
	const noiseTokens = 1024
	last := c.last
	missed := min(last.prompt, now.prompt) - e.CacheRead
	hasCache := now.usesCache || last.usesCache
	if e.Source != usage.Response || !hasCache || missed <= noiseTokens {
		return Miss{}
	}

	lifetime := 5 * time.Minute
	if last.keptAnHour {
		lifetime = time.Hour
	}
	cause := OtherCause
	switch {
	case !now.isSameModel(last):
		cause = ModelChange
	case now.at.Sub(last.at) > lifetime:
		cause = Pause
	case now.thinking != last.thinking && now.thinking != "" && last.thinking != "":
		cause = ThinkingChange
	case c.prompted:
		cause = NewPrompt
	}
	return Miss{Cause: cause, tokens: missed}
}

// priceMisses gives each miss its cost. Where a response read nothing from the
// cache, Pi looks up what that would have cost. A file has no price list, so the
// price is that of the model's other responses, or else the usual tenth.
func priceMisses(entries []Entry) {
	type model struct{ provider, name string }
	readPrices := map[model]float64{}
	for i := range entries {
		e := &entries[i]
		if e.CacheRead > 0 && e.Source == usage.Response {
			readPrices[model{e.Provider, e.Model}] = e.Parts.CacheRead / float64(e.CacheRead)
		}
	}

	for i := range entries {
		e := &entries[i]
		if e.Miss.tokens == 0 {
			continue
		}
		paidPrice := (e.Parts.Input + e.Parts.CacheWrite) / float64(e.Input+e.CacheWrite)
		readPrice, known := readPrices[model{e.Provider, e.Model}]
		switch {
		case e.CacheRead > 0:
			readPrice = e.Parts.CacheRead / float64(e.CacheRead)
		case !known && e.Input > 0:
			readPrice = e.Parts.Input / float64(e.Input) / 10
		case !known:
			readPrice = paidPrice / 10
		}
		e.Miss = Miss{Cause: e.Miss.Cause, Cost: float64(e.Miss.tokens) * max(0, paidPrice-readPrice)}
	}
}
