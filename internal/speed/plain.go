package speed

import "time"

const (
	// stall is the longest pause that is always part of generation.
	stall = 500 * time.Millisecond
	// burst is how many times longer than a stream the wait for it may be
	// before the stream is taken to have been held back and sent at once.
	burst = 30
)

// Plain returns the rate by the plain rule: all of the response's tokens over
// the time from its first delta to its last, less stalls. That is right for a
// long, even stream and often far too high otherwise.
func Plain(s Stream) Rate {
	var window time.Duration
	for i := 1; i < len(s.Deltas); i++ {
		if gap := s.Deltas[i].At - s.Deltas[i-1].At; gap <= stall {
			window += gap
		}
	}
	if s.Output <= 0 || window <= 0 || s.Deltas[0].At >= burst*window {
		return s.floor()
	}
	return Rate{float64(s.Output), window, Measured}
}
