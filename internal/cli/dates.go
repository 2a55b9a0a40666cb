package cli

import (
	"fmt"
	"slices"
	"strconv"
	"strings"
	"time"

	"golang.org/x/text/width"

	"pi-metrics/internal/summary"
	"pi-metrics/internal/tally"
)

// periodOf returns the start of since and the end of until. Either may be empty.
func periodOf(since, until string, now time.Time) (from, to time.Time, err error) {
	if since != "" {
		if from, _, err = spanOf(since, now); err != nil {
			return from, to, err
		}
	}
	// 7d begins six days ago, and "on 7d" is all of the days since.
	if until != "" && (until != since || !isLength(until)) {
		if _, to, err = spanOf(until, now); err != nil {
			return from, to, err
		}
		if !to.After(from) {
			return from, to, mistake("the period ends before it begins. Try --since %s --until %s", until, since)
		}
	}
	return from, to, nil
}

func isLength(text string) bool {
	text = strings.TrimLeft(strings.TrimPrefix(strings.ToLower(text), "last"), " -")
	name := strings.TrimLeft(text, "0123456789")
	name = strings.TrimSuffix(strings.Trim(name, " -"), "s")
	return strings.ContainsAny(text, "0123456789") && (units[name] != unit{} || slices.Contains(hours, name))
}

var hours = []string{"h", "hr", "hour"}

// A unit is a stretch of the calendar.
type unit struct{ years, months, days int }

var day, week, month, year = unit{days: 1}, unit{days: 7}, unit{months: 1}, unit{years: 1}

var units = map[string]unit{
	"d": day, "day": day, "w": week, "wk": week, "week": week, "mo": month, "month": month, "y": year, "yr": year, "year": year,
}

// layouts are tried once dashes stand for whatever parted the text.
var layouts = []struct {
	layout string
	unit   unit
}{
	{"2006-1-2", day}, {"20060102", day}, {"2006-Jan-2", day}, {"Jan-2-2006", day}, {"January-2-2006", day}, {"2-Jan-2006", day}, {"2-January-2006", day},
	{"2006-1", month}, {"1-2006", month}, {"Jan-2006", month}, {"January-2006", month}, {"2006", year},
}

// spanOf returns the start and the end of the time that a text names.
func spanOf(text string, now time.Time) (from, to time.Time, err error) {
	typed := strings.TrimSpace(width.Narrow.String(text))
	for _, layout := range []string{time.RFC3339, "2006-01-02T15:04:05", "2006-01-02T15:04"} {
		if t, err := time.ParseInLocation(layout, strings.Replace(strings.ToUpper(typed), " ", "T", 1), now.Location()); err == nil {
			return slotOf(t.In(now.Location()))
		}
	}
	parts := strings.FieldsFunc(strings.ToLower(typed), func(r rune) bool { return strings.ContainsRune("-/._, 年月日", r) })
	if from, to, ok := relative(parts, now); ok {
		return from, to, nil
	}
	dashed := strings.Join(parts, "-")
	for _, l := range layouts {
		if date, err := time.Parse(l.layout, dashed); err == nil && date.Year() >= 1900 {
			return span(date, l.unit, now)
		}
	}
	if date, u, ok := latest(dashed, now); ok {
		return span(date, u, now)
	}
	var y, w int
	if _, err := fmt.Sscanf(dashed+"\n", "%4d-w%d\n", &y, &w); err == nil && w >= 1 && w <= 53 {
		return span(monday(time.Date(y, 1, 4, 0, 0, 0, 0, time.UTC)).AddDate(0, 0, 7*(w-1)), week, now)
	}

	dayFirst, dayErr := time.Parse("2-1-2006", dashed)
	monthFirst, monthErr := time.Parse("1-2-2006", dashed)
	switch {
	case dayErr == nil && monthErr == nil && !dayFirst.Equal(monthFirst):
		return from, to, mistake("%q is ambiguous. Put the year first: %s or %s", text, monthFirst.Format(time.DateOnly), dayFirst.Format(time.DateOnly))
	case dayErr == nil:
		return span(dayFirst, day, now)
	case monthErr == nil:
		return span(monthFirst, day, now)
	}
	return from, to, mistake("%q is not a date. Try %s, %s, yesterday, 7d, 3mo or 24h", text, now.Format(time.DateOnly), now.Format("2006-01"))
}

