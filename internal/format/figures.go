package format

import (
	"fmt"
	"math"
	"strings"
	"time"
)

// This file formats the figures of tables and of the page. A missing figure gives an empty text.

// Length formats a time in at most two units: 40ms, 4.2s, 6m03s, 2h05m.
func Length(d time.Duration) string {
	switch {
	case d == 0:
		return ""
	case d < 95*time.Millisecond:
		return fmt.Sprintf("%dms", max(1, d.Milliseconds()))
	case d.Round(time.Second/10) < time.Minute:
		return Duration(d)
	case d.Round(time.Second) < time.Hour:
		d = d.Round(time.Second)
		return fmt.Sprintf("%dm%02ds", d/time.Minute, d%time.Minute/time.Second)
	}
	d = d.Round(time.Minute)
	return fmt.Sprintf("%dh%02dm", d/time.Hour, d%time.Hour/time.Minute)
}

// Seconds formats a time to the first token.
func Seconds(s *float64) string {
	if s == nil {
		return ""
	}
	return fmt.Sprintf("%.1fs", *s)
}

// Percent formats a share. It shows 0% and 100% only if they are exact.
func Percent(part, whole float64) string {
	share := 100 * part / whole
	switch {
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

// Money formats a cost. The table's total decides the decimals, so that a column lines up.
func Money(dollars, total float64) string {
	decimals := decimalsFor(total)
	if dollars > 0 && RoundsToZero(dollars, total) {
		return fmt.Sprintf("<$%.*f", decimals, math.Pow10(-decimals))
	}
	return fmt.Sprintf("$%.*f", decimals, dollars)
}

// RoundsToZero reports whether a cost is too small for the decimals that Money gives it.
func RoundsToZero(dollars, total float64) bool { return dollars < math.Pow10(-decimalsFor(total))/2 }

func decimalsFor(total float64) int {
	if total >= 10 {
		return 2
	}
	return 4
}

// Plural formats a count and its noun.
func Plural[N int | int64](n N, one, many string) string {
	if n == 1 {
		return "1 " + one
	}
	return fmt.Sprintf("%d %s", n, many)
}

// Names lists the first names, and says how many more there are.
func Names(names []string) string {
	const most = 5
	if len(names) > most+1 {
		return fmt.Sprintf("%s and %d more", strings.Join(names[:most], ", "), len(names)-most)
	}
	return strings.Join(names, ", ")
}
