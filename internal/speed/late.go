package speed

import (
	"slices"
	"time"
)

// caughtUp undoes the client's lateness, and returns the relative doubt that
// this leaves. The client was on time after the last long silence; from there
// on, its delay is taken to have built up evenly.
func (s Stream) caughtUp() (_ Stream, doubt float64) {
	if s.Late <= 0 || s.Late >= s.End || len(s.Deltas) == 0 {
		return s, 0
	}
	s.End -= s.Late
	from := len(s.Deltas) - 1
	last := s.Deltas[from].At
	if last <= s.End {
		return s, 0
	}
	for from > 0 && (s.Deltas[from].At-s.Deltas[from-1].At <= stall || s.Deltas[from-1].At > s.End) {
		from--
	}
	s.Deltas = slices.Clone(s.Deltas)
	first := s.Deltas[from].At
	start := min(first, s.End)
	if from == 0 {
		// One or two events before the first delta were held up as long as any other.
		start = max(0, start-min(last-s.End, (last-first)/time.Duration(len(s.Deltas))*3/2))
	}
	for i := from; i < len(s.Deltas); i++ {
		s.Deltas[i].At = start + seconds((s.End-start).Seconds()*float64(s.Deltas[i].At-first)/float64(max(1, last-first)))
	}
	// A backlog that came at once took a while to hand over, and that is all.
	return s, min(s.End-start, last-s.End).Seconds() / max(s.End-s.Deltas[0].At, shortest).Seconds() / 4
}
