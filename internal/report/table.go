package report

import (
	"slices"
	"strings"

	"github.com/charmbracelet/x/ansi"
)

// A column is a heading, and how to fill it in. One with no figure is left out.
type column[T any] struct {
	heading string
	cell    func(T) string
	need    need
}

// need says which columns a narrow screen keeps.
type need int

const (
	spare  need = iota // the first to go
	extra              // only while the longest name fits its line
	useful             // only while most names do
	vital
)

// A line is one row of a table.
type line[T any] struct {
	name  string
	item  T
	style Style
	share float64 // the length of its bar, from 0 to 1
}

// table puts names to the left, figures to the right, and bars in the room that is
// left. Nothing is cut: a name too long for its column has a line of its own.
func table[T any](s Screen, heading string, columns []column[T], lines []line[T]) string {
	const gap, leastBar, mostBar, longName = 2, 4, 30, 40
	var (
		filled []filledColumn
		names  = make([]int, len(lines))
	)
	for _, c := range columns {
		f := filledColumn{need: c.need, heading: c.heading, cells: make([]string, len(lines))}
		for i, l := range lines {
			f.cells[i] = c.cell(l.item)
			f.width = max(f.width, width(f.cells[i]))
		}
		if f.width > 0 {
			f.width = max(f.width, width(c.heading)) + gap
			filled = append(filled, f)
		}
	}
	for i, l := range lines {
		names[i] = max(width(l.name), width(heading))
	}
	slices.Sort(names)
	longest := names[len(names)-1]
	filled = keep(keep(filled, spare, s.width-min(longest, longName)), extra, s.width-min(longest, longName))
	filled = keep(filled, useful, s.width-min(names[len(names)*3/4], longName))
	room := s.width - widthOf(filled)
	nameWidth := max(0, min(longest, room))
	barWidth := min(room-nameWidth-1, mostBar)

	var b strings.Builder
	put := func(name string, style Style, cell func(filledColumn) string) {
		if width(name) > nameWidth {
			b.WriteString(s.paragraph(style, name))
			name = ""
		}
		text := append([]byte(name), strings.Repeat(" ", nameWidth-width(name))...)
		for _, f := range filled {
			text = append(append(text, strings.Repeat(" ", f.width-width(cell(f)))...), cell(f)...)
		}
		b.WriteString(s.paint(style, strings.TrimRight(string(text), " ")))
	}
	put(heading, dim, func(f filledColumn) string { return f.heading })
	b.WriteByte('\n')
	for i, l := range lines {
		put(l.name, l.style, func(f filledColumn) string { return f.cells[i] })
		if l.share > 0 && barWidth >= leastBar {
			b.WriteString(" " + s.paint(accent, bar(l.share, barWidth)))
		}
		b.WriteByte('\n')
	}
	return b.String()
}

type filledColumn struct {
	need    need
	heading string
	cells   []string
	width   int
}

func widthOf(columns []filledColumn) (sum int) {
	for _, c := range columns {
		sum += c.width
	}
	return sum
}

// keep drops columns of one need, from the left, until the rest fit in room.
func keep(columns []filledColumn, n need, room int) []filledColumn {
	for widthOf(columns) > room {
		i := slices.IndexFunc(columns, func(c filledColumn) bool { return c.need == n })
		if i < 0 {
			break
		}
		columns = slices.Delete(columns, i, i+1)
	}
	return columns
}

func width(text string) int { return ansi.StringWidth(text) }