// latest takes August, 13 Aug and Monday for the last of them that has begun.
func latest(dashed string, now time.Time) (date time.Time, u unit, ok bool) {
	today := summary.Midnight(now, time.UTC)
	for back := range 7 {
		date := today.AddDate(0, 0, -back)
		if strings.EqualFold(dashed, date.Format("Monday")) || strings.EqualFold(dashed, date.Format("Mon")) {
			return date, day, true
		}
	}
	for _, l := range layouts {
		for y := now.Year(); y >= now.Year()-1 && strings.Contains(l.layout, "Jan"); y-- {
			if date, err := time.Parse(l.layout, dashed+"-"+strconv.Itoa(y)); err == nil && !date.After(today) {
				return date, l.unit, true
			}
		}
	}
	return date, u, false
}

// relative takes today, this week, last month, 24h, 7d, 2 weeks and 3 days ago.
func relative(parts []string, now time.Time) (from, to time.Time, ok bool) {
	today := summary.Midnight(now, time.UTC)
	text := strings.TrimSuffix(strings.Join(parts, ""), "s")
	starts := map[unit]time.Time{day: today, week: monday(today), month: today.AddDate(0, 0, 1-today.Day()), year: today.AddDate(0, 0, 1-today.YearDay())}
	text = strings.NewReplacer("today", "thisday", "yesterday", "lastday").Replace(text)
	for word, back := range map[string]int{"this": 0, "last": -1} {
		if name, found := strings.CutPrefix(text, word); found && units[name] != (unit{}) {
			from, to, _ = span(units[name].times(back, starts[units[name]]), units[name], now)
			return from, to, true
		}
	}

	text, ago := strings.CutSuffix(strings.TrimPrefix(text, "last"), "ago")
	name := strings.TrimLeft(text, "0123456789")
	n, err := strconv.ParseUint(text[:len(text)-len(name)], 10, 16)
	name = strings.TrimSuffix(name, "s")
	switch u := units[name]; {
	case err != nil || n == 0 || len(parts) > 1 && strings.Trim(parts[1], "0123456789") != parts[1] && parts[0] != "last":
		return from, to, false
	case slices.Contains(hours, name):
		from, to, _ = slotOf(now.Add(-time.Duration(n) * time.Hour))
	case u == unit{}:
		return from, to, false
	case ago:
		from, to, _ = span(u.times(-int(n), today), day, now)
	default: // today is one of the seven days
		from, to, _ = span(u.times(-int(n), today).AddDate(0, 0, 1), day, now)
	}
	return from, to, true
}

// times adds n units to a date. A month before the 31st is the last of that month.
func (u unit) times(n int, date time.Time) time.Time {
	moved := date.AddDate(n*u.years, n*u.months, 0)
	if moved.Day() != date.Day() {
		moved = moved.AddDate(0, 0, -moved.Day())
	}
	return moved.AddDate(0, 0, n*u.days)
}

func monday(date time.Time) time.Time { return date.AddDate(0, 0, -(int(date.Weekday())+6)%7) }

func slotOf(t time.Time) (from, to time.Time, _ error) {
	from = t.Truncate(tally.Slot)
	return from, from.Add(tally.Slot), nil
}

// span returns the local times at which a unit from the given date begins and ends.
func span(date time.Time, u unit, now time.Time) (from, to time.Time, _ error) {
	return summary.Midnight(date, now.Location()), summary.Midnight(u.times(1, date), now.Location()), nil
}
