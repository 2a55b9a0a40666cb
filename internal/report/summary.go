package report

import (
	"cmp"
	"fmt"
	"slices"
	"strings"
	"time"

	"pi-metrics/internal/summary"
)

// Summary lays out a summary as a table, and what its money went on.
func (s Screen) Summary(sum *summary.Summary) Listing {
	q := sum.Query
	title := s.title(s.titleParts(q)...)
	for _, note := range sum.Notes {
		title += s.Note(note)
	}
	if len(sum.Rows) == 0 {
		return Listing{Above: title + s.Note(whyEmpty(sum))}
	}

	columns := columnsOf(q, sum.Total)
	var money, notes string
	if !q.Has(summary.Tool) {
		money = s.spentOn(sum.Total) + s.delegated(sum.Total)
		notes = s.explanations(sum)
	}
	showsTime := slices.ContainsFunc(columns, func(c column[row]) bool { return c.heading == "time" })
	if showsTime {
		notes += s.waitForUser(sum.Total)
	}

	listing := s.listing(sum, strings.Join(dimensionNames(q), ", "), columns, s.namer(sum))
	if s.fromTop {
		return listing.withTexts(title, money, notes)
	}
	return listing.withTexts(title, "", money+notes)
}

func whyEmpty(sum *summary.Summary) string {
	switch {
	case sum.Query.Has(summary.Tool) && sum.Total.Responses > 0:
		return "No tool was called."
	case sum.Query.Filtered():
		return "No usage matches. To see all usage, leave out the period and the filters."
	}
	return "No usage yet. Send Pi a prompt and ask again. If Pi keeps its sessions in an unusual place, add them: pi-metrics import DIR"
}

func dimensionNames(q summary.Query) []string {
	var names []string
	for _, d := range q.By {
		names = append(names, d.Name)
	}
	return names
}

func (s Screen) titleParts(q summary.Query) []string {
	parts := []string{"Usage by " + strings.Join(dimensionNames(q), " and ")}
	parts = append(parts, providersAndModels(q)...)
	for _, project := range q.Projects {
		parts = append(parts, s.path(project))
	}
	for _, id := range q.Sessions {
		parts = append(parts, "session "+id)
	}
	return append(parts, Period(q))
}

// providersAndModels names those that a query picks. It leaves out a provider that the model's name already shows.
func providersAndModels(q summary.Query) []string {
	isOneOfEach := len(q.Providers) == 1 && len(q.Models) == 1
	if isOneOfEach && strings.HasPrefix(q.Models[0], q.Providers[0]+"/") {
		return q.Models
	}
	return slices.Concat(q.Providers, q.Models)
}

// Period says which time a query picks.
func Period(q summary.Query) string {
	since := q.Since.Format(time.DateOnly)
	if !isStartOfDay(q.Since) {
		since = q.Since.Format(dateAndTime)
	}
	// Until is just after the end, and people name the last day that is included.
	until := q.Until.Add(-time.Second).Format(time.DateOnly)
	if !isStartOfDay(q.Until) {
		until = q.Until.Format(dateAndTime)
	} else if !isStartOfDay(q.Since) {
		until += " 24:00"
	}
	switch {
	case q.Since.IsZero() && q.Until.IsZero():
		return "all time"
	case q.Until.IsZero():
		return "since " + since
	case q.Since.IsZero():
		return "until " + until
	case since == until:
		return since
	}
	return since + " to " + until
}

const dateAndTime = "2006-01-02 15:04"

func isStartOfDay(t time.Time) bool { return t.Add(-time.Second).Day() != t.Day() }

// linesOf returns the table's lines: one for each row, and the total.
func (s Screen) linesOf(sum *summary.Summary, name func(row) string) []line[row] {
	q := sum.Query
	size := barSize(q)
	var largest float64
	for _, r := range sum.Rows {
		largest = max(largest, size(r))
	}

	// Models that never answered are mostly typing mistakes, and share one line.
	foldsUnanswered := len(q.By) == 1 && q.Has(summary.Model) && (q.Sort == nil || q.Sort.Name != "failed")
	var lines []line[row]
	var unanswered []row
	for _, r := range sum.Rows {
		if foldsUnanswered && !r.Answered() {
			unanswered = append(unanswered, r)
		} else {
			lines = append(lines, line[row]{name: name(r), item: r, share: size(r) / largest})
		}
	}
	if len(unanswered) > 0 {
		lines = append(lines, foldedLine(unanswered, name))
	}

	total := line[row]{name: "total", item: sum.Total, style: bold}
	if sum.More > 0 {
		total.name = fmt.Sprintf("total, with %d more", sum.More)
	}
	if !s.fromTop {
		return append(lines, total)
	}
	if isOldestFirst(q) {
		slices.SortStableFunc(lines, func(a, b line[row]) int {
			return cmp.Or(b.item.Began.Compare(a.item.Began), cmp.Compare(b.item.Keys[0], a.item.Keys[0]))
		})
	}
	return slices.Insert(lines, 0, total)
}

// barSize returns what a row's bar shows. Rows that are sorted by another figure
// get no bar, because it would be taken for that figure.
func barSize(q summary.Query) func(row) float64 {
	barFigure := "cost"
	size := func(r row) float64 { return r.Cost }
	if q.Has(summary.Tool) {
		barFigure = "time"
		size = func(r row) float64 { return r.Tools.Took.Seconds() }
	}
	isSortedByOtherFigure := q.Sort != nil && q.Sort != summary.ByKey && q.Sort.Name != barFigure
	if isSortedByOtherFigure {
		return func(row) float64 { return 0 }
	}
	return size
}

func foldedLine(rows []row, name func(row) string) line[row] {
	folded := line[row]{name: name(rows[0]), item: new(summary.Row), style: dim}
	if len(rows) > 1 {
		folded.name = fmt.Sprintf("%d with no tokens", len(rows))
	}
	for _, r := range rows {
		folded.item.Add(&r.Sums)
	}
	return folded
}

func isOldestFirst(q summary.Query) bool {
	isSessionsRuns := q.Sort == summary.ByKey && q.By[0] == summary.Run
	isCalendar := q.Sort == nil && q.Top == 0 && q.By[0].IsPeriod
	return isSessionsRuns || isCalendar
}
