package bridge

import (
	"strings"

	"pi-metrics/internal/cli"
)

// A document is a report as lines, and where its table is among them.
type document struct {
	lines    []string
	headings lineRange // of the table's columns
	rows     lineRange
	links    []link
}

// A lineRange is the lines from start up to, but not including, end.
type lineRange struct{ start, end int }

func (r lineRange) contains(line int) bool { return r.start <= line && line < r.end }

// A link is a row that can be opened.
type link struct {
	lineRange
	key  string // finds the row again after the report has changed
	open cli.Command
}

func newDocument(table cli.Table) *document {
	d := new(document)
	d.add(table.Above)
	d.headings = d.add(table.Headings)
	for i, row := range table.Rows {
		lines := d.add(row.Text)
		if table.Opens[i] != nil {
			d.links = append(d.links, link{lines, row.Row.Key(), table.Opens[i]})
		}
	}
	d.rows = lineRange{d.headings.end, len(d.lines)}
	d.add(table.Below)
	return d
}

// add appends the lines of a text, and returns where they are.
func (d *document) add(text string) lineRange {
	start := len(d.lines)
	for line := range strings.Lines(text) {
		d.lines = append(d.lines, strings.TrimSuffix(line, "\n"))
	}
	return lineRange{start, len(d.lines)}
}
