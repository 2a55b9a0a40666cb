package stats

import (
	"math"
	"time"
)

// A Day is one model's responses on one date.
type Day struct {
	Date time.Time // the midnight at which it begins
	Sample[Response]
}

// dayVariation is how much a model's speed usually differs from one day to the next,
// as a standard deviation on a log scale. In real sessions it is about 15%, even
// between days of hundreds of responses.
const dayVariation = 0.15

// A dayLevel is what one day tells about one metric.
type dayLevel struct {
	date      time.Time
	responses []Response // those of the day's sample that the metric can use
	count     float64    // how many of all the day's responses these stand for
	level     float64    // the log of their median slowness
}

// A series is the days that tell something about one metric, oldest first.
type series []dayLevel

func (m *Metric) seriesOf(days []Day) series {
	var s series
	for _, day := range days {
		usable := make([]Response, 0, len(day.Responses))
		for _, r := range day.Responses {
			if m.usable(r) {
				usable = append(usable, r)
			}
		}
		if len(usable) > 0 {
			count := float64(day.Offered) * float64(len(usable)) / float64(len(day.Responses))
			s = append(s, dayLevel{date: day.Date, responses: usable, count: count})
		}
	}
	if len(s) == 0 {
		return nil
	}

	slownessOf := m.slowness(s.responses())
	var values []float64
	for i, day := range s {
		values = values[:0]
		for _, r := range day.responses {
			values = append(values, slownessOf(r))
		}
		s[i].level = math.Log(median(values))
	}
	return s
}

func (s series) responses() []Response {
	var count int
	for _, day := range s {
		count += len(day.responses)
	}
	all := make([]Response, 0, count)
	for _, day := range s {
		all = append(all, day.responses...)
	}
	return all
}

// weight is the inverse of the day's variance. A day of one response counts for
// little, and a day of a thousand for not much more than one of thirty.
func (d dayLevel) weight() float64 {
	return 1 / (dayVariation*dayVariation + ResponseVariation*ResponseVariation/d.count)
}

func (s series) meanLevel() (mean, totalWeight float64) {
	var sum float64
	for _, day := range s {
		sum += day.weight() * day.level
		totalWeight += day.weight()
	}
	return sum / totalWeight, totalWeight
}

// observedDayMargin returns the margin of a single day, from how much the days differ
// within each of the given periods. A period of three days shows too little of that alone.
func observedDayMargin(periods ...series) float64 {
	var squares, degreesOfFreedom float64
	for _, s := range periods {
		mean, totalWeight := s.meanLevel()
		meanWeight := totalWeight / float64(len(s))
		for _, day := range s {
			deviation := day.level - mean
			squares += deviation * deviation * day.weight() / meanWeight
		}
		degreesOfFreedom += float64(len(s) - 1)
	}
	// Two days may differ greatly by chance, so the usual variation counts for a few days too.
	variance := (squares + priorWeight*dayVariation*dayVariation) / (degreesOfFreedom + priorWeight)
	return 2 * math.Sqrt(variance)
}

// allowForDays widens an estimate from the series' responses, so that it holds for
// the model and not only for these days. It allows for the usual variation between
// days, or for the observed one if that is larger.
func (s series) allowForDays(e Estimate, observedDayMargin float64) Estimate {
	var count, countsSquared float64
	for _, day := range s {
		count += day.count
		countsSquared += day.count * day.count
	}
	// One busy day and many quiet ones tell little more than the busy day alone.
	effectiveDays := count * count / countsSquared

	e = e.widened(2 * dayVariation / math.Sqrt(effectiveDays))
	// The observed margin is not added, because it already includes the noise of the responses.
	e.Margin = max(e.Margin, observedDayMargin/math.Sqrt(effectiveDays))
	return e
}

// ForComparison widens a model's estimate by its variation from day to day. It
// reports false if the days have too few responses to compare the model with another.
func (m *Metric) ForComparison(e Estimate, days []Day) (Estimate, bool) {
	s := m.seriesOf(days)
	var count float64
	for _, day := range s {
		count += day.count
	}
	if count < FewestResponses {
		return Estimate{}, false
	}
	return s.allowForDays(e, observedDayMargin(s)), true
}
