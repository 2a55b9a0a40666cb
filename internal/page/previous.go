package page

import (
	"slices"
	"time"

	"pi-metrics/internal/sessions"
	"pi-metrics/internal/summary"
)

// A previousPeriod is what the totals are compared with.
type previousPeriod struct {
	query summary.Query
	total *summary.Row // nil if the history does not reach back to the period's first day
}

// readPreviousPeriod returns nil if the request's period has no start.
func readPreviousPeriod(history summary.History, request Request) (*previousPeriod, error) {
	if request.Query.Since.IsZero() {
		return nil, nil
	}
	previous := &previousPeriod{query: request.Query}
	previous.query.Since, previous.query.Until = request.previousBounds()

	all, err := history.Sessions()
	if err != nil {
		return nil, err
	}
	endOfFirstDay := midnight(previous.query.Since, 1)
	reachesBack := slices.ContainsFunc(all, func(s *sessions.Info) bool {
		return !s.Began.IsZero() && s.Began.Before(endOfFirstDay)
	})
	if !reachesBack {
		return previous, nil
	}
	usage, err := summary.Of(history, previous.query)
	if err != nil {
		return nil, err
	}
	previous.total = usage.Total
	return previous, nil
}

// previousBounds returns the period before the request's, like for like. November is
// compared with October. At noon on 10 November, it is compared with October up to
// noon on the 10th.
func (r Request) previousBounds() (since, until time.Time) {
	start, end := r.Query.Since, r.end()
	hasWholeDays := isMidnight(start) && (r.Query.Until.IsZero() || isMidnight(r.Query.Until))
	if !hasWholeDays {
		length := end.Sub(start)
		if !r.Query.Until.IsZero() {
			length = r.Query.Until.Sub(start)
		}
		return start.Add(-length), end.Add(-length)
	}

	months, days := r.calendarLength()
	since = summary.Midnight(calendarDate(start).AddDate(0, -months, -days), start.Location())
	if !r.isInProgress() {
		return since, start
	}
	until = end.AddDate(0, -months, -days)
	if until.After(start) { // the previous month is too short to have today's date
		until = start
	}
	return since, until
}

// calendarLength returns the length of a period of whole days, in months if it
// consists of whole months, and otherwise in days.
func (r Request) calendarLength() (months, days int) {
	start, until := r.Query.Since, r.Query.Until
	if until.IsZero() {
		until = r.impliedUntil()
	}
	isWholeMonths := start.Day() == 1 && until.Day() == 1 && !r.Rolling
	if isWholeMonths {
		return monthsBetween(start, until), 0
	}
	return 0, daysBetween(start, until)
}

// impliedUntil ends a period that was given no end. If it began with a year, a month
// or a week, as "this month" does, it ends with the current one. Otherwise it ends today.
func (r Request) impliedUntil() time.Time {
	start, today := r.Query.Since, calendarDate(r.Now)
	var until time.Time
	switch {
	case r.Rolling || daysBetween(start, r.Now) == 0:
		until = today.AddDate(0, 0, 1)
	case start.YearDay() == 1 && monthsBetween(start, r.Now) > 0:
		until = today.AddDate(0, 0, 1-today.YearDay()).AddDate(1, 0, 0)
	case start.Day() == 1:
		until = today.AddDate(0, 0, 1-today.Day()).AddDate(0, 1, 0)
	case start.Weekday() == time.Monday:
		weeks := daysBetween(start, r.Now)/7 + 1
		until = calendarDate(start).AddDate(0, 0, 7*weeks)
	default:
		until = today.AddDate(0, 0, 1)
	}
	return summary.Midnight(until, start.Location())
}
