package page

import (
	"cmp"
	"fmt"

	"pi-metrics/internal/format"
	"pi-metrics/internal/summary"
)

// A total is one of the large figures at the top.
type total struct {
	Name, Detail string
	Figure       cell
	Before       *cell // nil if it is not compared with the previous period
	Change       string
}

func (d *data) totals() []total {
	sum := d.total
	cost := d.totalOf("Cost", d.totalCostCell, d.canCompareCost())
	cost.Detail = "in US dollars"
	if sum.UnpricedTokens > 0 {
		cost.Detail = format.Tokens(sum.UnpricedTokens) + " tokens had no price"
	}

	tokens := d.totalOf("Tokens", tokensCell, d.canCompare())
	tokens.Detail = fmt.Sprintf("%s prompt, %s output", format.Tokens(sum.Prompt()), format.Tokens(sum.Output))

	runs := d.totalOf("Runs", func(r *summary.Row) cell { return countCell(r.Runs) }, d.canCompare())
	runs.Detail = plural(sum.Responses, "response")

	workingTime := d.totalOf("Time", workingTimeCell, d.canCompare())
	workingTime.Detail = "that Pi was working"
	return []total{cost, tokens, runs, workingTime}
}

func (d *data) totalOf(name string, figureOf func(*summary.Row) cell, compare bool) total {
	t := total{Name: name, Figure: figureOf(d.total)}
	if compare {
		before := figureOf(d.previous.total)
		t.Before, t.Change = &before, change(before.Value, t.Figure.Value)
	}
	return t
}

func (d *data) totalCostCell(r *summary.Row) cell {
	c := d.costCell(r)
	c.Text = cmp.Or(c.Text, "$0")
	return c
}

func tokensCell(r *summary.Row) cell {
	tokens := r.Prompt() + r.Output
	return cell{Text: format.Tokens(tokens), Value: float64(tokens)}
}

func workingTimeCell(r *summary.Row) cell {
	c := timeCell(r.Active())
	c.Text = cmp.Or(c.Text, "0s")
	return c
}

func (d *data) canCompare() bool { return d.previous != nil && d.previous.total != nil }

func (d *data) canCompareCost() bool {
	return d.canCompare() && !lacksPrices(d.total) && !lacksPrices(d.previous.total)
}

// change is empty if there was nothing before, because no percentage describes that.
func change(before, now float64) string {
	if before == 0 {
		return ""
	}
	ratio := now / before
	const roundingError = 1e-9
	switch {
	case ratio >= 3: // "▲ 400%" is easily misread as four times
		return "▲ " + withSeparators(fmt.Sprintf("%.1f×", ratio))
	case ratio >= 1.5:
		return fmt.Sprintf("▲ %.0f%%", 100*(ratio-1))
	case ratio > 1+roundingError:
		return "▲ " + format.Percent(now-before, before)
	case ratio < 1-roundingError:
		return "▼ " + format.Percent(before-now, before)
	}
	return "no change"
}

// totalsAnswer is the page's first sentence, such as "12 runs took 5m03s and cost $1.20."
func (d *data) totalsAnswer() string {
	sum := d.total
	text := "Pi"
	if sum.Runs > 0 {
		text = plural(sum.Runs, "run")
	}
	if sum.Active() > 0 {
		text += " took " + format.Length(sum.Active()) + " and"
	}
	if sum.Cost == 0 {
		return text + " used " + tokensCell(sum).Text + " tokens, at no known cost."
	}
	text += " cost " + d.costInWords(sum)
	if d.canCompareCost() && d.previous.total.Cost > 0 {
		text += ", compared with " + d.costInWords(d.previous.total) + " in the period before"
	}
	return text + "."
}

// totalsNote says what the totals are compared with, or why they are not.
func (d *data) totalsNote() string {
	if d.previous == nil {
		return ""
	}
	period := describePeriod(d.previous.query)
	if !d.canCompare() {
		return "Nothing is compared, because the history does not cover the period before, " + period + "."
	}
	note := "The period before is " + period + "."
	switch {
	case lacksPrices(d.total):
		return sentences(note, noCostTrend(d.total, "this period"))
	case lacksPrices(d.previous.total):
		return sentences(note, noCostTrend(d.previous.total, "the period before"))
	}
	return note
}

func noCostTrend(r *summary.Row, period string) string {
	share := format.Percent(float64(r.UnpricedTokens), tokensCell(r).Value)
	return fmt.Sprintf("The costs are not compared, because %s of the tokens in %s had no price.", share, period)
}
