package sessions

import (
	"time"

	"pi-metrics/internal/run"
	"pi-metrics/internal/usage"
)

// A timeline is what a file shows of one run's time. This is the only place where
// the time of a run that was not watched is worked out.
type timeline struct {
	start, now time.Time
	spans      []run.Span
	requests   []time.Time // when each turn began
}

// timelineOf takes the entries of one run, in order of time.
func timelineOf(entries []*Entry) timeline {
	var t timeline
	// Pi leaves no entry for its wait to retry, so that is the gap after a failure.
	gap := run.Other
	for _, e := range entries {
		if e.Source == usage.Summary && len(t.requests) > 0 {
			t.spend(run.Compacting, e.At)
			gap = run.Other
		}
		if e.Source != usage.Response {
			continue
		}
		if len(t.requests) == 0 {
			t.start = e.At.Add(-e.SincePrompt)
			t.now = t.start
		}
		t.requests = append(t.requests, e.At)
		end := e.End()
		t.spend(gap, e.At)
		t.spend(run.Responding, end)
		t.spend(run.Dialog, end.Add(run.WaitForUser(e.Calls, e.ToolTime)))
		t.spend(run.Tools, end.Add(e.ToolTime))
		gap = run.Other
		if e.Stop == run.Failed {
			gap = run.Retrying
		}
	}
	return t
}

func (t *timeline) spend(on run.Activity, until time.Time) {
	if until.After(t.now) {
		t.spans = append(t.spans, run.Span{Activity: on, Length: until.Sub(t.now)})
		t.now = until
	}
}

// TurnTimes returns, for each of a session's entries in order of time, the time
// of its turn. That is zero for all but responses.
func TurnTimes(entries []*Entry) []run.Times {
	byRun := map[int64][]int{}
	for i, e := range entries {
		if !e.Run.IsZero() {
			byRun[e.Run.UnixMilli()] = append(byRun[e.Run.UnixMilli()], i)
		}
	}

	times := make([]run.Times, len(entries))
	var ofRun []*Entry
	for _, indexes := range byRun {
		ofRun = ofRun[:0]
		for _, i := range indexes {
			ofRun = append(ofRun, entries[i])
		}
		t := timelineOf(ofRun)
		turns := run.SplitByTurn(t.start, t.spans, t.requests)
		for _, i := range indexes {
			e := entries[i]
			if e.Source != usage.Response {
				continue
			}
			times[i] = turns[0]
			turns = turns[1:]
			if e.Watched != nil && e.Watched.Spent.Elapsed > 0 {
				times[i] = e.Watched.Spent
			}
		}
	}
	return times
}

// RecordOf returns what the entries of one run, in order of time, tell of it.
func RecordOf(entries []*Entry) *run.Record {
	t := timelineOf(entries)
	times := run.SplitByTurn(t.start, t.spans, t.requests)
	r := &run.Record{Elapsed: t.now.Sub(t.start), Finished: t.now, Spans: t.spans, Stop: run.Completed}
	for _, e := range entries {
		if e.Source != usage.Response {
			r.Extras = append(r.Extras, e.Charge)
			continue
		}
		turn := run.Turn{
			Charge: e.Charge, Stop: e.Stop,
			Duration: e.Took, Calls: e.Calls, ToolTime: e.ToolTime, Backoff: times[len(r.Turns)].Retrying,
		}
		for _, call := range e.Calls {
			if !call.Nested {
				turn.Tools++
			}
		}
		if e.Watched != nil {
			turn.Streamed = e.Watched.TTFT > 0
			turn.TTFT = e.Watched.TTFT
			turn.Rate = e.Watched.Rate
		}
		r.Turns = append(r.Turns, turn)
		r.Stop = e.Stop
	}
	return r
}
