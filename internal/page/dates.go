package page

import (
	"time"

	"pi-metrics/internal/summary"
)

// Dates are counted on the calendar and not in hours, because a day on which the
// clocks change is not 24 hours long.

// calendarDate returns t's local date as a time in UTC, where every day is equally long.
func calendarDate(t time.Time) time.Time {
	return time.Date(t.Year(), t.Month(), t.Day(), 0, 0, 0, 0, time.UTC)
}

// midnight returns the start of the day that is the given number of days after t's.
func midnight(t time.Time, days int) time.Time {
	return summary.Midnight(calendarDate(t).AddDate(0, 0, days), t.Location())
}

func isMidnight(t time.Time) bool { return t.Equal(midnight(t, 0)) }

func daysBetween(from, to time.Time) int {
	const secondsPerDay = 24 * 60 * 60
	return int((calendarDate(to).Unix() - calendarDate(from).Unix()) / secondsPerDay)
}

func monthsBetween(from, to time.Time) int {
	return 12*(to.Year()-from.Year()) + int(to.Month()-from.Month())
}
