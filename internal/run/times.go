package run

import (
	"slices"
	"time"
)

// Times says how long some turns took, and on what. No moment is in two of the
// parts. What the parts leave of Elapsed went to Pi and its extensions.
type Times struct {
	Elapsed   time.Duration
	ModelTime time.Duration // requests, compactions among them
	ToolTime  time.Duration
	Retrying  time.Duration
	Dialogs   time.Duration // waiting for the user's answer
}

// Active returns the time without the waits for the user.
func (t Times) Active() time.Duration { return t.Elapsed - t.Dialogs }

// Add adds o to t.
func (t *Times) Add(o Times) {
	t.Elapsed += o.Elapsed
	t.ModelTime += o.ModelTime
	t.ToolTime += o.ToolTime
	t.Retrying += o.Retrying
	t.Dialogs += o.Dialogs
}

func (t *Times) spend(on Activity, length time.Duration) {
	t.Elapsed += length
	switch {
	case slices.Contains(modelActivities, on):
		t.ModelTime += length
	case on == Tools:
		t.ToolTime += length
	case on == Retrying:
		t.Retrying += length
	case on == Dialog:
		t.Dialogs += length
	}
}

// TurnTimes returns the time of each of the run's turns.
func (r *Record) TurnTimes() []Times {
	requests := make([]time.Time, len(r.Turns))
	for i := range r.Turns {
		requests[i] = r.Turns[i].At
	}
	times := SplitByTurn(r.Finished.Add(-r.Elapsed), r.Spans, requests)
	for i := range times {
		// An older Pi tells of no dialogs, and a tool may ask by other means.
		t := &times[i]
		if t.Dialogs == 0 {
			t.Dialogs = WaitForUser(r.Turns[i].Calls, t.ToolTime)
			t.ToolTime -= t.Dialogs
		}
	}
	return times
}

// Active returns the run's time without the waits for the user.
func (r *Record) Active() time.Duration {
	active := r.Elapsed
	for _, t := range r.TurnTimes() {
		active -= t.Dialogs
	}
	return active
}

// SplitByTurn divides the spans of a run that began at start among its turns, whose
// requests began at the given times. A turn has the time from its request to the
// next, so its tools and any retry or compaction after it are its own. The first
// turn also has the time before its request.
func SplitByTurn(start time.Time, spans []Span, requests []time.Time) []Times {
	if len(requests) == 0 {
		return nil
	}
	times := make([]Times, len(requests))
	turn, now := 0, start
	for _, span := range spans {
		end := now.Add(span.Length)
		for turn+1 < len(requests) && requests[turn+1].Before(end) {
			next := requests[turn+1]
			if next.After(now) {
				times[turn].spend(span.Activity, next.Sub(now))
				now = next
			}
			turn++
		}
		times[turn].spend(span.Activity, end.Sub(now))
		now = end
	}
	return times
}
