package summary

import (
	"cmp"
	"sort"
	"time"

	"pi-metrics/internal/sessions"
	"pi-metrics/internal/tally"
)

// An item is a tally with what the dimensions need to put it in a row.
type item struct {
	*tally.Tally
	model       tally.Model    // the model that it counts under, which may differ from the tally's own name for it
	session     *sessions.Info // the session that it counts under, which for a subagent's work is the parent
	isDelegated bool           // it is a subagent's work

	// These are set only for a query that needs them.
	sessionID string
	run       int       // its run's number in the session, or 0 between runs
	runBegan  time.Time // of that run
	tool      tally.Tool
}

// localSeconds returns the seconds since 1970 by the local clock.
func (it *item) localSeconds() int64 {
	_, offset := it.At.Zone()
	return max(0, it.At.Unix()+int64(offset))
}

func (it *item) localDay() int64 { return it.localSeconds() / secondsPerDay }

// setRun finds the item's run among those of its session. The tally is from the session
// owner. If that is a subagent, its work belongs to the latest run that its parent had begun.
func (it *item) setRun(runs []time.Time, owner *sessions.Info) {
	at := it.Run
	if owner != it.session {
		at = cmp.Or(it.Run, it.At)
		for owner.Parent != it.session {
			owner = owner.Parent
		}
		if owner.BetweenRuns {
			at = time.Time{}
		}
	}
	it.run = sort.Search(len(runs), func(i int) bool { return runs[i].After(at) })
	it.runBegan = time.Time{}
	if it.run > 0 {
		it.runBegan = runs[it.run-1]
	}
}
