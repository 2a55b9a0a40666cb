package summary

import (
	"time"

	"pi-metrics/internal/run"
	"pi-metrics/internal/sessions"
	"pi-metrics/internal/tally"
)

// A History is where summaries come from. It gives the same pointer for a session each time.
type History interface {
	// Tallies visits the tallies in the scope, one session after another and one run
	// after another. A tally is valid only until visit returns.
	Tallies(scope tally.Scope, visit func(*sessions.Info, *tally.Tally)) error
	// Sessions returns all sessions, the oldest first.
	Sessions() ([]*sessions.Info, error)
	// Models returns each way in which a model was used, in no order.
	Models() ([]tally.ModelUse, error)
	// Runs returns when each of a session's runs began, in order.
	Runs(*sessions.Info) ([]time.Time, error)
	// Run returns the record of one of those runs, and whether it was watched.
	Run(s *sessions.Info, began time.Time) (record *run.Record, watched bool, err error)
}

// Samples visits the completed responses that q picks, in no order of time. Those of
// one call began within the same tally.Slot, and are valid only until visit returns.
func Samples(h History, q Query, visit func(model tally.Model, at time.Time, samples []tally.Sample)) error {
	f, err := filterOf(h, q)
	if err != nil {
		return err
	}
	return f.each(func(it *item) {
		if len(it.Samples) > 0 {
			visit(it.model, it.At, it.Samples)
		}
	})
}
