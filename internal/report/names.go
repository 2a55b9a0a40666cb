package report

import (
	"cmp"
	"fmt"
	"path/filepath"
	"strings"
	"time"

	"github.com/charmbracelet/x/ansi"

	"pi-metrics/internal/format"
	"pi-metrics/internal/summary"
)

// namer returns a function that names a row as a person would. Two keys stand in two columns.
func (s Screen) namer(sum *summary.Summary) func(row) string {
	by := sum.Query.By
	if len(by) == 1 {
		return func(r row) string { return s.keyText(r, by, 0) }
	}
	// If the first keys differ in width, as models do, the second keys line up on the right.
	separator := "  "
	for _, r := range sum.Rows {
		if width(s.keyText(r, by, 0)) != width(s.keyText(sum.Rows[0], by, 0)) {
			separator = flexibleGap
		}
	}
	return func(r row) string { return s.keyText(r, by, 0) + separator + s.keyText(r, by, 1) }
}

// keyText returns a row's ith key.
func (s Screen) keyText(r row, by []*summary.Dimension, i int) string {
	text := r.Keys[i]
	if text == summary.Unknown && by[i] != summary.Session {
		return text
	}
	switch by[i] {
	case summary.Project:
		text = s.path(text)
	case summary.Hour:
		text += ":00"
	case summary.Session:
		title := format.Printable(cmp.Or(r.Session.Name, filepath.Base(r.Session.Project)))
		room := min(max(s.width-30, 8), 22)
		text = date(r.Session.Began, time.DateOnly) + " " + r.ShortID + " " + ansi.Truncate(title, room, "…")
	case summary.Run:
		text = date(r.Began, dateAndTime) + " " + r.ShortID + " " + runName(r)
	}
	return format.Printable(strings.TrimSpace(text))
}

func runName(r row) string {
	if r.Run == 0 {
		return "between runs"
	}
	return fmt.Sprint("#", r.Run)
}

func date(t time.Time, layout string) string {
	if t.IsZero() {
		return ""
	}
	return t.Local().Format(layout)
}
