package page

import (
	"cmp"
	"fmt"
	"slices"
	"strings"
	"time"

	"pi-metrics/internal/format"
	"pi-metrics/internal/report"
	"pi-metrics/internal/sessions"
	"pi-metrics/internal/summary"
)

func (f *facts) whereMoney() part {
	p := part{Question: "Where did the money go?"}
	if f.total.Cost == 0 {
		return p
	}
	kinds, projects := f.kinds(), roster[string]{}
	p.add(f.costOverTime(), kinds, f.shares(), f.dearestProjects(projects), f.dearestSessions(projects))

	var whose, kind, misses string
	if priced := f.models.where(func(m *model) bool { return m.Cost > 0 }); len(priced) > 0 {
		dearest := slices.MaxFunc(priced, func(a, b *model) int { return cmp.Compare(a.Cost, b.Cost) })
		whose = format.Percent(dearest.Cost, f.total.Cost) + " went to " + dearest.Name + "."
	}
	if rows := kinds.Table.Rows; len(rows) > 0 {
		kind = fmt.Sprintf("By kind, the largest part was %s, at %s.", strings.ToLower(rows[0].Name), rows[0].Cells[1].Text)
	}
	if cost := f.total.AllMisses().Cost; cost > 0 {
		misses = "Cache misses cost " + f.money(cost).Text + "."
	}
	p.Answer = cmp.Or(join(" ", whose, kind, misses), "It went to tools and summaries, which name no model.")
	return p
}

func (f *facts) money(dollars float64) cell {
	if dollars == 0 {
		return cell{}
	}
	return cell{Text: format.Money(dollars, f.total.Cost), Value: dollars}
}

// addCost adds a row with its share of the whole, unless it is what rounding left over.
func (f *facts) addCost(t *table, l label, dollars float64) {
	if f.total.Notable(dollars) {
		t.add(l, f.money(dollars), shareCell(dollars, f.total.Cost))
	}
}

func shareCell(part, whole float64) cell {
	return cell{Text: format.Percent(part, whole), Value: part / whole}
}

func costTable(of string) table { return table{Headings: []string{of, "Cost", "Share"}} }

func (f *facts) costOverTime() figure {
	stacked := f.models.coloured().where(func(m *model) bool { return m.Cost > 0 })
	series := append(stacked.labels(), others)
	c := &chart{Kind: "columns", X: f.calendar.axis(), Y: axis{Format: "$#"}, Legend: stacked.labels()}
	numbers := table{Headings: []string{capitalized(f.calendar.by.Name), "Total"}}
	for _, s := range series {
		numbers.Headings = append(numbers.Headings, s.Name)
	}

	var dated float64
	for date, rows := range byFirstKey(f.byDate) {
		var sum float64
		costs := make([]float64, len(series))
		for _, r := range rows {
			i := stacked.index(r.Model)
			if i < 0 {
				i = len(stacked)
			}
			costs[i], sum = costs[i]+r.Cost, sum+r.Cost
		}
		if dated += sum; sum == 0 {
			continue
		}
		cells := []cell{f.money(sum)}
		hover := tip{X: float32(f.calendar.slotOf(rows[0].First)), Y: float32(sum), Lines: []string{date + ": " + cells[0].Text}}
		for i, cost := range costs {
			if cells = append(cells, f.money(cost)); cost > 0 {
				c.Marks = append(c.Marks, mark{X: hover.X, Y: float32(cost), Colour: series[i].Colour})
				hover.Lines = append(hover.Lines, series[i].Name+": "+f.money(cost).Text)
			}
		}
		c.Tips = append(c.Tips, hover)
		numbers.add(label{Name: date}, cells...)
	}
	if slices.ContainsFunc(c.Marks, func(m mark) bool { return m.Colour == others.Colour }) {
		c.Legend = append(c.Legend, others)
	}

	var unpriced, undated string
	if list := f.models.where((*model).Unpriced); len(list) > 0 {
		unpriced = "Pi has no price for " + list.names() + "."
	}
	if rest := f.total.Cost - dated; f.total.Notable(rest) {
		undated = f.money(rest).Text + " has no date."
	}
	if len(numbers.Rows) < 2 {
		return figure{Title: "Cost by model", Wide: true, Table: f.costByModel(stacked), Note: unpriced}
	}
	return figure{Title: "Cost by " + f.calendar.by.Name, Wide: true, Chart: c, Numbers: numbers, Note: join(" ", unpriced, undated)}
}

func (f *facts) costByModel(list models) table {
	t, rest := costTable("Model"), f.total.Cost
	for _, m := range list {
		f.addCost(&t, m.label, m.Cost)
		rest -= m.Cost
	}
	if f.addCost(&t, others, rest); len(t.Rows) < 2 {
		return table{}
	}
	return t.withBars(0, f.total.Cost)
}

func (f *facts) kinds() figure {
	t, parts := costTable("Kind"), f.total.Parts
	if parts.Sum() == 0 {
		return figure{}
	}
	f.addCost(&t, label{Name: "Input"}, parts.Input)
	f.addCost(&t, label{Name: "Cache writes"}, parts.CacheWrite)
	f.addCost(&t, label{Name: "Cache reads"}, parts.CacheRead)
	f.addCost(&t, label{Name: "Output"}, parts.Output)
	slices.SortStableFunc(t.Rows, largestFirst)
	f.addCost(&t, label{Name: "Not itemized"}, f.total.Cost-parts.Sum())
	return figure{Title: "By kind", Table: t.withBars(0, f.total.Cost)}
}

func (f *facts) shares() figure {
	t := costTable("Spent on")
	for i, m := range f.total.Misses {
		f.addCost(&t, label{Name: "Cache misses", Detail: fmt.Sprint(m.Count, " ", report.CauseWords[sessions.MissCauses[i]])}, m.Cost)
	}
	f.addCost(&t, label{Name: "Subagents"}, f.total.SubagentCost)
	f.addCost(&t, label{Name: "Summaries"}, f.total.SummaryCost)
	return figure{Title: "Of that", Table: t.withBars(0, f.total.Cost), Note: "These are shares of the same cost, and may overlap."}
}

func (f *facts) dearestProjects(projects roster[string]) figure {
	return f.dearest("project", f.projects, func(r *summary.Row) label {
		return label{Name: projects.name(r.Key(), projectName(r.Key())), Detail: format.Plural(r.Runs, "run", "runs")}
	})
}

func (f *facts) dearestSessions(projects roster[string]) figure {
	return f.dearest("session", f.sessions, func(r *summary.Row) label {
		s := r.Session
		l := label{Name: projects.name(s.Project, projectName(s.Project)), Detail: fmt.Sprintf("%.8s", lastName(s.ID))}
		if !s.Began.IsZero() {
			l.Detail = s.Began.Local().Format(time.DateOnly+" 15:04") + " · " + l.Detail
		}
		return l
	})
}

// dearest has nothing to show where there is only one to choose from.
func (f *facts) dearest(what string, top *summary.Summary, name func(*summary.Row) label) figure {
	if len(top.Rows) < 2 {
		return figure{}
	}
	t := costTable(capitalized(what))
	for _, r := range top.Rows {
		f.addCost(&t, name(r), r.Cost)
	}
	return figure{Title: fmt.Sprintf("The dearest of %d %ss", len(top.Rows)+top.More, what), Table: t.withBars(0, 0)}
}
