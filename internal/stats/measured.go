package stats

import "math"

// ResponseVariation is how much a model's measured speed usually differs from one
// response to the next, as a standard deviation relative to the speed.
const ResponseVariation = 0.25

// priorWeight is how many observations an assumed variation counts for, beside the
// observed one. Two or three observations say little about a variation.
const priorWeight = 3

// A MeasuredSum adds up the responses whose speed was measured. The zero value is empty.
type MeasuredSum struct {
	Responses    int
	Tokens, Time float64

	tokensSquared, timeSquared, tokensByTime float64
}

// Add adds a measured response.
func (s *MeasuredSum) Add(r Response) {
	s.Responses++
	s.Tokens += r.MeasuredTokens
	s.Time += r.MeasuredTime
	s.tokensSquared += r.MeasuredTokens * r.MeasuredTokens
	s.timeSquared += r.MeasuredTime * r.MeasuredTime
	s.tokensByTime += r.MeasuredTokens * r.MeasuredTime
}

// Speed returns all tokens over all time, with the interval of a ratio estimate.
// The sum must not be empty.
func (s *MeasuredSum) Speed() Estimate {
	speed := s.Tokens / s.Time

	// One long response and many short ones tell little more than the long one alone.
	effectiveCount := s.Time * s.Time / s.timeSquared

	// This is the sum of (tokens - speed*time)² over the responses, multiplied out.
	squaredErrors := s.tokensSquared - 2*speed*s.tokensByTime + speed*speed*s.timeSquared
	observedVariance := squaredErrors / (speed * speed * s.timeSquared)

	degreesOfFreedom := effectiveCount - 1 + priorWeight
	variance := (effectiveCount*observedVariance + priorWeight*ResponseVariation*ResponseVariation) / degreesOfFreedom
	return Estimate{Value: speed, Margin: marginOf(math.Sqrt(variance/effectiveCount), degreesOfFreedom)}
}
