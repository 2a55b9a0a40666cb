package report

import (
	"cmp"
	"fmt"
	"slices"
	"strings"
	"time"

	"pi-metrics/internal/format"
	"pi-metrics/internal/summary"
)

type row = *summary.Row

// Summary lays out a summary as a table, and what its money went on.
func (s Screen) Summary(sum *summary.Summary) string {
	q := sum.Query
	text := s.paragraph(bold, format.Printable(s.titleOf(q)))
	for _, note := range sum.Notes {
		text += s.Note(note)
	}
	switch {
	case len(sum.Rows) > 0:
	case q.Has(summary.Tool) && sum.Total.Responses > 0:
		return text + s.Note("No tool was called.")
	case q.Filtered():
		return text + s.Note("No usage matches. A report with no period or filter shows all that is known.")
	default:
		return text + s.Note("No usage yet. Send Pi a prompt and ask again. If Pi keeps its sessions in an unusual place, add them: pi-metrics import DIR")
	}

	var names []string
	for _, d := range q.By {
		names = append(names, d.Name)
	}
	heading, lines := strings.Join(names, ", "), s.linesOf(sum, s.namer(sum))
	if q.Has(summary.Tool) {
		text += table(s, heading, toolColumns(func(r row) tool { return r.Tools }), lines)
		if sum.Total.Tools.Estimated {
			text += s.Note("≈ Where a session has no time for each call, those that ran together share theirs.")
		}
		return text
	}
	figures, money, causes := table(s, heading, usageColumns(sum), lines), s.spending(sum.Total), s.causes(sum.Total)
	if s.fromTop {
		return text + parted(money, figures, causes) + s.footnotes(sum)
	}
	return text + parted(figures, money+causes) + s.footnotes(sum)
}

func (s Screen) titleOf(q summary.Query) string {
	var by []string
	for _, d := range q.By {
		by = append(by, d.Name)
	}
	parts := slices.Concat([]string{"Usage by " + strings.Join(by, " and ")}, q.Providers, q.Models)
	for _, project := range q.Projects {
		parts = append(parts, s.path(project))
	}
	for _, id := range q.Sessions {
		parts = append(parts, "session "+id)
	}
	return strings.Join(append(parts, Period(q)), " · ")
}

// Period says which time a query picks.
func Period(q summary.Query) string {
	moment := func(t time.Time, isEnd bool) string {
		if t.Format("15") != "00" && t.Add(-time.Second).Day() == t.Day() || t.Minute() != 0 {
			return t.Format("2006-01-02 15:04")
		}
		if isEnd {
			t = t.Add(-time.Second)
		}
		return t.Format(time.DateOnly)
	}
	switch since, until := moment(q.Since, false), moment(q.Until, true); {
	case q.Since.IsZero() && q.Until.IsZero():
		return "all time"
	case q.Until.IsZero():
		return "since " + since
	case q.Since.IsZero():
		return "until " + until
	case since == until:
		return since
	default:
		return since + " to " + until
	}
}

func usageColumns(sum *summary.Summary) []column[row] {
	q, total := sum.Query, sum.Total
	unlessTotal := func(cell func(row) string) func(row) string {
		return func(r row) string {
			if r == total {
				return ""
			}
			return cell(r)
		}
	}
	// What the rows are, or are sorted by, says what was asked.
	needIf := func(asked bool, sort string, otherwise need) need {
		if asked || q.Sort != nil && q.Sort.Name == sort {
			return vital
		}
		return otherwise
	}
	byWork := q.Has(summary.Run) || q.Has(summary.Session)
	bySpeed := q.Has(summary.Model) || q.Has(summary.Provider) || q.Has(summary.Hour)
	ttft := spare // so that it never stays where TPS goes
	if bySpeed {
		ttft = useful
	}
	columns := []column[row]{
		{"time", func(r row) string { return format.Length(r.Elapsed) }, needIf(q.Has(summary.Run), "time", useful)},
		{"resp", func(r row) string { return count(r.Responses) }, needIf(false, "responses", useful)},
		{"failed", func(r row) string { return format.Failures(r.Failures(), r.Responses) }, needIf(q.Has(summary.Provider), "failed", extra)},
		{"prompt", func(r row) string { return tokens(r.Prompt()) }, needIf(false, "prompt", useful)},
		{"cached", cached, spare},
		{"out", func(r row) string { return tokens(r.Output) }, needIf(false, "output", useful)},
		{"TPS", func(r row) string { return Rate(r.Speed) }, needIf(bySpeed, "tps", extra)},
		{"TTFT", unlessTotal(func(r row) string { return format.Seconds(r.TTFT.Quantile(0.5)) }), needIf(false, "ttft", ttft)},
		{"misses", func(r row) string { return some(r.AllMisses().Cost, total.Cost) }, needIf(false, "misses", extra)},
		{"cost", func(r row) string { return Cost(r, total.Cost) }, vital},
	}
	return slices.DeleteFunc(columns, func(c column[row]) bool {
		return c.need != vital && (c.heading == "time" && !byWork || c.heading == "misses" && bySpeed)
	})
}

