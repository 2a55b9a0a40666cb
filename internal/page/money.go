package page

import (
	"cmp"
	"fmt"
	"slices"
	"strings"

	"pi-metrics/internal/format"
	"pi-metrics/internal/summary"
)

func (d *data) whereMoney() section {
	s := section{Question: "Where did the money go?"}
	if d.total.Cost == 0 {
		return s
	}
	s.Answer = sentences(d.modelCostAnswer(), d.singleDateAnswer(), d.kindAnswer(), d.largePromptsAnswer(), d.cacheMissAnswer())
	s.Figures = nonEmpty(d.costOverTime(), d.costByModel(), d.costByContext(), d.costByKind(), d.includedCosts(), d.costByProject(), d.costBySession())
	return s
}

// modelsByCost returns the models that cost anything, the most expensive first.
func (d *data) modelsByCost() models {
	paid := d.models.where(func(m *model) bool { return m.Cost > 0 })
	slices.SortStableFunc(paid, func(a, b *model) int { return cmp.Compare(b.Cost, a.Cost) })
	return paid
}

func (d *data) modelCostAnswer() string {
	paid := d.modelsByCost()
	if len(paid) == 0 {
		return "It went to tools and summaries that name no model."
	}
	top := paid[0]
	return fmt.Sprintf("The most went to %s: %s, which is %s of the cost.", top.Name, d.costInWords(top.Row), format.Percent(top.Cost, d.total.Cost))
}

// singleDateAnswer names the day, week or month if only one cost anything, because there is then no chart.
func (d *data) singleDateAnswer() string {
	dates := d.costsByDate()
	if len(dates) != 1 || d.total.Notable(d.undatedCost()) {
		return ""
	}
	if d.calendar.step == summary.Day {
		return "All of it was spent on " + dates[0].date + "."
	}
	return "All of it was spent in " + dates[0].date + "."
}

func (d *data) kindAnswer() string {
	kinds := d.kindsOfCost()
	if len(kinds) == 0 {
		return ""
	}
	largest := kinds[0]
	return fmt.Sprintf("The kind of token that cost the most was %s, at %s.", strings.ToLower(largest.name), format.Percent(largest.dollars, d.total.Cost))
}

func (d *data) cacheMissAnswer() string {
	cost := d.total.AllMisses().Cost
	if cost == 0 {
		return ""
	}
	return "Cache misses cost " + d.dollarsCell(cost).Text + "."
}
