package speed

import (
	"cmp"
	"math"
	"math/rand/v2"
	"slices"
	"time"
)

// A Sample is one completed response, of which only the ends were seen.
type Sample struct {
	Output int64
	Took   time.Duration
}

// A Fit is a rate that was found from durations alone.
type Fit struct {
	PerSecond float64
	Doubt     float64 // the relative standard error of PerSecond
}

// FromDurations finds one model's rate without a stream. A request lasts a
// latency plus its tokens over the rate, so a long response and a short one
// differ by generation alone. It reports false if the samples are too few or
// too alike. Its cost is bounded, and it does not modify them.
func FromDurations(samples []Sample) (Fit, bool) {
	const (
		fewestPairs = 3
		leastApart  = 100  // tokens: any closer, and latencies differ by more than generation does
		fullWeight  = 2000 // tokens: beyond it, a pair's error is that of its pace, not its latency
	)
	if len(samples) < 2*fewestPairs {
		return Fit{}, false
	}
	list := byOutput(samples)

	// No response is in two pairs, so that the slopes are independent and their
	// spread is an honest error.
	slopes := make([]weighted, 0, len(list)/2)
	var sum, squares float64
	for ; len(list) >= 2; list = list[1 : len(list)-1] {
		short, long := samples[uint32(list[0])], samples[uint32(list[len(list)-1])]
		apart := float64(long.Output - short.Output)
		if apart < leastApart {
			break
		}
		weight := min(apart, fullWeight)
		slopes = append(slopes, weighted{(long.Took - short.Took).Seconds() / apart, weight})
		sum, squares = sum+weight, squares+weight*weight
	}
	if len(slopes) < fewestPairs {
		return Fit{}, false
	}
	slope := ranked(slopes)
	median := slope(0.5)
	if median <= 0 {
		return Fit{}, false
	}
	// The rank of a median is good to 1/(2√n). Two such errors either way are
	// steadier than one, where there are enough slopes to reach that far.
	rankError := math.Sqrt(squares) / sum / 2
	reach := min(2*rankError, 0.5)
	spread := (slope(0.5+reach) - slope(0.5-reach)) / 2 * rankError / reach
	return Fit{1 / median, spread / median}, true
}

// byOutput sorts the usable samples, or a fair draw from them. Each is its output
// above its index: numbers sort faster than structs, and a long report does little else.
func byOutput(samples []Sample) []uint64 {
	const most = 2048
	n := min(len(samples), most)
	list := make([]uint64, 0, n)
	// A fixed stride could fall in step with a loop of short and long turns.
	var draw rand.PCG
	for i := range n {
		if n < len(samples) {
			from, to := i*len(samples)/n, (i+1)*len(samples)/n
			i = from + int(draw.Uint64()%uint64(to-from))
		}
		if s := samples[i]; s.Output > 0 && s.Took > 0 {
			list = append(list, uint64(min(s.Output, math.MaxUint32))<<32|uint64(i))
		}
	}
	slices.Sort(list)
	return list
}

type weighted struct{ value, weight float64 }

// ranked sorts a list that is not empty, and returns its quantile function.
func ranked(list []weighted) func(q float64) float64 {
	slices.SortFunc(list, func(a, b weighted) int { return cmp.Compare(a.value, b.value) })
	var total float64
	for _, w := range list {
		total += w.weight
	}
	return func(q float64) float64 {
		left := q * total
		for _, w := range list {
			if left -= w.weight; left <= 0 {
				return w.value
			}
		}
		return list[len(list)-1].value
	}
}
