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
		from, _, err = spanOf(since, now)
	}
	// 7d names the day six days ago, but "--on 7d" means all the days since.
	isOpenEnded := until == "" || (until == since && isLength(until))
	if err != nil || isOpenEnded {
		return from, to, err
	}
	_, to, err = spanOf(until, now)
	if err == nil && !to.After(from) {
		err = usageErrorf("the period ends before it begins. Try --since %s --until %s", until, since)
	}
	return from, to, err
}

// A unit is a length of time in the calendar.
type unit struct{ years, months, days int }

var (
	day   = unit{days: 1}
	week  = unit{days: 7}
	month = unit{months: 1}
	year  = unit{years: 1}

	units = map[string]unit{
		"d": day, "day": day, "w": week, "wk": week, "week": week, "mo": month, "month": month, "y": year, "yr": year, "year": year,
	}
	hourNames = []string{"h", "hr", "hour"}
)

// after returns the date n units after another. A month before the 31st is the last day of that month.
func (u unit) after(date time.Time, n int) time.Time {
	moved := date.AddDate(n*u.years, n*u.months, 0)
	if moved.Day() != date.Day() {
		moved = moved.AddDate(0, 0, -moved.Day())
	}
	return moved.AddDate(0, 0, n*u.days)
}

// A span is one unit of the calendar. Its start is a date in UTC, where every day has the same length.
type span struct {
	start time.Time
	unit  unit
}

// spanOf returns the local times at which what a text names begins and ends.
func spanOf(text string, now time.Time) (from, to time.Time, err error) {
	typed := strings.TrimSpace(width.Narrow.String(text))
	words := wordsOf(typed)
	moment, isMoment := momentOf(typed, words, now)
	if isMoment {
		from = moment.Truncate(tally.Slot)
		return from, from.Add(tally.Slot), nil
	}

	today := summary.Midnight(now, time.UTC)
	for _, parse := range []func([]string, time.Time) (span, bool){thisOrLast, lengthBack, fullDate, withoutYear, isoWeek, yearLast} {
		s, ok := parse(words, today)
		if ok {
			return summary.Midnight(s.start, now.Location()), summary.Midnight(s.unit.after(s.start, 1), now.Location()), nil
		}
	}
	dates := readingsOfYearLast(words)
	if len(dates) > 1 {
		return from, to, usageErrorf("%q is ambiguous. Put the year first: %s or %s", text, dates[0].Format(time.DateOnly), dates[1].Format(time.DateOnly))
	}
	return from, to, usageErrorf("%q is not a date. Try %s, %s, yesterday, 7d, 3mo or 24h", text, now.Format(time.DateOnly), now.Format("2006-01"))
}

func wordsOf(text string) []string {
	return strings.FieldsFunc(strings.ToLower(text), func(r rune) bool { return strings.ContainsRune("-/._, 年月日", r) })
}

// momentOf takes a date with a time of day, and 24h.
func momentOf(typed string, words []string, now time.Time) (time.Time, bool) {
	withT := strings.Replace(strings.ToUpper(typed), " ", "T", 1)
	for _, layout := range []string{time.RFC3339, "2006-01-02T15:04:05", "2006-01-02T15:04"} {
		t, err := time.ParseInLocation(layout, withT, now.Location())
		if err == nil {
			return t.In(now.Location()), true
		}
	}
	l, ok := lengthOf(words)
	return now.Add(-time.Duration(l.count) * time.Hour), ok && slices.Contains(hourNames, l.unitName)
}

// A length is something like 7d, "last 2 weeks" or "3 days ago".
type length struct {
	count    int
	unitName string
	isAgo    bool
}

func lengthOf(words []string) (l length, ok bool) {
	const digits = "0123456789"
	// 1.5d is two words, which must not be joined into 15d.
	if len(words) > 1 && words[0] != "last" && strings.ContainsAny(words[1], digits) {
		return l, false
	}
	text := strings.TrimPrefix(strings.Join(words, ""), "last")
	text, l.isAgo = strings.CutSuffix(text, "ago")
	name := strings.TrimLeft(text, digits)
	count, err := strconv.ParseUint(strings.TrimSuffix(text, name), 10, 16)
	l.count = int(count)
	l.unitName = strings.TrimSuffix(name, "s")
	_, isUnit := units[l.unitName]
	return l, err == nil && count > 0 && (isUnit || slices.Contains(hourNames, l.unitName))
}

