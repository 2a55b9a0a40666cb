package page

import (
	"cmp"
	"fmt"
	"slices"

	"pi-metrics/internal/report"
	"pi-metrics/internal/sessions"
	"pi-metrics/internal/summary"
)

func newCostTable(firstHeading string) table {
	return table{Headings: []string{firstHeading, "Cost", "Share"}}
}

// addCost adds a row with its share of the total, unless the cost is only a rounding error.
func (d *data) addCost(t *table, l label, cost cell) {
	if d.total.Notable(cost.Value) {
		t.add(l, cost, shareCell(cost.Value, d.total.Cost))
	}
}

func (d *data) costByModel() figure {
	paid := d.modelsByCost()
	t := newCostTable("Model")
	rest := d.total.Cost
	for _, m := range paid[:min(len(paid), mostRows)] {
		d.addCost(&t, m.label, d.costCell(m.Row))
		rest -= m.Cost
	}
	d.addCost(&t, others, d.dollarsCell(rest))
	t.addBars("Cost", d.total.Cost)

	f := figure{Title: "By model", Table: t}
	if len(paid) > mostRows {
		f.Numbers = newCostTable("Model")
		for _, m := range paid {
			d.addCost(&f.Numbers, m.label, d.costCell(m.Row))
		}
	}
	unpriced := d.models.where(func(m *model) bool { return m.UnpricedTokens > 0 })
	if len(unpriced) > 0 {
		f.Note = "Some or all tokens of " + unpriced.names() + " had no price. A cost that lacks such tokens is marked with ≥."
	}
	return f
}

// A kindOfCost is what one kind of token cost.
type kindOfCost struct {
	name    string
	dollars float64
}

// kindsOfCost returns the most expensive kind first, or nothing if no cost was itemized.
func (d *data) kindsOfCost() []kindOfCost {
	parts := d.total.Parts
	if parts.Sum() == 0 {
		return nil
	}
	kinds := []kindOfCost{{"Input", parts.Input}, {"Cache writes", parts.CacheWrite}, {"Cache reads", parts.CacheRead}, {"Output", parts.Output}}
	slices.SortStableFunc(kinds, func(a, b kindOfCost) int { return cmp.Compare(b.dollars, a.dollars) })
	return kinds
}

func (d *data) costByKind() figure {
	kinds := d.kindsOfCost()
	if len(kinds) == 0 {
		return figure{}
	}
	t := newCostTable("Kind")
	for _, kind := range kinds {
		d.addCost(&t, label{Name: kind.name}, d.dollarsCell(kind.dollars))
	}
	d.addCost(&t, label{Name: "Not itemized"}, d.dollarsCell(d.total.Cost-d.total.Parts.Sum()))
	t.addBars("Cost", d.total.Cost)
	return figure{Title: "By kind of token", Table: t}
}

func (d *data) includedCosts() figure {
	t := newCostTable("Spent on")
	for i, misses := range d.total.Misses {
		cause := report.CauseWords[sessions.MissCauses[i]]
		d.addCost(&t, label{Name: "Cache misses", Detail: countCell(misses.Count).Text + " " + cause}, d.dollarsCell(misses.Cost))
	}
	d.addCost(&t, label{Name: "Subagents"}, d.dollarsCell(d.total.SubagentCost))
	d.addCost(&t, label{Name: "Summaries"}, d.dollarsCell(d.total.SummaryCost))
	t.addBars("Cost", d.total.Cost)
	return figure{Title: "Included in the cost", Table: t, Note: "These may overlap: a subagent can miss the cache too."}
}

func (d *data) costByProject() figure {
	return d.mostExpensive("project", d.projects, func(r *summary.Row) label {
		return label{Name: d.projectName(r.Key()), Detail: plural(r.Runs, "run")}
	})
}

func (d *data) costBySession() figure {
	return d.mostExpensive("session", d.sessions, func(r *summary.Row) label {
		// An id is whatever the session file says, so it could be a path.
		l := label{Name: d.projectName(r.Session.Project), Detail: pathName(r.ShortID)}
		if !r.Session.Began.IsZero() {
			l.Detail = d.timeWithZone(r.Session.Began) + " · " + l.Detail
		}
		return l
	})
}

// mostExpensive has nothing to show if there is only one to rank.
func (d *data) mostExpensive(noun string, ranking *summary.Summary, labelOf func(*summary.Row) label) figure {
	if len(ranking.Rows) < 2 {
		return figure{}
	}
	t := newCostTable(capitalized(noun))
	for _, r := range ranking.Rows {
		d.addCost(&t, labelOf(r), d.costCell(r))
	}
	t.addBars("Cost", 0)
	title := fmt.Sprintf("The most expensive of %s", plural(len(ranking.Rows)+ranking.More, noun))
	return figure{Title: title, Table: t}
}
