package speed

import (
	"math"
	"time"
)

// A pace is a first estimate of a stream's rate, from the gaps that cannot hold
// a stall. Stalls and backlogs are then found by comparison with it.
type pace struct {
	perSecond float64
	jitter    float64 // by how many seconds a gap usually differs from the time that its tokens need
}

func paceOf(gaps []gap) pace {
	longestUsual := longestUsualSilence(gaps)
	// With t for a gap's seconds and n for its tokens, these are the sums of t, n, t³, t²n and tn².
	var sumT, sumN, sumTTT, sumTTN, sumTNN float64
	for i, g := range gaps {
		mayHoldStall := g.silence > longestUsual
		// A server may delay its last delta, so the last gap is used only if there is no other.
		isSpareLast := i == len(gaps)-1 && sumT > 0
		if g.role != ordinary || mayHoldStall || isSpareLast {
			continue
		}
		t, n := g.time.Seconds(), g.tokens
		sumT += t
		sumN += n
		sumTTT += t * t * t
		sumTTN += t * t * n
		sumTNN += t * square(n)
	}
	if sumN == 0 {
		return pace{}
	}
	rate := sumN / sumT
	// This is the mean of (t - n/rate)², weighted by t and multiplied out.
	variance := max(0, sumTTT-2*sumTTN/rate+sumTNN/square(rate)) / sumT
	return pace{perSecond: rate, jitter: math.Sqrt(variance)}
}

// longestUsualSilence returns the longest silence that is not suspected of being a
// stall. It is longer where most silences are long, as a slow model's or a proxy's are.
func longestUsualSilence(gaps []gap) time.Duration {
	limit := maxPause
	for mostSilencesExceed(gaps[1:], limit) {
		limit *= 2
	}
	return limit
}

// mostSilencesExceed gives a very short gap less weight, so that a burst of deltas cannot decide the matter.
func mostSilencesExceed(gaps []gap, limit time.Duration) bool {
	const fullWeight = 100 * time.Millisecond
	var longer, shorter time.Duration
	for _, g := range gaps {
		if g.silence > limit {
			longer += fullWeight
		} else {
			shorter += min(g.time, fullWeight)
		}
	}
	return longer > shorter
}

// stallIn returns for how long generation stopped in a gap, or 0 if it did not.
func (p pace) stallIn(g gap, isLast bool) time.Duration {
	unexplained := g.time - seconds((g.tokens+g.tokenMargin)/p.perSecond)
	certain := min(unexplained, g.silence) - seconds(2*p.jitter)
	isStall := certain > maxPause && unexplained > g.time/3
	// A server may keep its last tokens until a timer fires. But before a call,
	// which has a margin, so short a wait is more likely to be its framing.
	isDelayedEnd := isLast && g.tokenMargin == 0 && certain > minWindow
	if isStall || isDelayedEnd {
		return unexplained
	}
	return 0
}
