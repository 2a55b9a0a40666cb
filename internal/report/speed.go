package report

import (
	"fmt"

	"pi-metrics/internal/stats"
	"pi-metrics/internal/summary"
)

// Rate formats tokens per second as 52.3, or as ≈105 if they are an estimate.
// It is empty if there is no speed.
func Rate(s *summary.Speed) string {
	switch {
	case s == nil:
		return ""
	case !s.Estimated:
		return fmt.Sprintf("%.1f", s.PerSecond)
	case s.PerSecond < 1:
		// As a whole number, it could read as no speed at all.
		return fmt.Sprintf("≈%.1g", s.PerSecond)
	}
	return fmt.Sprintf("≈%.0f", s.PerSecond)
}

// RateWithInterval adds half the width of the 95% interval, as in ≈105 ±11%.
func RateWithInterval(s *summary.Speed) string {
	if s == nil {
		return ""
	}
	return Rate(s) + " " + Interval(s.PerSecond, s.Low, s.High)
}

// Interval formats half the width of an interval as a share of its figure, as in ±11%.
func Interval(figure, low, high float64) string {
	percent := 100 * (high - low) / 2 / figure
	// No measurement is exact, so an interval is never rounded to ±0%.
	return fmt.Sprintf("±%.0f%%", max(percent, 1))
}

// ShortageWords says why a row has no speed, to follow "No TPS, because".
var ShortageWords = map[stats.Shortage]string{
	stats.TooFew:    "there are fewer than ten completed responses",
	stats.TooAlike:  "the responses are too alike in length",
	stats.TooVaried: "the responses' durations vary too much",
}