func cached(r row) string {
	if r.CacheRead == 0 {
		return ""
	}
	return format.CacheHit(r.Usage)
}

// Cost formats what a row cost, or says that it has no price.
func Cost(r row, total float64) string {
	if r.Unpriced() {
		return "no price"
	}
	return some(r.Cost, total)
}

func some(dollars, total float64) string {
	if dollars == 0 {
		return ""
	}
	return format.Money(dollars, total)
}

func (s Screen) linesOf(sum *summary.Summary, name func(row) string) (lines []line[row]) {
	q := sum.Query
	size := func(r row) float64 { return r.Cost }
	switch {
	case q.Has(summary.Tool) && (q.Sort == nil || q.Sort == summary.ByTime || q.Sort == summary.ByKey):
		size = func(r row) float64 { return r.Tools.Took.Seconds() }
	case q.Sort != nil && q.Sort != summary.ByCost && q.Sort != summary.ByKey:
		size = func(row) float64 { return 0 } // a bar would be taken for what the rows are sorted by
	}
	fold := len(q.By) == 1 && q.Has(summary.Model) && (q.Sort == nil || q.Sort.Name != "failed")
	var (
		largest float64
		silent  []row
	)
	for _, r := range sum.Rows {
		largest = max(largest, size(r))
	}
	for _, r := range sum.Rows {
		if fold && !r.Answered() {
			silent = append(silent, r)
		} else {
			lines = append(lines, line[row]{name: name(r), item: r, share: size(r) / largest})
		}
	}
	if len(silent) > 0 {
		folded := line[row]{name: name(silent[0]), item: new(summary.Row), style: dim}
		for _, r := range silent {
			folded.item.Add(&r.Sums)
		}
		if len(silent) > 1 {
			folded.name = fmt.Sprintf("%d that never answered", len(silent))
		}
		lines = append(lines, folded)
	}
	total := "total"
	if sum.More > 0 {
		total = fmt.Sprintf("total, with %d more", sum.More)
	}
	last := line[row]{name: total, item: sum.Total, style: bold}
	if !s.fromTop {
		return append(lines, last)
	}
	if first := q.By[0]; q.Sort == summary.ByKey && first == summary.Run || q.Sort == nil && q.Top == 0 && first.InTime && first != summary.Hour {
		slices.SortStableFunc(lines, func(a, b line[row]) int {
			return cmp.Or(b.item.Began.Compare(a.item.Began), cmp.Compare(b.item.Keys[0], a.item.Keys[0]))
		})
	}
	return slices.Insert(lines, 0, last)
}

// parted puts a blank line between those texts that are not empty.
func parted(texts ...string) string {
	return strings.Join(slices.DeleteFunc(texts, func(text string) bool { return text == "" }), "\n")
}

func (s Screen) footnotes(sum *summary.Summary) (text string) {
	if slices.ContainsFunc(sum.Rows, func(r row) bool { return r.Speed != nil && r.Speed.Estimated }) {
		text += s.Note("≈ is an estimate from responses' lengths and durations; a blank has too few.")
	} else if sum.Query.Has(summary.Model) && !slices.ContainsFunc(sum.Rows, func(r row) bool { return r.Speed != nil }) {
		text += s.Note("TPS needs a watched run, or ten responses of different lengths.")
	}
	if n := len(sum.Unpriced); n > 0 && (len(sum.Query.By) > 1 || !sum.Query.Has(summary.Model)) {
		text += s.Note(fmt.Sprintf("Pi has no price for %s.", format.Names(sum.Unpriced)))
	}
	if sum.Total.Cost > 0 {
		text += s.Note("Costs are list prices, also on a subscription.")
	}
	return text
}
