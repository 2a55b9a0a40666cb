package page

import (
	"cmp"
	"slices"
)

// A part answers one question.
type part struct {
	Question, Answer string
	Figures          []figure
}

// add leaves out a figure that has nothing to show.
func (p *part) add(figures ...figure) {
	for _, f := range figures {
		if f.Chart != nil || len(f.Table.Rows) > 0 {
			p.Figures = append(p.Figures, f)
		}
	}
}

// A figure is a chart or a table.
type figure struct {
	Title, Note string
	Wide        bool
	Chart       *chart
	Table       table
	Numbers     table // folded away until asked for
}

type table struct {
	Headings []string // the first is over the rows' labels
	Rows     []row
}

type row struct {
	label
	Cells []cell
}

// A label names a row, or a series of a chart.
type label struct {
	Name, Detail string
	Colour       string // a model's, as page.css calls it
}

type cell struct {
	Text  string
	Value float64 // unrounded
	Bar   float64 // its length in percent, if it has one
}

func (t *table) add(l label, cells ...cell) { t.Rows = append(t.Rows, row{l, cells}) }

// withBars gives a column bars, on which whole is the full length. With 0, its largest value is.
func (t table) withBars(column int, whole float64) table {
	for _, r := range t.Rows {
		whole = max(whole, r.Cells[column].Value)
	}
	for _, r := range t.Rows {
		if c := &r.Cells[column]; c.Value > 0 {
			c.Bar = 100 * c.Value / whole
		}
	}
	return t
}

// trimmed returns t without its empty columns.
func (t table) trimmed() table {
	kept := table{Headings: []string{t.Headings[0]}}
	for _, r := range t.Rows {
		kept.add(r.label)
	}
	for column, heading := range t.Headings[1:] {
		if slices.ContainsFunc(t.Rows, func(r row) bool { return r.Cells[column].Text != "" }) {
			kept.Headings = append(kept.Headings, heading)
			for i, r := range t.Rows {
				kept.Rows[i].Cells = append(kept.Rows[i].Cells, r.Cells[column])
			}
		}
	}
	return kept
}

// A chart is what draw.js takes, and describes as Chart.
type chart struct {
	Kind   string  `json:"kind"`
	X      axis    `json:"x"`
	Y      axis    `json:"y"`
	Marks  []mark  `json:"marks"`
	Tips   []tip   `json:"tips"`
	Legend []label `json:"-"`
}

type axis struct {
	Title  string `json:"title,omitempty"`
	Format string `json:"format,omitempty"` // of a tick, with # for its number
	Log    bool   `json:"log,omitempty"`
	// An axis of dates or hours is a row of slots, counted from 0.
	Slots int    `json:"slots,omitempty"`
	Ticks []tick `json:"ticks,omitempty"`
}

type tick struct {
	Slot int    `json:"slot"`
	Text string `json:"text"`
}

// A mark is a point or a bar. Its place needs few digits, and a page has thousands.
type mark struct {
	X         float32 `json:"x"`
	Y         float32 `json:"y"`
	Colour    string  `json:"colour"`
	Estimated bool    `json:"estimated,omitempty"`
	Label     string  `json:"label,omitempty"` // where not all fit, earlier marks keep theirs
}

// A tip appears when the pointer is near.
type tip struct {
	X     float32  `json:"x"`
	Y     float32  `json:"y"`
	Lines []string `json:"lines"`
}

func (c *chart) add(m mark, tipLines ...string) {
	c.Marks = append(c.Marks, m)
	c.Tips = append(c.Tips, tip{m.X, m.Y, slices.DeleteFunc(tipLines, func(line string) bool { return line == "" })})
}

func (c *chart) hasEstimates() bool {
	return slices.ContainsFunc(c.Marks, func(m mark) bool { return m.Estimated })
}

func largestFirst(a, b row) int { return cmp.Compare(b.Cells[0].Value, a.Cells[0].Value) }
