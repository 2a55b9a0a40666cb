package speed

import "time"

const (
	// maxPause is the longest silence that is always part of generation. A longer one may be a stall.
	maxPause = 500 * time.Millisecond
	// burstRatio is how many times longer than a stream the wait for it may be
	// before the stream is taken to have been held back and sent at once.
	burstRatio = 30
)

// Plain returns the rate by the plain rule: all of the response's tokens over
// the time from its first delta to its last, less stalls. That is right for a
// long, even stream and often far too high otherwise.
func Plain(s Stream) Rate {
	var streaming time.Duration
	for i := 1; i < len(s.Deltas); i++ {
		pause := s.Deltas[i].At - s.Deltas[i-1].At
		if pause <= maxPause {
			streaming += pause
		}
	}
	cameAtOnce := streaming <= 0 || s.Deltas[0].At >= burstRatio*streaming
	if s.Output <= 0 || cameAtOnce {
		return s.floor()
	}
	return Rate{float64(s.Output), streaming, Measured}
}
