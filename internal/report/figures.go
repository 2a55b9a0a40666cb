package report

import (
	"fmt"
	"strconv"
	"time"

	"pi-metrics/internal/format"
	"pi-metrics/internal/history"
	"pi-metrics/internal/summary"
)

// The figures of a table. Each is empty where there is nothing to say.

func count(n int64) string {
	if n == 0 {
		return ""
	}
	return strconv.FormatInt(n, 10)
}

func tokens(n int64) string {
	if n == 0 {
		return ""
	}
	return format.Tokens(n)
}

// Length formats a time to the precision that its size deserves: 4.2s, 6m03s, 2h05m.
func Length(d time.Duration) string {
	switch {
	case d == 0:
		return ""
	case d < 95*time.Millisecond:
		return fmt.Sprintf("%dms", max(1, d.Milliseconds()))
	case d.Round(time.Second/10) < time.Minute:
		return format.Duration(d)
	case d.Round(time.Second) < time.Hour:
		d = d.Round(time.Second)
		return fmt.Sprintf("%dm%02ds", d/time.Minute, d%time.Minute/time.Second)
	}
	d = d.Round(time.Minute)
	return fmt.Sprintf("%dh%02dm", d/time.Hour, d%time.Hour/time.Minute)
}

// ToolTime formats a time of a tool's, marked if it is an estimate.
func ToolTime(t history.Tool, d time.Duration) string {
	if t.Estimated && d > 0 {
		return "≈" + Length(d)
	}
	return Length(d)
}

// Seconds formats a time to the first token.
func Seconds(s *float64) string {
	if s == nil {
		return ""
	}
	return fmt.Sprintf("%.1fs", *s)
}

// Rate formats tokens per second, marked if they are an estimate.
func Rate(s *summary.Speed) string {
	switch {
	case s == nil:
		return ""
	case s.Estimated:
		return fmt.Sprintf("≈%.1f", s.PerSecond)
	}
	return fmt.Sprintf("%.1f", s.PerSecond)
}

// Percent never rounds a part to none or to all.
func Percent(part, whole float64) string {
	switch share := 100 * part / whole; {
	case share > 0 && share < 0.5:
		return "<1%"
	case share >= 99.5 && part < whole:
		return "99%"
	default:
		return fmt.Sprintf("%.0f%%", share)
	}
}

// Failures formats how many of all failed, as 12 (3%).
func Failures(failed, all int64) string {
	if failed == 0 {
		return ""
	}
	return fmt.Sprintf("%d (%s)", failed, Percent(float64(failed), float64(all)))
}

// Money gives every cost in a table the decimals that suit its total.
func Money(dollars, total float64) string {
	decimals, least := 4, 0.0001
	if total >= 10 {
		decimals, least = 2, 0.01
	}
	if dollars > 0 && dollars < least/2 {
		return fmt.Sprintf("<$%.*f", decimals, least)
	}
	return fmt.Sprintf("$%.*f", decimals, dollars)
}

// Plural formats a count and its noun.
func Plural[N int | int64](n N, one, many string) string {
	if n == 1 {
		return "1 " + one
	}
	return fmt.Sprintf("%d %s", n, many)
}
