package report

import (
	"cmp"
	"fmt"
	"slices"
	"strings"
	"time"

	"pi-metrics/internal/format"
	"pi-metrics/internal/summary"
)

// Session lays out a session: what it cost, and a row for each run.
func (s Screen) Session(sum *summary.SessionSummary) Listing {
	session := sum.Session
	title := []string{"Session " + sum.ShortID, session.Name, date(session.Began, time.DateOnly), s.path(session.Project)}
	if sum.ParentID != "" {
		title = append(title, "a subagent of "+sum.ParentID)
	}
	title = append(title, limitOf(sum.Query))
	if len(sum.Rows) == 0 {
		return Listing{Above: s.title(title...) + s.Note("It has no response yet.")}
	}

	layout := "15:04"
	lastRun := sum.Rows[len(sum.Rows)-1].Began
	if date(lastRun, time.DateOnly) != date(session.Began, time.DateOnly) {
		layout = "01-02 15:04"
	}
	name := func(r row) string { return strings.TrimSpace(runName(r) + " " + date(r.Began, layout)) }
	runs := s.listing(sum.Summary, "run", columnsOf(sum.Query, sum.Total), name)
	notes := s.spentOn(sum.Total) + s.explanations(sum.Summary) + s.waitForUser(sum.Total) + s.runHint(sum)
	return runs.withTexts(s.title(title...), s.sessionCost(sum.Total), notes)
}

// limitOf says which part of a session a query picks. It is empty for the whole session.
func limitOf(q summary.Query) string {
	limits := providersAndModels(q)
	hasPeriod := !q.Since.IsZero() || !q.Until.IsZero()
	if hasPeriod {
		limits = slices.Concat(limits, []string{Period(q)})
	}
	if len(limits) == 0 {
		return ""
	}
	return "only " + strings.Join(limits, ", ")
}

func (s Screen) sessionCost(total row) string {
	cost := cmp.Or(Cost(total, total.Cost), "Nothing spent")
	runs := format.Plural(total.Runs, "run", "runs")
	headline := cost + " in " + runs
	if total.Unpriced() {
		headline = runs + ", cost unknown"
	}
	items := []string{s.paint(bold, headline)}
	others := partsText(total, costPart{"subagents", total.SubagentCost}, costPart{"summaries", total.SummaryCost})
	if len(others) > 0 {
		items = slices.Concat(items, partsText(total, costPart{"own work", total.OwnCost()}), others)
	}
	return s.list("", items, " · ")
}

// runHint shows how to open the most expensive run. In /metrics, Enter does that.
func (s Screen) runHint(sum *summary.SessionSummary) string {
	if sum.Total.Runs == 0 || s.fromTop {
		return ""
	}
	mostExpensive := slices.MaxFunc(sum.Rows, func(a, b row) int { return cmp.Compare(a.Cost, b.Cost) })
	return s.Note(fmt.Sprintf("For a run's tools and turns: pi-metrics session %s %d", sum.ShortID, max(1, mostExpensive.Run)))
}