// isLength reports whether a text names a period that ends now, such as 7d.
func isLength(text string) bool {
	l, ok := lengthOf(wordsOf(width.Narrow.String(text)))
	return ok && !l.isAgo
}

// lengthBack takes 7d for the first of the last seven days, and "3 days ago" for that day.
func lengthBack(words []string, today time.Time) (span, bool) {
	l, ok := lengthOf(words)
	start := units[l.unitName].after(today, -l.count)
	if !l.isAgo {
		// Today is one of the seven days.
		start = start.AddDate(0, 0, 1)
	}
	return span{start, day}, ok
}

// thisOrLast takes today, yesterday, "this week" and "last month".
func thisOrLast(words []string, today time.Time) (span, bool) {
	text := strings.NewReplacer("today", "thisday", "yesterday", "lastday").Replace(strings.TrimSuffix(strings.Join(words, ""), "s"))
	starts := map[unit]time.Time{
		day: today, week: mondayOf(today), month: today.AddDate(0, 0, 1-today.Day()), year: today.AddDate(0, 0, 1-today.YearDay()),
	}
	for word, back := range map[string]int{"this": 0, "last": -1} {
		name, hasWord := strings.CutPrefix(text, word)
		u, isUnit := units[name]
		if hasWord && isUnit {
			return span{u.after(starts[u], back), u}, true
		}
	}
	return span{}, false
}

// dateLayouts are tried on the words joined with dashes.
var dateLayouts = map[unit][]string{
	day:   {"2006-1-2", "20060102", "2006-Jan-2", "Jan-2-2006", "January-2-2006", "2-Jan-2006", "2-January-2006"},
	month: {"2006-1", "1-2006", "Jan-2006", "January-2006"},
	year:  {"2006"},
}

// fullDate takes a day, a month or a year that can be read in only one way.
func fullDate(words []string, _ time.Time) (span, bool) {
	for u, layouts := range dateLayouts {
		for _, layout := range layouts {
			date, err := time.Parse(layout, strings.Join(words, "-"))
			if err == nil && date.Year() >= 1900 {
				return span{date, u}, true
			}
		}
	}
	return span{}, false
}

// withoutYear takes Monday, August and 13 Aug for the last of them that has begun.
func withoutYear(words []string, today time.Time) (span, bool) {
	text := strings.Join(words, "-")
	for back := range 7 {
		date := today.AddDate(0, 0, -back)
		if strings.EqualFold(text, date.Format("Monday")) || strings.EqualFold(text, date.Format("Mon")) {
			return span{date, day}, true
		}
	}
	hasMonthName := strings.Trim(text, "0123456789-") != ""
	for _, y := range []int{today.Year(), today.Year() - 1} {
		s, ok := fullDate([]string{text, strconv.Itoa(y)}, today)
		if hasMonthName && ok && !s.start.After(today) {
			return s, true
		}
	}
	return span{}, false
}

// isoWeek takes 2027-W05. Only some years have a 53rd week.
func isoWeek(words []string, _ time.Time) (span, bool) {
	var y, w int
	if _, err := fmt.Sscanf(strings.Join(words, "-")+"\n", "%4d-w%d\n", &y, &w); err != nil {
		return span{}, false
	}
	// 4 January is always in the first week.
	start := week.after(mondayOf(time.Date(y, 1, 4, 0, 0, 0, 0, time.UTC)), w-1)
	foundYear, foundWeek := start.ISOWeek()
	return span{start, week}, foundYear == y && foundWeek == w
}

// yearLast takes 26/05/2026 and 5/26/2026, in which only one of the numbers can be the month.
func yearLast(words []string, _ time.Time) (span, bool) {
	dates := readingsOfYearLast(words)
	if len(dates) != 1 {
		return span{}, false
	}
	return span{dates[0], day}, true
}

func readingsOfYearLast(words []string) []time.Time {
	var dates []time.Time
	for _, layout := range []string{"1-2-2006", "2-1-2006"} {
		date, err := time.Parse(layout, strings.Join(words, "-"))
		if err == nil {
			dates = append(dates, date)
		}
	}
	return slices.CompactFunc(dates, time.Time.Equal)
}

func mondayOf(date time.Time) time.Time { return date.AddDate(0, 0, -(int(date.Weekday())+6)%7) }
