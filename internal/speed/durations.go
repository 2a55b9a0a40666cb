package speed

import (
	"cmp"
	"math"
	"slices"
	"time"
)

// A Timing is the length and the duration of one completed response.
type Timing struct {
	Output int64
	Took   time.Duration
}

// A Fit is a rate that was found from durations alone.
type Fit struct {
	PerSecond     float64
	RelativeError float64 // the standard error of PerSecond, as a share of it
}

// FromDurations finds one model's rate without a stream. A request lasts a wait plus its
// tokens over the rate, so a long response and a short one differ by generation alone.
// It reports false if the responses are too few or too alike.
//
// Reports use stats.FromDurations, which has a 95% interval but needs ten responses. The
// line has only those of one Pi session, and with that rule its error on whole replies doubles.
func FromDurations(timings []Timing) (Fit, bool) {
	const fewestPairs = 3
	slopes := slopesOfPairs(timings)
	if len(slopes) < fewestPairs {
		return Fit{}, false
	}
	median := quantile(slopes, 0.5)
	if median <= 0 {
		return Fit{}, false
	}

	// The median's place among n slopes has a standard error of 1/(2√n). The slopes two such
	// errors to either side give a steadier spread than those one error away, if there are enough.
	var weights, squaredWeights float64
	for _, s := range slopes {
		weights += s.weight
		squaredWeights += square(s.weight)
	}
	rankError := math.Sqrt(squaredWeights) / weights / 2
	reach := min(2*rankError, 0.5)
	halfRange := (quantile(slopes, 0.5+reach) - quantile(slopes, 0.5-reach)) / 2
	standardError := halfRange * rankError / reach
	return Fit{PerSecond: 1 / median, RelativeError: standardError / median}, true
}

// A slope is the seconds per token between a short response and a long one.
type slope struct{ seconds, weight float64 }

// slopesOfPairs pairs the shortest response with the longest, and so on inwards. No response
// is in two pairs, so the slopes are independent. They are returned in ascending order.
func slopesOfPairs(timings []Timing) []slope {
	const (
		leastDifference = 100  // tokens; below this, the waits differ by more than the writing does
		fullWeight      = 2000 // tokens; above this, a longer pair is no more exact, because the pace itself varies
	)
	known := slices.DeleteFunc(slices.Clone(timings), func(t Timing) bool { return t.Output <= 0 || t.Took <= 0 })
	slices.SortStableFunc(known, func(a, b Timing) int { return cmp.Compare(a.Output, b.Output) })

	var slopes []slope
	for i := range len(known) / 2 {
		short, long := known[i], known[len(known)-1-i]
		difference := float64(long.Output - short.Output)
		if difference < leastDifference {
			break
		}
		slopes = append(slopes, slope{(long.Took - short.Took).Seconds() / difference, min(difference, fullWeight)})
	}
	slices.SortFunc(slopes, func(a, b slope) int { return cmp.Compare(a.seconds, b.seconds) })
	return slopes
}

// quantile returns the slope below which lies the share q of the weight. The slopes are sorted, and not empty.
func quantile(slopes []slope, q float64) float64 {
	var total float64
	for _, s := range slopes {
		total += s.weight
	}
	left := q * total
	for _, s := range slopes {
		left -= s.weight
		if left <= 0 {
			return s.seconds
		}
	}
	return slopes[len(slopes)-1].seconds
}
