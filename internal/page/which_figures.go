package page

import (
	"fmt"
	"math"
	"slices"
	"strings"

	"pi-metrics/internal/report"
)

// speedAgainstCost draws a point for each model that has both figures. The models
// that the answer names are the first to get a label.
func speedAgainstCost(answered, named models) figure {
	drawn := answered.where(func(m *model) bool { return m.Speed != nil && m.hasComparableCost() })
	if len(drawn) < 2 {
		return figure{}
	}
	unnamed := drawn.without(named)
	drawn = slices.Concat(drawn.without(unnamed), unnamed)

	note := "The cost is a model’s whole cost, prompts included, divided by the tokens that it wrote. A vertical line is the speed’s 95% interval."
	missing := answered.without(drawn)
	if len(missing) > 0 {
		note += " Not drawn, because the speed or a price is missing: " + missing.names() + "."
	}
	return figure{Title: "Speed against cost", Wide: true, Chart: scatterChart(drawn), Numbers: modelTable(drawn), Note: note}
}

func scatterChart(drawn models) *chart {
	// With costs further apart than this, an even scale would press the cheap models against the axis.
	const widestEvenRatio = 20

	c := &chart{
		Kind: "scatter",
		X:    axis{Title: "Cost per million output tokens", Format: "$#"},
		Y:    axis{Title: "Tokens a second", Format: "#"},
	}
	lowest, highest := math.Inf(1), 0.0
	for _, m := range drawn {
		cost := m.costPerMillion()
		lowest, highest = min(lowest, cost.Value), max(highest, cost.Value)
		point := mark{
			X: float32(cost.Value), Y: float32(m.Speed.PerSecond), Low: float32(m.Speed.Low), High: float32(m.Speed.High),
			Colour: m.Colour, Estimated: m.Speed.Estimated, Label: m.Name,
		}
		c.addPoint(point, tip{Lines: []string{
			m.Name, report.RateWithInterval(m.Speed) + " tokens a second", cost.Text + " per million output tokens", plural(m.Responses, "response"),
		}})
	}
	if highest > widestEvenRatio*lowest {
		c.X.Log = true
		c.X.Title += " (log scale)"
	}
	return c
}

func (d *data) modelByModel() figure {
	f := figure{Title: "Model by model", Wide: true, Table: modelTable(d.models), Note: d.modelNotes()}
	if len(d.models) > mostRows {
		f.Title = fmt.Sprintf("The %d most used of %d models", mostRows, len(d.models))
		f.Table, f.Numbers = modelTable(d.models[:mostRows]), f.Table
	}
	f.Table.addBars("TPS", 0)
	f.Table.addBars("TTFT", 0)
	return f
}

func modelTable(listed models) table {
	t := table{Headings: []string{"Model", "Responses", "TPS", "Cost per 1M output", "TTFT", "Failed"}}
	for _, m := range listed {
		t.add(m.label, countCell(m.Responses), speedCell(m.Speed), m.costPerMillion(), ttftCell(m.Row), failuresCell(m.Failures(), m.Responses))
	}
	return t
}

func (d *data) modelNotes() string {
	var notes []string
	if slices.ContainsFunc(d.models, func(m *model) bool { return m.Speed != nil }) {
		notes = append(notes, "TPS is tokens a second, and ± is its 95% interval.")
	}
	if slices.ContainsFunc(d.models, func(m *model) bool { return m.Speed != nil && m.Speed.Estimated }) {
		notes = append(notes, "≈ marks an estimate from the lengths and durations of responses.")
	}
	if len(d.total.TTFT) > 0 {
		notes = append(notes, "TTFT is the median time to the first token.")
	} else {
		notes = append(notes, "The time to the first token is known only for runs that were made with pi-metrics installed.")
	}
	failures := report.FailuresByKind(d.total)
	if len(failures) > 0 {
		notes = append(notes, "Failed responses: "+strings.Join(failures, ", ")+".")
	}
	neverAnswered := d.models.where(func(m *model) bool { return !m.Answered() })
	if len(neverAnswered) > 0 {
		notes = append(notes, "Never answered: "+neverAnswered.names()+".")
	}
	return sentences(notes...)
}
