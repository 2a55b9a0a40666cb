package history

import (
	"cmp"
	"slices"
	"time"

	"pi-metrics/internal/run"
	"pi-metrics/internal/sessions"
	"pi-metrics/internal/tally"
	"pi-metrics/internal/usage"
)

// Runs returns when each of a session's runs began, in order.
func (v *View) Runs(s *sessions.Info) ([]time.Time, error) {
	if runs, ok := v.runs[s]; ok {
		return runs, nil
	}
	var (
		runs   []time.Time
		packed []byte
		t      tally.Tally
	)
	err := v.h.each("SELECT tallies FROM sums WHERE session = ?", []any{s.Row}, []any{&packed}, func() error {
		return unpack(packed, &t, func() {
			if t.Runs > 0 {
				runs = append(runs, t.Run)
			}
		})
	})
	slices.SortFunc(runs, time.Time.Compare)
	v.runs[s] = runs
	return runs, err
}

// Run returns the record of the run that began at the given time, and whether it
// was watched. If it was not, the record holds what its file told.
func (v *View) Run(s *sessions.Info, began time.Time) (r *run.Record, watched bool, err error) {
	w, err := v.h.watched("session = ? AND run = ?", s.Row, millis(began))
	if w != nil && err == nil {
		return w.Record, true, nil
	}
	rows, rowsErr := v.h.rows("session = ? AND at >= ? ORDER BY at, id", s.Row, millis(began))
	rows = slices.DeleteFunc(rows, func(r row) bool { return !r.Run.Equal(began) })
	return recordOf(began, rows), false, cmp.Or(err, rowsErr)
}

func recordOf(began time.Time, rows []row) *run.Record {
	r := &run.Record{Stop: run.Completed}
	spend := func(on run.Activity, until time.Time) {
		if length := until.Sub(began) - r.Elapsed; length > 0 {
			r.Spans, r.Elapsed = append(r.Spans, run.Span{Activity: on, Length: length}), r.Elapsed+length
		}
	}
	for _, row := range rows {
		if row.Source != usage.Response {
			if r.Extras = append(r.Extras, row.Charge); row.Source == usage.Summary {
				spend(run.Compacting, row.At)
			}
			continue
		}
		spend(run.Other, row.At)
		spend(run.Responding, row.End())
		if row.asksUser() {
			spend(run.Dialog, row.End().Add(row.ToolTime))
		}
		spend(run.Tools, row.End().Add(row.ToolTime))
		spend(run.Retrying, row.End().Add(row.Backoff))
		r.Stop = row.Stop
		r.Turns = append(r.Turns, run.Turn{
			Reply:    run.Reply{Charge: row.Charge, Requested: row.Model, Stop: row.Stop, Tools: len(row.Calls)},
			Duration: row.Took, Streamed: row.ttft > 0, TTFT: row.ttft, Rate: row.rate,
			Calls: row.Calls, ToolTime: row.ToolTime, Backoff: row.Backoff,
		})
	}
	r.Finished = began.Add(r.Elapsed)
	return r
}
