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
	s := m.seriesOf(days)
	firstRecent := slices.IndexFunc(s, func(day dayLevel) bool { return !day.date.Before(recentFrom) })
	usedRecently := firstRecent >= 0 && len(s)-firstRecent >= FewestDays
	if !usedRecently || len(s) < 2*FewestDays {
		return Trend{}
	}
	trend := m.searchForSlowdown(s)
	// An earlier slow period would hide a new one, so the last weeks are also searched alone.
	if len(s) > 2*RecentDays {
		inLastWeeks := m.searchForSlowdown(s[len(s)-2*RecentDays:])
		if inLastWeeks.Outcome > trend.Outcome {
			trend = inLastWeeks
		}
	}
	if trend.Outcome != Unknown {
		return trend
	}
	// A short history has no weeks before its recent days, and is cut in half instead.
	if firstRecent < FewestDays {
		firstRecent = len(s) / 2
	}
	return m.judgeRecentDays(s, firstRecent)
}

// searchForSlowdown looks for the day on which a slowdown began. Its outcome is Unknown if it finds none.
func (m *Metric) searchForSlowdown(s series) Trend {
	// A slowdown of this size is worth a warning even if it fails the test of isBeyondSearch.
	const worthWarning = 1.3

	lasting, hasLasting := m.compareAt(s, s.likeliestSlowdown(func(start int) bool { return !s.hasRecovered(start) }))
	if hasLasting && isBeyondSearch(lasting.Slowdown()) {
		return lasting.with(Slower)
	}
	if hasLasting && isAtLeast(lasting.Slowdown(), worthWarning) {
		return lasting.with(MaybeSlower)
	}
	ended, hasEnded := m.compareAt(s, s.likeliestSlowdown(s.hasRecovered))
	if hasEnded && isBeyondSearch(ended.Slowdown()) {
		return ended.with(Recovered)
	}
	return Trend{}
}

// isBeyondSearch reports whether a slowdown is more than a search could find in noise.
// The search tries dozens of days, for several models and metrics, and one of them
// would often pass a 95% test by chance. So this asks for twice the margin.
func isBeyondSearch(slowdown Estimate) bool { return math.Log(slowdown.Value) > 2*slowdown.Margin }

// isAtLeast reports whether a slowdown passes the 95% test and has the given size.
func isAtLeast(slowdown Estimate, size float64) bool {
	return slowdown.ClearlyAbove(Estimate{Value: 1}) && slowdown.Value >= size
}

// judgeRecentDays says that a model is not slower only if a large slowdown would have shown.
func (m *Metric) judgeRecentDays(s series, firstRecent int) Trend {
	const (
		slightSlowdown = 1.15
		largeSlowdown  = 1.5
	)
	trend, ok := m.compareAt(s, firstRecent)
	switch {
	case ok && isAtLeast(trend.Slowdown(), slightSlowdown):
		return trend.with(MaybeSlower)
	case ok && trend.Slowdown().High() < largeSlowdown:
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
	dayMargin := observedDayMargin(earlier, later)
	return Trend{
		Metric: m,
		Since:  later[0].date,
		Before: earlier.allowForDays(before, dayMargin),
		After:  later.allowForDays(after, dayMargin),
	}, true
}
