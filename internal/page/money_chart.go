package page

import (
	"slices"

	"pi-metrics/internal/summary"
)

// A dateCost is what one day, week or month cost.
type dateCost struct {
	date    string
	slot    int
	total   summary.Row
	byModel []*summary.Row
}

// costsByDate returns the dates that cost anything, in order.
func (d *data) costsByDate() []*dateCost {
	var dates []*dateCost
	for _, r := range d.byDate {
		isNewDate := len(dates) == 0 || dates[len(dates)-1].date != r.Keys[0]
		if isNewDate {
			dates = append(dates, &dateCost{date: r.Keys[0], slot: d.calendar.slotOf(r.First)})
		}
		date := dates[len(dates)-1]
		date.total.Add(&r.Sums)
		date.byModel = append(date.byModel, r)
	}
	return slices.DeleteFunc(dates, func(date *dateCost) bool { return date.total.Cost == 0 })
}

func (d *data) undatedCost() float64 {
	cost := d.total.Cost
	for _, r := range d.byDate {
		cost -= r.Cost
	}
	return cost
}

// stacks returns the date's sum for each of the given models, and then one for all others.
func (c *dateCost) stacks(stacked models) []summary.Row {
	sums := make([]summary.Row, len(stacked)+1)
	for _, r := range c.byModel {
		i := slices.IndexFunc(stacked, func(m *model) bool { return m.Model == r.Model })
		if i < 0 {
			i = len(stacked)
		}
		sums[i].Add(&r.Sums)
	}
	return sums
}

// costOverTime draws a column for each date, in the colours of its models.
func (d *data) costOverTime() figure {
	dates := d.costsByDate()
	if len(dates) < 2 {
		return figure{}
	}
	stacked := d.models.where(func(m *model) bool { return m.hasOwnColour() && m.Cost > 0 })
	var series []label
	for _, m := range stacked {
		series = append(series, m.label)
	}
	series = append(series, others)

	c := &chart{Kind: "columns", X: d.calendar.axis(), Y: axis{Format: "$#"}}
	numbers := table{Headings: []string{capitalized(d.calendar.step.Name), "Total"}}
	for _, date := range dates {
		total := d.costCell(&date.total)
		cells := []cell{total}
		columnTip := tip{X: float32(date.slot), Y: float32(total.Value), Lines: []string{date.date + ": " + total.Text}}
		for i, stack := range date.stacks(stacked) {
			cost := d.costCell(&stack)
			cells = append(cells, cost)
			if cost.Value > 0 {
				c.Marks = append(c.Marks, mark{X: float32(date.slot), Y: float32(cost.Value), Colour: series[i].Colour})
				columnTip.Lines = append(columnTip.Lines, series[i].Name+": "+cost.Text)
			}
		}
		c.Tips = append(c.Tips, columnTip)
		numbers.add(label{Name: date.date}, cells...)
	}
	for _, s := range series {
		numbers.Headings = append(numbers.Headings, s.Name)
		isDrawn := slices.ContainsFunc(c.Marks, func(m mark) bool { return m.Colour == s.Colour })
		if isDrawn {
			c.Legend = append(c.Legend, s)
		}
	}

	f := figure{Title: "Cost by " + d.calendar.step.Name, Wide: true, Chart: c, Numbers: numbers}
	undated := d.undatedCost()
	if d.total.Notable(undated) {
		f.Note = d.dollarsCell(undated).Text + " has no date, and is not drawn."
	}
	return f
}
