package page

import "slices"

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
	Colour       string // a model's colour, by its name in page.css
}

func (t *table) add(l label, cells ...cell) { t.Rows = append(t.Rows, row{label: l, Cells: cells}) }

// addBars gives the column with the heading a bar in each cell. A full bar stands
// for whole, or for the column's largest value if that is more.
func (t *table) addBars(heading string, whole float64) {
	column := slices.Index(t.Headings[1:], heading)
	for _, r := range t.Rows {
		whole = max(whole, r.Cells[column].Value)
	}
	for _, r := range t.Rows {
		value := r.Cells[column].Value
		if value > 0 {
			r.Cells[column].Bar = 100 * value / whole
		}
	}
}

func (t table) withoutEmptyColumns() table {
	kept := table{Headings: []string{t.Headings[0]}}
	for _, r := range t.Rows {
		kept.add(r.label)
	}
	for column, heading := range t.Headings[1:] {
		hasText := slices.ContainsFunc(t.Rows, func(r row) bool { return r.Cells[column].Text != "" })
		if !hasText {
			continue
		}
		kept.Headings = append(kept.Headings, heading)
		for i, r := range t.Rows {
			kept.Rows[i].Cells = append(kept.Rows[i].Cells, r.Cells[column])
		}
	}
	return kept
}
