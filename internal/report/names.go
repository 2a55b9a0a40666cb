package report

import (
	"cmp"
	"fmt"
	"path/filepath"
	"slices"
	"strings"
	"time"

	"github.com/charmbracelet/x/ansi"

	"pi-metrics/internal/format"
	"pi-metrics/internal/summary"
)

// namer returns a function that names a row as a person would.
func (s Screen) namer(sum *summary.Summary) func(row) string {
	partsOf := func(r row) []string {
		parts := slices.Clone(r.Keys)
		for i, d := range sum.Query.By {
			switch d {
			case summary.Project:
				parts[i] = s.path(parts[i])
			case summary.Hour:
				parts[i] += ":00"
			case summary.Session:
				title := ansi.Truncate(format.Printable(cmp.Or(r.Session.Name, filepath.Base(r.Session.Project))), min(max(s.width-30, 8), 22), "…")
				parts[i] = strings.TrimSpace(date(r.Session.Began, time.DateOnly) + " " + prefix(r.Session.ID, sum.IDLength) + " " + title)
			case summary.Run:
				parts[i] = strings.TrimSpace(date(r.Began, "2006-01-02 15:04") + " " + prefix(r.Session.ID, sum.IDLength) + " " + runName(r))
			}
		}
		for i := range parts {
			parts[i] = format.Printable(parts[i])
		}
		return parts
	}
	var first int // the width of the first of two keys
	for i := 0; len(sum.Query.By) > 1 && s.width >= 60 && i < len(sum.Rows); i++ {
		first = max(first, width(partsOf(sum.Rows[i])[0]))
	}
	return func(r row) string {
		parts := partsOf(r)
		return strings.Join(parts, strings.Repeat(" ", 2+max(0, min(first, s.width/4)-width(parts[0]))))
	}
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

func prefix(id string, runes int) string { return fmt.Sprintf("%.*s", runes, id) }
