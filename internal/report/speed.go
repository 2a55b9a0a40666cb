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
	percent := 100 * (s.High - s.Low) / 2 / s.PerSecond
	// No speed is exact, so the interval is never rounded to ±0%.
	return fmt.Sprintf("%s ±%.0f%%", Rate(s), max(percent, 1))
}

// ShortageWords says why a row has no speed, to follow "No TPS, because".
var ShortageWords = map[stats.Shortage]string{
	stats.TooFew:    "there are fewer than ten completed responses",
	stats.TooAlike:  "the responses are too alike in length",
	stats.TooVaried: "the responses' durations vary too much",
}
