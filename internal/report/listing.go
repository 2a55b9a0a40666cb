package report

import (
	"strings"

	"pi-metrics/internal/summary"
)

// A Listing is a report with a table. Its parts are kept separate, so that /metrics can
// put a cursor on a row and keep the headings in view. Each is empty or ends in a newline.
type Listing struct {
	Above    string
	Headings string
	Rows     []ListedRow
	Below    string
}

// A ListedRow is one row of a Listing. It takes several lines if its name is long.
type ListedRow struct {
	Text string
	Row  *summary.Row // nil if it is a sum of several, as the total is
}

// String returns the whole report.
func (l Listing) String() string {
	var b strings.Builder
	b.WriteString(l.Above + l.Headings)
	for _, r := range l.Rows {
		b.WriteString(r.Text)
	}
	b.WriteString(l.Below)
	return b.String()
}

// listing lays out the table of a summary, with nothing around it.
func (s Screen) listing(sum *summary.Summary, heading string, columns []column[row], name func(row) string) Listing {
	lines := s.linesOf(sum, name)
	headings, texts := tableParts(s, heading, columns, lines)
	listing := Listing{Headings: headings}
	for i, l := range lines {
		listed := ListedRow{Text: texts[i]}
		// The line for all models with no tokens has no keys.
		isOneRow := l.item != sum.Total && len(l.item.Keys) > 0
		if isOneRow {
			listed.Row = l.item
		}
		listing.Rows = append(listing.Rows, listed)
	}
	return listing
}

// withTexts adds the texts around the table. A blank line sets off the introduction and the notes, if there are any.
func (l Listing) withTexts(title, introduction, notes string) Listing {
	l.Above = title
	if introduction != "" {
		l.Above += introduction + "\n"
	}
	if notes != "" {
		l.Below = "\n" + notes
	}
	return l
}
