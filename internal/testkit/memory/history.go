// Package memory holds a history in memory, for tests of reports that need no database.
package memory

import (
	"slices"
	"time"

	"pi-metrics/internal/run"
	"pi-metrics/internal/sessions"
	"pi-metrics/internal/tally"
)

// A History is a summary.History of the tallies that were added. The zero value is empty.
type History struct {
	sessions []*sessions.Info
	tallies  map[*sessions.Info][]tally.Tally
}

// Add adds tallies to a session. Add sessions, and the tallies of each, in order of time.
func (h *History) Add(s *sessions.Info, tallies ...tally.Tally) {
	if h.tallies == nil {
		h.tallies = map[*sessions.Info][]tally.Tally{}
	}
	if _, known := h.tallies[s]; !known {
		h.sessions = append(h.sessions, s)
		s.Number = int64(len(h.sessions))
	}
	h.tallies[s] = append(h.tallies[s], tallies...)
	if len(tallies) > 0 {
		s.Last = tallies[len(tallies)-1].At
	}
}

// Tallies visits the tallies in the scope.
func (h *History) Tallies(scope tally.Scope, visit func(*sessions.Info, *tally.Tally)) error {
	for _, s := range h.sessions {
		if scope.Sessions != nil && !slices.ContainsFunc(scope.Sessions, s.Within) {
			continue
		}
		for i := range h.tallies[s] {
			if scope.Includes(h.tallies[s][i].At) {
				visit(s, &h.tallies[s][i])
			}
		}
	}
	return nil
}

// Sessions returns all sessions.
func (h *History) Sessions() ([]*sessions.Info, error) { return slices.Clone(h.sessions), nil }

// Models returns each way in which a model was used.
func (h *History) Models() ([]tally.ModelUse, error) {
	var uses []tally.ModelUse
	for _, s := range h.sessions {
		uses = append(uses, tally.ModelUses(h.tallies[s])...)
	}
	return uses, nil
}

// Runs returns when each of a session's runs began.
func (h *History) Runs(s *sessions.Info) ([]time.Time, error) {
	var runs []time.Time
	for _, t := range h.tallies[s] {
		runs = t.AppendRun(runs)
	}
	return runs, nil
}

// Run returns a record that has only the run's start, because tallies do not hold its turns.
func (h *History) Run(_ *sessions.Info, began time.Time) (*run.Record, bool, error) {
	return &run.Record{Finished: began}, false, nil
}
