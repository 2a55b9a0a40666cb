// Package page makes the report that is one HTML file. Every figure and sentence
// is worked out here, from the same summaries as the table; the page's script only
// draws. The page is made to be sent, so no path and no session's name gets onto it.
package page

import (
	"slices"
	"time"

	"pi-metrics/internal/format"
	"pi-metrics/internal/report"
	"pi-metrics/internal/summary"
)

// A Page is ready to be written.
type Page struct {
	Scope  []string // the period, and the filters
	Made   string
	Answer string
	Advice string // in place of all that follows, if there is no usage
	Totals []total
	Before string // the period that the totals are set beside
	Parts  []part

	// Notes say how the query's names were taken. They may hold paths, and are not written.
	Notes []string
}

// mostRows is the length of a list of the dearest or the slowest.
const mostRows = 8

// facts are all that a page is made from.
type facts struct {
	total                     *summary.Row
	projects, sessions, tools *summary.Summary // the first mostRows of each
	models                    models
	calendar                  calendar
	byDate, byHour            []*summary.Row // and by model
}

// Of makes the page for q's period and filters, whatever its grouping and order.
func Of(v summary.History, q summary.Query, now time.Time) (*Page, error) {
	q.Sort = nil
	f, err := gather(v, q)
	if err != nil {
		return nil, err
	}
	p := &Page{Scope: scopeOf(q, f.total), Made: now.Format("2006-01-02 15:04 MST"), Notes: f.projects.Notes}
	if len(f.projects.Rows) == 0 {
		p.Answer, p.Advice = adviceFor(q)
		return p, nil
	}

	var before *summary.Row
	if !q.Since.IsZero() {
		earlier, err := summary.Of(v, periodBefore(q, now))
		if err != nil {
			return nil, err
		}
		before, p.Before = earlier.Total, report.Period(earlier.Query)
	}
	p.Answer, p.Totals = totalsOf(f.total, before)
	p.Parts = slices.DeleteFunc([]part{f.whichModel(), f.whereMoney(), f.slower(), f.whereTime()}, func(p part) bool { return len(p.Figures) == 0 })
	return p, nil
}

// gather takes two passes, since the first tells whether the second goes by days, weeks or months.
func gather(v summary.History, q summary.Query) (*facts, error) {
	type by = []*summary.Dimension
	q.By, q.Top = by{summary.Project}, mostRows
	tops, err := summary.OfEach(v, q, by{summary.Session}, by{summary.Tool})
	if err != nil {
		return nil, err
	}
	total := tops[0].Total
	calendar := calendarOf(total.First, total.Last)

	q.By, q.Top = by{summary.Model}, 0
	all, err := summary.OfEach(v, q, by{calendar.by, summary.Model}, by{summary.Hour, summary.Model})
	if err != nil {
		return nil, err
	}
	undated := func(r *summary.Row) bool { return r.First.IsZero() }
	return &facts{
		total: total, projects: tops[0], sessions: tops[1], tools: tops[2], models: modelsOf(all[0]),
		calendar: calendar, byDate: slices.DeleteFunc(all[1].Rows, undated), byHour: slices.DeleteFunc(all[2].Rows, undated),
	}, nil
}

func scopeOf(q summary.Query, total *summary.Row) []string {
	period := report.Period(q)
	if q.Since.IsZero() && q.Until.IsZero() && !total.First.IsZero() {
		period = report.Period(summary.Query{Since: midnight(total.First, 0), Until: midnight(total.Last, 1)})
	}
	scope := []string{period}
	for _, name := range q.Providers {
		scope = append(scope, "provider “"+lastName(name)+"”")
	}
	for _, name := range q.Models {
		scope = append(scope, "model “"+lastName(name)+"”")
	}
	for _, name := range q.Projects {
		scope = append(scope, "project “"+projectName(name)+"”")
	}
	if len(q.Sessions) > 0 { // they may have been given by name
		scope = append(scope, format.Plural(len(q.Sessions), "chosen session", "chosen sessions"))
	}
	return scope
}

func adviceFor(q summary.Query) (answer, advice string) {
	if !q.Filtered() {
		return "No usage yet.", "Send Pi a prompt and ask again. If Pi keeps its sessions in an unusual place, add them: pi-metrics import DIR"
	}
	return "No usage matches.", "With no period or filter, the page shows all that is known: pi-metrics --html"
}
