package page

import (
	"fmt"
	"time"

	"pi-metrics/internal/summary"
)

// A calendar is the days, weeks or months along a chart. Each has a slot, counted from 0.
type calendar struct {
	step  *summary.Dimension
	start time.Time // of slot 0
	slots int
}

// calendarOf picks the smallest step that a phone can still show, and that keeps the page under 1 MB.
func calendarOf(first, last time.Time) calendar {
	const (
		mostDays  = 92
		mostWeeks = 60
	)
	var c calendar
	days := daysBetween(first, last)
	switch {
	case days <= mostDays:
		c = calendar{step: summary.Day, start: midnight(first, 0)}
	case days <= 7*mostWeeks:
		daysSinceMonday := (int(first.Weekday()) + 6) % 7
		c = calendar{step: summary.Week, start: midnight(first, -daysSinceMonday)}
	default:
		c = calendar{step: summary.Month, start: midnight(first, 1-first.Day())}
	}
	c.slots = c.slotOf(last) + 1
	return c
}

func (c calendar) slotOf(t time.Time) int {
	switch c.step {
	case summary.Month:
		return monthsBetween(c.start, t)
	case summary.Week:
		return daysBetween(c.start, t) / 7
	}
	return daysBetween(c.start, t)
}

func (c calendar) tickText(slot int) string {
	start := calendarDate(c.start)
	switch c.step {
	case summary.Month:
		return start.AddDate(0, slot, 0).Format("Jan 2006")
	case summary.Week:
		return start.AddDate(0, 0, 7*slot).Format("Jan 2")
	}
	return start.AddDate(0, 0, slot).Format("Jan 2")
}

// axis offers the ticks from which the script keeps as many as have room.
func (c calendar) axis() axis {
	const mostTicks = 32
	slotsPerTick := (c.slots + mostTicks - 1) / mostTicks
	if slotsPerTick > 1 && c.step == summary.Day {
		slotsPerTick = 7 // so that every tick is on the same day of the week
	}
	a := axis{Slots: c.slots}
	for slot := 0; slot < c.slots; slot += slotsPerTick {
		a.Ticks = append(a.Ticks, tick{Slot: slot, Text: c.tickText(slot)})
	}
	return a
}

func hoursAxis() axis {
	a := axis{Slots: 24}
	for hour := 0; hour < a.Slots; hour += 3 {
		a.Ticks = append(a.Ticks, tick{Slot: hour, Text: fmt.Sprintf("%02d:00", hour)})
	}
	return a
}
