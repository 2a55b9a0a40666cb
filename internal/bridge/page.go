package bridge

import (
	"slices"

	"pi-metrics/internal/cli"
	"pi-metrics/internal/report"
)

// Each line of /metrics begins with the margin, or with the cursor in its place.
const (
	margin     = " "
	cursorMark = "›"
)

// A page is one report in /metrics, and the user's place in it.
type page struct {
	command  cli.Command
	runsOnce bool // the command imports or saves, so a resize must not run it again

	*document      // nil until the command has run
	isStale   bool // the command must run again before the page is shown

	height int // how many lines are in view
	top    int // the first line in view
	cursor int // an index of links, if there are any
}

// setDocument replaces the report, and keeps the cursor on its row if that is still there.
func (p *page) setDocument(d *document) {
	hasMoved := p.cursor > 0
	if hasMoved {
		key := p.links[p.cursor].key
		p.cursor = max(0, slices.IndexFunc(d.links, func(l link) bool { return l.key == key }))
	}
	p.document = d
	p.isStale = false
	if hasMoved {
		p.scrollToCursor()
	}
}

// selected returns the row that the cursor is on, or nil if no row can be opened.
func (p *page) selected() *link {
	if len(p.links) == 0 {
		return nil
	}
	return &p.links[p.cursor]
}

// down moves to the next row. It scrolls by a line instead if there is
// none, or if a long text above the table has kept the cursor out of view.
func (p *page) down() {
	hasNext := p.cursor+1 < len(p.links)
	if hasNext && p.selected().start < p.top+p.height {
		p.cursor++
		p.scrollToCursor()
	} else {
		p.scrollTo(p.top + 1)
	}
}

// up moves to the previous row, or scrolls by a line if there is none.
func (p *page) up() {
	if p.cursor > 0 {
		p.cursor--
		p.scrollToCursor()
	} else {
		p.scrollTo(p.top - 1)
	}
}

// scrollToCursor scrolls as little as it takes to show the selected row.
func (p *page) scrollToCursor() {
	row := p.selected()
	if row == nil {
		return
	}
	leastTop := row.end - p.height
	// The pinned headings cover the first lines in view.
	greatestTop := row.start - len(p.headingLines())
	p.scrollTo(max(leastTop, min(p.top, greatestTop)))
}

func (p *page) scrollTo(top int) { p.top = clamp(top, 0, max(0, len(p.lines)-p.height)) }

func (p *page) headingLines() []string { return p.lines[p.headings.start:p.headings.end] }

// linesInView returns what the page shows. The table's headings stay at the top for as long as a row is below them.
func (p *page) linesInView(screen report.Screen) []string {
	row := p.selected()
	var shown []string
	for i := p.top; i < min(p.top+p.height, len(p.lines)); i++ {
		switch {
		case row != nil && i == row.start:
			shown = append(shown, cursorMark+screen.Selected(p.lines[i]))
		case row != nil && row.contains(i):
			shown = append(shown, margin+screen.Selected(p.lines[i]))
		default:
			shown = append(shown, margin+p.lines[i])
		}
	}

	headings := p.headingLines()
	firstUncovered := p.top + len(headings)
	if p.rows.contains(firstUncovered) {
		copy(shown, withMargin(headings))
	}
	return shown
}

func withMargin(lines []string) (indented []string) {
	for _, line := range lines {
		indented = append(indented, margin+line)
	}
	return indented
}
