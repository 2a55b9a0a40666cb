package stats

import (
	"math"
	"slices"
	"time"
)

// The periods of a trend, in days.
const (
	RecentDays = 14 // a model must have been used in these to have a trend
	TrendDays  = 70 // the recent days, and the eight weeks before them
	FewestDays = 3  // of use, among the recent days and on each side of a comparison
)

// An Outcome is the answer to whether a model has become slower.
type Outcome int

// The outcomes, from the least to the most alarming.
const (
	Unknown     Outcome = iota // the responses are too few, or vary too much
	NotSlower                  // a large slowdown would have shown
	Recovered                  // it was slower, but its latest days are not
	MaybeSlower                // it looks slower, but that could still be chance
	Slower
)

// A Trend compares a model's later days with its earlier ones. If the outcome is
// Unknown, the other fields are zero.
type Trend struct {
	Outcome       Outcome
	Metric        *Metric
	Since         time.Time // the first of the later days
	Before, After Estimate
}

// Slowdown returns how many times slower the later days were. Below 1, they were faster.
func (t Trend) Slowdown() Estimate {
	if t.Metric.higherIsFaster {
		return t.Before.Over(t.After)
	}
	return t.After.Over(t.Before)
}

// SpeedTrend judges a model's speed by its measured responses if it has some on most
// days, and otherwise by durations. So a history that was watched only lately is still
// judged as a whole. Where the preferred method cannot tell, the other is tried.
func SpeedTrend(days []Day, recentFrom time.Time) Trend {
	var measuredDays int
	for _, day := range days {
		if slices.ContainsFunc(day.Responses, Response.IsMeasured) {
			measuredDays++
		}
	}
	preferred, other := EstimatedSpeed, MeasuredSpeed
	if float64(measuredDays) >= 0.9*float64(len(days)) {
		preferred, other = other, preferred
	}
	trend := preferred.Trend(days, recentFrom)
	if trend.Outcome == Unknown {
		return other.Trend(days, recentFrom)
	}
	return trend
}

// Trend judges whether a model has become slower. The days are in order, and those
// from recentFrom on are the recent ones.
func (m *Metric) Trend(days []Day, recentFrom time.Time) Trend {
	const (
		// The search for the day on which a slowdown began tries dozens of days, for several
		// models and metrics. One of them would often pass a 95% test by chance, so the
		// margin is widened to about 3.5 standard errors.
		searchPenalty = 1.75

		suddenSlowdown = 1.3  // from this, a slowdown that fails only the stricter test is worth a warning
		slightSlowdown = 1.15 // from this, so is a slowdown of the recent days as a whole
		largeSlowdown  = 1.5  // "not slower" promises that the slowdown is less than this
	)
	s := m.seriesOf(days)
	firstRecent := slices.IndexFunc(s, func(day dayLevel) bool { return !day.date.Before(recentFrom) })
	usedRecently := firstRecent >= 0 && len(s)-firstRecent >= FewestDays
	if !usedRecently || len(s) < 2*FewestDays {
		return Trend{}
	}

	start := s.likeliestSlowdown()
	trend, ok := m.compareAt(s, start)
	if ok {
		slowdown := trend.Slowdown()
		isCertain := math.Log(slowdown.Value) > searchPenalty*slowdown.Margin
		isOver := s.hasRecovered(start)
		switch {
		case isCertain && isOver:
			return trend.with(Recovered)
		case isCertain:
			return trend.with(Slower)
		case slowdown.Low() > 1 && slowdown.Value >= suddenSlowdown && !isOver:
			return trend.with(MaybeSlower)
		}
	}

	// A short history has no weeks before its recent days, and is cut in half instead.
	if firstRecent < FewestDays {
		firstRecent = len(s) / 2
	}
	trend, ok = m.compareAt(s, firstRecent)
	if !ok {
		return Trend{}
	}
	slowdown := trend.Slowdown()
	switch {
	case slowdown.Low() > 1 && slowdown.Value >= slightSlowdown:
		return trend.with(MaybeSlower)
	case slowdown.High() < largeSlowdown:
		return trend.with(NotSlower)
	}
	return Trend{}
}

func (t Trend) with(outcome Outcome) Trend {
	t.Outcome = outcome
	return t
}

// compareAt compares the days from start on with those before it. It reports false
// if either side has no estimate.
func (m *Metric) compareAt(s series, start int) (Trend, bool) {
	earlier, later := s[:start], s[start:]
	before, hasBefore := m.estimate(earlier.responses())
	after, hasAfter := m.estimate(later.responses())
	if !hasBefore || !hasAfter {
		return Trend{}, false
	}
	return Trend{Metric: m, Since: later[0].date, Before: earlier.allowForDays(before), After: later.allowForDays(after)}, true
}

// likeliestSlowdown returns the day at which a step up in slowness best explains the series.
func (s series) likeliestSlowdown() int {
	best, bestScore := 0, math.Inf(-1)
	for start := FewestDays; start <= len(s)-FewestDays; start++ {
		before, weightBefore := s[:start].meanLevel()
		after, weightAfter := s[start:].meanLevel()
		score := (after - before) / math.Sqrt(1/weightBefore+1/weightAfter)
		if score > bestScore {
			best, bestScore = start, score
		}
	}
	return best
}

// hasRecovered reports whether the series ends in some days that are nearer to
// the level before start than to the level since then.
func (s series) hasRecovered(start int) bool {
	before, _ := s[:start].meanLevel()
	after, _ := s[start:].meanLevel()
	halfway := (before + after) / 2
	for from := start + 1; from <= len(s)-FewestDays; from++ {
		latest, _ := s[from:].meanLevel()
		if latest < halfway {
			return true
		}
	}
	return false
}

// meanLevel weights each day by the inverse of its variance. A day of one response
// counts for little, and a day of a thousand for not much more than one of thirty.
func (s series) meanLevel() (mean, totalWeight float64) {
	var sum float64
	for _, day := range s {
		weight := 1 / (dayVariation*dayVariation + ResponseVariation*ResponseVariation/day.count)
		sum += weight * day.level
		totalWeight += weight
	}
	return sum / totalWeight, totalWeight
}
