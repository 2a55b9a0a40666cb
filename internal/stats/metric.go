package stats

import "math"

// A Metric is something in which a model can become slower.
type Metric struct {
	// usable reports whether a response tells anything about the metric.
	usable func(Response) bool
	// estimate reports false if the usable responses give no figure.
	estimate func([]Response) (Estimate, bool)
	// slowness returns a function that says how slow one response was among all the
	// given ones, in any unit. With it, even a day of two responses has a level.
	slowness func(all []Response) func(Response) float64

	higherIsFaster bool
}

// The metrics. A measured and an estimated speed differ by their method, so two
// periods are always compared by the same one.
var (
	MeasuredSpeed = &Metric{
		usable:   Response.IsMeasured,
		estimate: measuredSpeed,
		slowness: func([]Response) func(Response) float64 {
			return func(r Response) float64 { return r.MeasuredTime / r.MeasuredTokens }
		},
		higherIsFaster: true,
	}
	EstimatedSpeed = &Metric{
		usable:   Response.IsKnown,
		estimate: estimatedSpeed,
		slowness: func(all []Response) func(Response) float64 {
			timings := timingsOf(all)
			if !differInLength(timings) {
				return func(r Response) float64 { return r.Duration }
			}
			fit := fitLine(pointsOf(timings))
			return func(r Response) float64 { return r.Duration / fit.expected(r.Output) }
		},
		higherIsFaster: true,
	}
	TTFT = &Metric{
		usable:   func(r Response) bool { return r.TTFT > 0 },
		estimate: medianTTFT,
		slowness: func([]Response) func(Response) float64 {
			return func(r Response) float64 { return r.TTFT }
		},
	}
)

func measuredSpeed(responses []Response) (Estimate, bool) {
	if len(responses) < FewestResponses {
		return Estimate{}, false
	}
	var sum MeasuredSum
	for _, r := range responses {
		sum.Add(r)
	}
	return sum.Speed(), true
}

func estimatedSpeed(responses []Response) (Estimate, bool) {
	speed, shortage := FromDurations(timingsOf(responses))
	return speed, shortage == NoShortage
}

func timingsOf(responses []Response) []Timing {
	timings := make([]Timing, len(responses))
	for i, r := range responses {
		timings[i] = r.Timing
	}
	return timings
}

// medianTTFT takes its interval from the ranks, which assumes nothing of how waits are distributed.
func medianTTFT(responses []Response) (Estimate, bool) {
	n := len(responses)
	if n < FewestResponses {
		return Estimate{}, false
	}
	waits := make([]float64, n)
	for i, r := range responses {
		waits[i] = r.TTFT
	}
	middle := median(waits)
	// The number of waits below the true median is binomial: n/2, give or take √n in 95% of samples.
	outside := int(float64(n)/2 - math.Sqrt(float64(n)))
	return Between(middle, waits[outside], waits[n-1-outside]), true
}
