package page

import (
	"fmt"
	"iter"
	"time"

	"pi-metrics/internal/summary"
	"pi-metrics/internal/tally"
)

// A calendar is the days, weeks or months that a chart has a slot for.
type calendar struct {
	by           *summary.Dimension
	first        time.Time // the start of slot 0
	months, days int       // a slot's length
	slots        int
}

// calendarOf picks the finest slots that can be told apart on a phone, and keep the page under 1 MB.
func calendarOf(first, last time.Time) calendar {
	c := calendar{by: summary.Day, first: midnight(first, 0), days: 1}
	switch days := daysBetween(first, last); {
	case days > 60*7:
		c = calendar{by: summary.Month, first: midnight(first, 1-first.Day()), months: 1}
	case days > 92:
		c = calendar{by: summary.Week, first: midnight(first, -(int(first.Weekday())+6)%7), days: 7}
	}
	c.slots = c.slotOf(last) + 1
	return c
}

func (c calendar) slotOf(t time.Time) int {
	if c.months > 0 {
		return 12*(t.Year()-c.first.Year()) + int(t.Month()-c.first.Month())
	}
	return daysBetween(c.first, t) / c.days
}

func (c calendar) axis() axis {
	const mostTicks = 32
	layout := "Jan 2"
	if c.months > 0 {
		layout = "Jan 2006"
	}
	a := axis{Slots: c.slots}
	step := 1
	if c.slots > mostTicks && c.by == summary.Day {
		step = 7
	} else if c.slots > mostTicks {
		step = (c.slots + mostTicks - 1) / mostTicks
	}
	for slot := 0; slot < c.slots; slot += step {
		a.Ticks = append(a.Ticks, tick{slot, noon(c.first).AddDate(0, slot*c.months, slot*c.days).Format(layout)})
	}
	return a
}

func hoursAxis() axis {
	a := axis{Slots: 24}
	for hour := 0; hour < a.Slots; hour += 3 {
		a.Ticks = append(a.Ticks, tick{hour, fmt.Sprintf("%02d:00", hour)})
	}
	return a
}

// periodBefore returns q for the time of equal length just before its own. Days
// to come are no part of that length, and today is a whole day.
func periodBefore(q summary.Query, now time.Time) summary.Query {
	start, end := q.Since, midnight(now, 1)
	wholeDays := start.Equal(midnight(start, 0))
	if !wholeDays {
		end = now.Truncate(tally.Slot)
	}
	if !q.Until.IsZero() && q.Until.Before(end) {
		end = q.Until
	}
	q.By, q.Since, q.Until = nil, start.Add(-max(end.Sub(start), tally.Slot)), start
	if wholeDays && end.Equal(midnight(end, 0)) { // the clocks may have changed
		q.Since = midnight(start, -max(daysBetween(start, end), 1))
	}
	return q
}

// midnight returns the start of the day that is the given number of days after t's.
func midnight(t time.Time, days int) time.Time {
	return summary.Midnight(noon(t).AddDate(0, 0, days), t.Location())
}

func noon(t time.Time) time.Time {
	return time.Date(t.Year(), t.Month(), t.Day(), 12, 0, 0, 0, time.UTC)
}

func daysBetween(from, to time.Time) int {
	return int(noon(to).Unix()-noon(from).Unix()) / (24 * 60 * 60)
}

// byFirstKey yields rows that are in order of time, a date or an hour at once.
func byFirstKey(rows []*summary.Row) iter.Seq2[string, []*summary.Row] {
	return func(yield func(string, []*summary.Row) bool) {
		for from, to := 0, 1; from < len(rows); to++ {
			if to < len(rows) && rows[to].Keys[0] == rows[from].Keys[0] {
				continue
			}
			if !yield(rows[from].Keys[0], rows[from:to]) {
				return
			}
			from = to
		}
	}
}
