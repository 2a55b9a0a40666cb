package sessions

import (
	"cmp"
	"slices"
	"time"

	"pi-metrics/internal/run"
	"pi-metrics/internal/speed"
	"pi-metrics/internal/usage"
)

// A WatchedRun is a run that pi-metrics watched, and the session that it was in. The
// history stores it whole, as JSON, so that its timings outlive damage to other tables.
type WatchedRun struct {
	Session Header      `json:"session"`
	File    string      `json:"file"`
	Record  *run.Record `json:"record"`
	// BetweenRuns says that this is no run, and only holds usage such as that of /compact as its extras.
	BetweenRuns bool `json:"-"`
}

// Began returns when the run's first request began, which its file tells too.
func (w WatchedRun) Began() time.Time {
	if len(w.Record.Turns) > 0 {
		return w.Record.Turns[0].At
	}
	return w.Record.Finished.Add(-w.Record.Elapsed)
}

// Entries returns an entry for each of the run's responses and extras, in order of time.
func (w WatchedRun) Entries() []Entry {
	r := w.Record
	var entries []Entry
	for i, spent := range r.TurnTimes() {
		entries = append(entries, entryOfTurn(&r.Turns[i], spent))
	}
	for _, extra := range r.Extras {
		entries = append(entries, Entry{Charge: extra, Watched: &Timing{}})
	}

	ids := usage.TakenIDs{}
	for i := range entries {
		e := &entries[i]
		e.ID = ids.Take(e.ID)
		e.Origin = FromEvents
		if len(r.Turns) > 0 {
			e.Run = w.Began()
		}
	}
	slices.SortStableFunc(entries, func(a, b Entry) int { return a.At.Compare(b.At) })
	return entries
}

func entryOfTurn(t *run.Turn, spent run.Times) Entry {
	timing := &Timing{Spent: spent}
	if t.Stop == run.Completed {
		timing.TTFT = t.TTFT
	}
	if t.Rate.Basis == speed.Measured {
		timing.Rate = t.Rate
	}
	e := Entry{Charge: t.Charge, Watched: timing, Stop: t.Stop, Calls: t.Calls, ToolTime: t.ToolTime}
	e.Took = cmp.Or(t.Took, t.Duration)
	return e
}

// FindMisses marks the cache misses of a watched run's entries, in case their file is
// deleted before it is read. It takes them to continue the earlier entries. Where
// the user has moved to another branch, reading the file puts that right.
func FindMisses(earlier, entries []Entry) {
	all := slices.Concat(earlier, entries)
	var cache cacheState
	for i := range all {
		e := &all[i]
		cache.prompted = cache.prompted || e.At.Equal(e.Run)
		e.Miss = cache.next(e, false)
	}
	priceMisses(all)
	copy(entries, all[len(earlier):])
}
