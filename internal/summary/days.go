package summary

import (
	"slices"
	"time"

	"pi-metrics/internal/stats"
	"pi-metrics/internal/tally"
)

// DailyResponses returns a sample of the completed responses that q picks, for each
// model and local date. Each model's days are in order.
func DailyResponses(h History, q Query) (map[tally.Model][]stats.Day, error) {
	// More responses would add little, because days differ by more than the error of this many.
	const sampleSize = 100

	daysByModel := map[tally.Model][]stats.Day{}
	err := Samples(h, q, func(model tally.Model, at time.Time, samples []tally.Sample) {
		if at.IsZero() {
			return
		}
		days := daysByModel[model]
		date := Midnight(at, at.Location())
		i, found := slices.BinarySearchFunc(days, date, func(day stats.Day, date time.Time) int { return day.Date.Compare(date) })
		if !found {
			days = slices.Insert(days, i, stats.Day{Date: date})
			daysByModel[model] = days
		}
		for j := range samples {
			days[i].Add(responseOf(&samples[j]), sampleSize)
		}
	})
	return daysByModel, err
}
