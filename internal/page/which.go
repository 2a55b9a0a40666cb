package page

import (
	"cmp"
	"fmt"
	"slices"
	"strconv"
	"strings"

	"pi-metrics/internal/format"
	"pi-metrics/internal/report"
	"pi-metrics/internal/summary"
)

func (f *facts) whichModel() part {
	p := part{Question: "Which model?"}
	answered := f.models.where((*model).Answered)
	timed := answered.where(func(m *model) bool { return m.Speed != nil })
	priced := answered.where(func(m *model) bool { return m.price().Value > 0 })

	var fastest, cheapest *model
	if len(timed) > 0 {
		fastest = slices.MaxFunc(timed, func(a, b *model) int { return cmp.Compare(a.Speed.PerSecond, b.Speed.PerSecond) })
	}
	if len(priced) > 0 {
		cheapest = slices.MinFunc(priced, func(a, b *model) int { return cmp.Compare(a.price().Value, b.price().Value) })
	}
	p.Answer = verdict(fastest, cheapest, len(answered))

	// The points that the answer names are the first to get a label.
	points := timed.where(func(m *model) bool { return slices.Contains(priced, m) })
	named := func(m *model) bool { return m == fastest || m == cheapest }
	points = slices.Concat(points.where(named), points.where(func(m *model) bool { return !named(m) }))
	if len(points) > 1 {
		note := "A model’s whole cost, prompts included, over the tokens that it wrote."
		if absent := answered.where(func(m *model) bool { return !slices.Contains(points, m) }); len(absent) > 0 {
			note += " With no speed or no price, and so no point: " + absent.names() + "."
		}
		p.add(figure{Title: "Speed against cost", Wide: true, Chart: scatterOf(points), Numbers: modelTable(points), Note: note})
	}

	listed := figure{Title: "Model by model", Wide: true, Table: modelTable(f.models[:min(len(f.models), mostRows)]).withBars(1, 0).withBars(3, 0)}
	if len(f.models) > mostRows {
		listed.Title, listed.Numbers = fmt.Sprintf("The %d most used of %d models", mostRows, len(f.models)), modelTable(f.models)
	}
	listed.Note = f.modelNotes()
	p.add(listed)
	return p
}

func verdict(fastest, cheapest *model, answered int) string {
	var speed, price string
	if fastest != nil {
		speed = report.Rate(fastest.Speed) + " tokens a second"
	}
	if cheapest != nil {
		price = cheapest.price().Text + " per million output tokens"
	}
	switch {
	case answered == 0:
		return "None answered."
	case fastest == nil && cheapest == nil:
		return "There is too little to tell: no model has a speed or a price."
	case answered == 1:
		return fmt.Sprintf("Only %s answered, at %s.", cmp.Or(fastest, cheapest).Name, join(" and ", speed, price))
	case fastest == cheapest:
		return fmt.Sprintf("%s was both the fastest, at %s, and the cheapest, at %s.", fastest.Name, speed, price)
	case cheapest == nil:
		return fmt.Sprintf("%s was the fastest, at %s.", fastest.Name, speed)
	case fastest == nil:
		return fmt.Sprintf("%s was the cheapest, at %s.", cheapest.Name, price)
	}
	return fmt.Sprintf("%s was the fastest, at %s, and %s the cheapest, at %s.", fastest.Name, speed, cheapest.Name, price)
}

func (f *facts) modelNotes() string {
	var estimates, unwatched, failures, silent string
	if slices.ContainsFunc(f.models, func(m *model) bool { return m.Speed != nil && m.Speed.Estimated }) {
		estimates = "≈ is from the lengths and durations of responses that were not watched."
	}
	if unwatched = "TTFT is the median time to the first token."; len(f.total.TTFT) == 0 {
		unwatched = "The time to the first token needs a run that pi-metrics watched."
	}
	if kinds := report.FailuresByKind(f.total); len(kinds) > 0 {
		failures = "Failed: " + strings.Join(kinds, ", ") + "."
	}
	if never := f.models.where(func(m *model) bool { return !m.Answered() }); len(never) > 0 {
		silent = "Never answered: " + never.names() + "."
	}
	return join(" ", estimates, unwatched, failures, silent)
}

func scatterOf(points models) *chart {
	c := &chart{Kind: "scatter", X: axis{Title: "Cost per million output tokens", Format: "$#"}, Y: axis{Title: "Tokens a second", Format: "#"}}
	least, most := points[0].price().Value, 0.0
	for _, m := range points {
		price := m.price()
		least, most = min(least, price.Value), max(most, price.Value)
		c.add(mark{X: float32(price.Value), Y: float32(m.Speed.PerSecond), Colour: m.Colour, Estimated: m.Speed.Estimated, Label: m.Name},
			m.Name, report.Rate(m.Speed)+" tokens a second", price.Text+" per million output tokens", format.Plural(m.Responses, "response", "responses"))
	}
	// Beyond this, an even scale would press all the cheap models against the axis.
	if c.X.Log = most > 20*least; c.X.Log {
		c.X.Title += " (log scale)"
	}
	return c
}

func modelTable(list models) table {
	t := table{Headings: []string{"Model", "Responses", "TPS", "All in, per 1M out", "TTFT", "Failed"}}
	for _, m := range list {
		t.add(m.label, countCell(m.Responses), speedCell(m.Row), m.price(), ttftCell(m.Row),
			cell{Text: format.Failures(m.Failures(), m.Responses), Value: float64(m.Failures())})
	}
	return t
}

// price is the whole cost per million output tokens.
func (m *model) price() cell {
	switch {
	case m.Unpriced():
		return cell{Text: report.Cost(m.Row, 0)}
	case m.Output == 0:
		return cell{}
	}
	const inCents = 10 // a total that has its parts written so
	dollars := m.Cost / float64(m.Output) * 1e6
	return cell{Text: format.Money(dollars, inCents), Value: dollars}
}

func speedCell(r *summary.Row) cell {
	if r.Speed == nil {
		return cell{}
	}
	return cell{Text: report.Rate(r.Speed), Value: r.Speed.PerSecond}
}

func ttftCell(r *summary.Row) cell {
	median := r.TTFT.Quantile(0.5)
	if median == nil {
		return cell{}
	}
	return cell{Text: format.Seconds(median), Value: *median}
}

func countCell(n int64) cell { return cell{Text: strconv.FormatInt(n, 10), Value: float64(n)} }

// join leaves out empty texts.
func join(separator string, texts ...string) string {
	return strings.Join(slices.DeleteFunc(texts, func(text string) bool { return text == "" }), separator)
}
