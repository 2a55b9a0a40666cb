package stats

import "math"

// A Shortage says why responses give no estimate.
type Shortage int

// The shortages. A later one is closer to having an estimate.
const (
	NoShortage Shortage = iota
	TooFew              // there are fewer than FewestResponses
	TooAlike            // their lengths hardly differ
	TooVaried           // their durations depend too little on their lengths
)

// FewestResponses is how many responses an estimate or a comparison needs. With
// fewer, the width of the interval is itself a guess.
const FewestResponses = 10

// FromDurations estimates one model's tokens per second without a stream. A request
// lasts a fixed wait plus a time for each token, so the slope of duration against
// length gives the speed. Every timing must be known.
func FromDurations(responses []Timing) (Estimate, Shortage) {
	// An interval that reaches beyond 1.5 times the figure would mislead more than it tells.
	widestMargin := math.Log(1.5)

	if len(responses) < FewestResponses {
		return Estimate{}, TooFew
	}
	if !differInLength(responses) {
		return Estimate{}, TooAlike
	}
	points := pointsOf(responses)
	fit := fitLine(points)
	if fit.perToken <= 0 {
		return Estimate{}, TooVaried
	}
	degreesOfFreedom := float64(len(responses) - 2)
	margin := marginOf(fit.slopeError(points)/fit.perToken, degreesOfFreedom)
	if math.IsNaN(margin) || margin > widestMargin {
		return Estimate{}, TooVaried
	}
	return Estimate{Value: 1 / fit.perToken, Margin: margin}, NoShortage
}

// MethodMargin is the error of an estimate from durations that more responses do not
// remove. The method counts stalls as writing, so it can be this far from the speed that
// the same streams show. Between two periods of one model, this error cancels out.
const MethodMargin = 0.1

// WithMethodError widens an estimate from durations by MethodMargin.
func WithMethodError(e Estimate) Estimate { return e.widened(MethodMargin) }

// differInLength reports whether there are several short and several long responses.
func differInLength(responses []Timing) bool {
	const (
		leastDifference = 100 // tokens; below this, the waits differ by more than the writing does
		fewestEach      = 3
	)
	shortest, longest := math.Inf(1), 0.0
	for _, r := range responses {
		if r.Output < shortest {
			shortest = r.Output
		}
		if r.Output > longest {
			longest = r.Output
		}
	}
	var short, long int
	for _, r := range responses {
		if r.Output <= longest-leastDifference {
			short++
		}
		if r.Output >= shortest+leastDifference {
			long++
		}
		if short >= fewestEach && long >= fewestEach {
			return true
		}
	}
	return false
}
