package stats

import (
	"math/rand/v2"
	"slices"
)

// A Timing is what even a session file tells about a response.
type Timing struct {
	Output   float64 // tokens
	Duration float64 // seconds from the request to the end of the response
}

// IsKnown reports whether the timing has both a length and a duration.
func (t Timing) IsKnown() bool { return t.Output > 0 && t.Duration > 0 }

// A Response is the length and the times of one completed response. Times are in
// seconds, and whatever is unknown is zero.
type Response struct {
	Timing
	TTFT float64

	// The part of a watched stream whose speed could be measured.
	MeasuredTokens, MeasuredTime float64
}

// IsMeasured reports whether the response's speed was measured from its stream.
func (r Response) IsMeasured() bool { return r.MeasuredTokens > 0 && r.MeasuredTime > 0 }

// A Sample is a random choice among any number of responses, which bounds time and
// memory. The same responses in the same order give the same sample. The zero value is empty.
type Sample[T Response | Timing] struct {
	Responses []T
	Offered   int // how many responses the choice was made from

	random rand.PCG
}

// Add offers a response to a sample that keeps at most size of them.
// Every response has the same chance to be kept (reservoir sampling).
func (s *Sample[T]) Add(r T, size int) {
	s.Offered++
	if len(s.Responses) < size {
		s.Responses = append(s.Responses, r)
		return
	}
	place := s.random.Uint64() % uint64(s.Offered)
	if place < uint64(size) {
		s.Responses[place] = r
	}
}

// median sorts values, which must not be empty, and returns the middle one.
func median(values []float64) float64 {
	slices.Sort(values)
	n := len(values)
	return (values[(n-1)/2] + values[n/2]) / 2
}
