package page

import (
	"maps"
	"slices"

	"pi-metrics/internal/summary"
)

const (
	fewestPerPoint = 5 // measured responses
	fewestPerLine  = 3 // points
)

// A quantity is what a chart of lines has on its vertical axis.
type quantity struct {
	name string
	unit string // follows a figure in a tip
	axis axis
	// figureOf returns an empty cell if the row has too few responses for a point.
	figureOf func(*summary.Row) (figure cell, estimated bool)
}

var speedQuantity = quantity{
	name: "Speed", unit: "tokens a second", axis: axis{Title: "Tokens a second", Format: "#"},
	figureOf: func(r *summary.Row) (cell, bool) {
		estimated := r.Speed != nil && r.Speed.Estimated
		if !estimated && len(r.Rates) < fewestPerPoint {
			return cell{}, false
		}
		return speedCell(r.Speed), estimated
	},
}

var ttftQuantity = quantity{
	name: "TTFT", unit: "to the first token", axis: axis{Title: "Median time to the first token", Format: "#s"},
	figureOf: func(r *summary.Row) (cell, bool) {
		if len(r.TTFT) < fewestPerPoint {
			return cell{}, false
		}
		return ttftCell(r), false
	},
}

// A timeScale is what a chart of lines has on its horizontal axis.
type timeScale struct {
	name   string
	axis   axis
	rows   []*summary.Row // in order of time, and by model
	slotOf func(*summary.Row) int
	nameOf func(*summary.Row) string
}

func (d *data) speedCharts() []figure {
	dates := timeScale{
		name: d.calendar.step.Name, axis: d.calendar.axis(), rows: d.byDate,
		slotOf: func(r *summary.Row) int { return d.calendar.slotOf(r.First) },
		nameOf: func(r *summary.Row) string { return r.Keys[0] },
	}
	hours := timeScale{
		name: "hour of day", axis: hoursAxis(), rows: d.byHour,
		slotOf: func(r *summary.Row) int { return r.First.Hour() },
		nameOf: func(r *summary.Row) string { return r.Keys[0] + ":00" },
	}
	var figures []figure
	for _, q := range []quantity{speedQuantity, ttftQuantity} {
		byHour := d.lineChart(q, hours)
		byHour.Note = "The hours are in local time, which is now " + zoneOf(d.Now) + "."
		figures = append(figures, d.lineChart(q, dates), byHour)
	}
	return figures
}

// A line is the rows of one model that have a point, in order of time.
type line struct {
	model *model
	rows  []*summary.Row
}

func (d *data) linesOf(q quantity, scale timeScale) []line {
	var lines []line
	for _, m := range d.models.where((*model).hasOwnColour) {
		l := line{model: m}
		for _, r := range scale.rows {
			if r.Model != m.Model {
				continue
			}
			figure, _ := q.figureOf(r)
			if figure.Value > 0 {
				l.rows = append(l.rows, r)
			}
		}
		if len(l.rows) >= fewestPerLine {
			lines = append(lines, l)
		}
	}
	return lines
}

func (d *data) lineChart(q quantity, scale timeScale) figure {
	lines := d.linesOf(q, scale)
	if len(lines) == 0 {
		return figure{}
	}
	c := &chart{Kind: "lines", X: scale.axis, Y: q.axis}
	numbers := table{Headings: []string{capitalized(scale.name)}}
	numbersBySlot := map[int]row{}
	for column, l := range lines {
		c.Legend = append(c.Legend, l.model.label)
		numbers.Headings = append(numbers.Headings, l.model.Name)
		for _, r := range l.rows {
			slot, when := scale.slotOf(r), scale.nameOf(r)
			figure, estimated := q.figureOf(r)
			point := mark{X: float32(slot), Y: float32(figure.Value), Colour: l.model.Colour, Estimated: estimated}
			tipLines := []string{when, sentences(figure.Text, figure.Detail, q.unit), plural(r.Responses, "response")}
			c.addPoint(point, tip{Colour: l.model.Colour, Lines: tipLines})

			if numbersBySlot[slot].Cells == nil {
				numbersBySlot[slot] = row{Name: when, Cells: make([]cell, len(lines))}
			}
			numbersBySlot[slot].Cells[column] = figure
		}
	}
	for _, slot := range slices.Sorted(maps.Keys(numbersBySlot)) {
		numbers.Rows = append(numbers.Rows, numbersBySlot[slot])
	}
	return figure{Title: q.name + " by " + scale.name, Chart: c, Numbers: numbers}
}
