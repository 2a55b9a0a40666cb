package report

import (
	"slices"
	"strings"

	"github.com/charmbracelet/x/ansi"
)

// A column is a heading, and how to fill it in. One whose cells are all empty is left out.
type column[T any] struct {
	heading  string
	cell     func(T) string
	priority priority
}

// A priority says which columns a narrow screen keeps.
type priority int

const (
	hidden   priority = iota // It is not shown.
	lowest                   // It is the first to go.
	low                      // It stays only while the longest name fits on its line.
	high                     // It stays only while most names do.
	required                 // It always stays.
)

// flexibleGap stands in a name between two keys, where it grows until the second key ends at the column's right edge.
const flexibleGap = "\t"

// narrowest returns a name with its flexibleGap as narrow as it can be.
func narrowest(name string) string { return strings.Replace(name, flexibleGap, "  ", 1) }

// A line is one row of a table.
type line[T any] struct {
	name  string
	item  T
	style Style
	share float64 // the length of its bar, from 0 to 1
}

// A filledColumn is a column with the text of its cells.
type filledColumn struct {
	priority priority
	heading  string
	cells    []string
	width    int // with the gap before it
}

// A layout is the columns that fit on a screen, and the room that is left for names and bars.
type layout struct {
	columns             []filledColumn
	nameWidth, barWidth int
}

// table lays out a table as one text.
func table[T any](s Screen, heading string, columns []column[T], lines []line[T]) string {
	headings, rows := tableParts(s, heading, columns, lines)
	return headings + strings.Join(rows, "")
}

// tableParts puts names to the left, figures to the right, and bars in the room that is
// left. Nothing is cut: a name that is too long for its column has a line of its own.
func tableParts[T any](s Screen, heading string, columns []column[T], lines []line[T]) (headings string, rows []string) {
	nameWidths := make([]int, len(lines))
	for i, l := range lines {
		nameWidths[i] = max(width(narrowest(l.name)), width(heading))
	}
	l := layOut(fill(columns, lines), nameWidths, s.width)

	headings = l.row(s, heading, dim, func(c filledColumn) string { return c.heading }) + "\n"
	for i, line := range lines {
		text := l.row(s, line.name, line.style, func(c filledColumn) string { return c.cells[i] })
		if line.share > 0 && l.barWidth > 0 {
			text += " " + s.paint(accent, bar(line.share, l.barWidth))
		}
		rows = append(rows, text+"\n")
	}
	return headings, rows
}

func fill[T any](columns []column[T], lines []line[T]) []filledColumn {
	const gap = 2
	var filled []filledColumn
	for _, c := range columns {
		f := filledColumn{priority: c.priority, heading: c.heading, cells: make([]string, len(lines))}
		for i, l := range lines {
			f.cells[i] = c.cell(l.item)
			f.width = max(f.width, width(f.cells[i]))
		}
		if f.width > 0 {
			f.width = max(f.width, width(c.heading)) + gap
			filled = append(filled, f)
		}
	}
	return filled
}

func layOut(columns []filledColumn, nameWidths []int, screenWidth int) layout {
	const (
		longName    = 40 // A name gets no more room than this at the cost of a column.
		shortestBar = 4
		longestBar  = 30
	)
	slices.Sort(nameWidths)
	longest := nameWidths[len(nameWidths)-1]
	usual := nameWidths[len(nameWidths)*3/4]
	columns = dropToFit(columns, lowest, screenWidth-min(longest, longName))
	columns = dropToFit(columns, low, screenWidth-min(longest, longName))
	columns = dropToFit(columns, high, screenWidth-min(usual, longName))
	// On a very narrow screen, only the rightmost of the required columns can stay.
	columns = dropToFit(columns, required, screenWidth)

	room := screenWidth - widthOf(columns)
	l := layout{columns: columns, nameWidth: max(0, min(longest, room))}
	barRoom := room - l.nameWidth - 1
	if barRoom >= shortestBar {
		l.barWidth = min(barRoom, longestBar)
	}
	return l
}

// dropToFit drops columns of one priority, from the left, until the rest fit in room or only one is left.
func dropToFit(columns []filledColumn, n priority, room int) []filledColumn {
	for widthOf(columns) > room && len(columns) > 1 {
		i := slices.IndexFunc(columns, func(c filledColumn) bool { return c.priority == n })
		if i < 0 {
			break
		}
		columns = slices.Delete(columns, i, i+1)
	}
	return columns
}

// row returns a name and its cells, without the last newline.
func (l layout) row(s Screen, name string, style Style, cell func(filledColumn) string) string {
	var ownLine string
	if width(narrowest(name)) > l.nameWidth {
		ownLine = s.paragraph(style, narrowest(name))
		name = ""
	}
	left, right, _ := strings.Cut(name, flexibleGap)
	var b strings.Builder
	b.WriteString(left + strings.Repeat(" ", l.nameWidth-width(left)-width(right)) + right)
	for _, c := range l.columns {
		b.WriteString(strings.Repeat(" ", c.width-width(cell(c))) + cell(c))
	}
	return ownLine + s.paint(style, strings.TrimRight(b.String(), " "))
}

func widthOf(columns []filledColumn) (sum int) {
	for _, c := range columns {
		sum += c.width
	}
	return sum
}

func width(text string) int { return ansi.StringWidth(text) }

// bar draws a share of width cells, to an eighth of a cell.
func bar(share float64, width int) string {
	eighths := max(1, int(share*float64(width)*8+0.5))
	return strings.Repeat("█", eighths/8) + []string{"", "▏", "▎", "▍", "▌", "▋", "▊", "▉"}[eighths%8]
}
