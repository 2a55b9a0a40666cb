package page

import "slices"

// A figure is a chart or a table, with its title.
type figure struct {
	Title, Note string
	Wide        bool
	Chart       *chart
	Table       table
	Numbers     table // under "All the numbers"
}

// nonEmpty returns the figures that have something to show.
func nonEmpty(figures ...figure) []figure {
	return slices.DeleteFunc(figures, func(f figure) bool { return f.Chart == nil && len(f.Table.Rows) == 0 })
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

// A mark is a point or a bar. Its numbers are float32, because those print with
// fewer digits and a page has thousands of marks.
type mark struct {
	X         float32 `json:"x"`
	Y         float32 `json:"y"`
	Low       float32 `json:"low,omitempty"` // Low and High are the interval of Y, if it is drawn
	High      float32 `json:"high,omitempty"`
	Colour    string  `json:"colour"`
	Estimated bool    `json:"estimated,omitempty"`
	Label     string  `json:"label,omitempty"` // where not all labels fit, earlier marks keep theirs
}

// A tip appears when the pointer is near.
type tip struct {
	X     float32  `json:"x"`
	Y     float32  `json:"y"`
	Lines []string `json:"lines"`
	// If Colour is set, the tip begins with that colour's name in the legend.
	// A long name in each of a thousand tips would take the page over 1 MB.
	Colour string `json:"colour,omitempty"`
}

// addPoint adds a mark, and a tip at its place.
func (c *chart) addPoint(m mark, t tip) {
	t.X, t.Y = m.X, m.Y
	c.Marks = append(c.Marks, m)
	c.Tips = append(c.Tips, t)
}

func (c *chart) hasEstimates() bool {
	return slices.ContainsFunc(c.Marks, func(m mark) bool { return m.Estimated })
}
