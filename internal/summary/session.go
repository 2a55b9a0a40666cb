package summary

import (
	"fmt"

	"pi-metrics/internal/run"
	"pi-metrics/internal/sessions"
	"pi-metrics/internal/tally"
	"pi-metrics/internal/usage"
)

// A SessionSummary is one session's runs in order, with its subagents' work in them.
type SessionSummary struct {
	*Summary
	Session           *sessions.Info
	ShortID, ParentID string // the second is empty unless it is a subagent
}

// OfSession sums one session.
func OfSession(h History, s *sessions.Info) (*SessionSummary, error) {
	f, err := sessionFilter(h, s)
	if err != nil {
		return nil, err
	}
	all, err := f.summarize(Query{By: []*Dimension{Run}, Sort: ByKey})
	if err != nil {
		return nil, err
	}
	result := &SessionSummary{Summary: all[0], Session: s, ShortID: f.ids.Short(s)}
	if s.Parent != nil {
		result.ParentID = f.ids.Short(s.Parent)
	}
	return result, nil
}

func sessionFilter(h History, s *sessions.Info) (*filter, error) {
	f, err := filterOf(h, Query{})
	if err != nil {
		return nil, err
	}
	f.scope.Sessions = []*sessions.Info{s}
	f.numberRuns = true
	f.ids, err = IDsOf(h)
	return f, err
}

// A RunDetail is the record of one run, and where it was.
type RunDetail struct {
	*run.Record
	Session, Dir string
	Watched      bool

	// These are set if the run was asked for by its number.
	ShortID string
	Number  int
}

// OfWatchedRun returns a run as it was watched, or nil if w is nil.
func OfWatchedRun(w *sessions.WatchedRun) *RunDetail {
	if w == nil {
		return nil
	}
	return &RunDetail{Record: w.Record, Session: w.Session.ID, Dir: w.Session.Dir, Watched: true}
}

// OfRun returns a session's run by its number, from 1. Its extras come from the
// tallies, so that they include subagents that never reported.
func OfRun(h History, s *sessions.Info, number int) (*RunDetail, error) {
	runs, err := h.Runs(s)
	if err != nil {
		return nil, err
	}
	if number < 1 || number > len(runs) {
		return nil, NotFound(fmt.Sprintf("there is no run %d in that session, which has %d", number, len(runs)))
	}
	f, err := sessionFilter(h, s)
	if err != nil {
		return nil, err
	}
	detail := &RunDetail{Session: s.ID, Dir: s.Dir, ShortID: f.ids.Short(s), Number: number}
	detail.Record, detail.Watched, err = h.Run(s, runs[number-1])
	if err != nil {
		return nil, err
	}
	detail.Extras = nil
	err = f.each(func(it *item) {
		isExtra := it.isDelegated || it.Role != tally.ForResponses
		if it.run == number && isExtra {
			detail.Extras = append(detail.Extras, extraOf(it))
		}
	})
	return detail, err
}

func extraOf(it *item) usage.Charge {
	extra := usage.Charge{Source: usage.Tool, Provider: it.model.Provider, Model: it.model.Name, Usage: it.Usage}
	if it.isDelegated {
		extra.Via = "subagent"
	} else if it.Role == tally.ForSummaries {
		extra.Source = usage.Summary
	}
	return extra
}
