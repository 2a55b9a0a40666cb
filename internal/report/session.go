package report

import (
	"cmp"
	"fmt"
	"slices"
	"strings"
	"time"

	"pi-metrics/internal/format"
	"pi-metrics/internal/sessions"
	"pi-metrics/internal/summary"
)

// Session lays out a session: what it cost, and a row for each run.
func (s Screen) Session(session *sessions.Info, runs *summary.Summary) string {
	id := prefix(session.ID, runs.IDLength)
	title := []string{"Session " + id, session.Name, date(session.Began, time.DateOnly), s.path(session.Project)}
	if session.Parent != nil {
		title = append(title, "a subagent of "+session.Parent.ID)
	}
	text := s.title(title...)
	if len(runs.Rows) == 0 {
		return text + s.Note("It has no response yet.")
	}

	total := runs.Total
	parts := []string{s.paint(bold, cmp.Or(Cost(total, total.Cost), "Nothing spent")+" in "+format.Plural(total.Runs, "run", "runs"))}
	if total.OwnCost() < total.Cost {
		parts = append(parts, "own work "+format.Money(total.OwnCost(), total.Cost),
			"subagents "+format.Money(total.SubagentCost, total.Cost), "summaries "+format.Money(total.SummaryCost, total.Cost))
	}
	layout := "15:04"
	if first := runs.Rows[len(runs.Rows)-1].Began; date(first, time.DateOnly) != date(session.Began, time.DateOnly) {
		layout = "01-02 15:04"
	}
	lines := s.linesOf(runs, func(r row) string { return strings.TrimSpace(runName(r) + " " + date(r.Began, layout)) })
	// The split is above the table.
	rest := *total
	rest.SubagentCost, rest.SummaryCost = 0, 0
	dearest := slices.MaxFunc(runs.Rows, func(a, b row) int { return cmp.Compare(a.Cost, b.Cost) })
	command := "pi-metrics"
	if s.fromTop {
		command = "/metrics"
	}
	hint := fmt.Sprintf("For a run's tools and turns: %s session %s %d", command, id, max(1, dearest.Run))
	return text + parted(s.list("", parts, " · "), table(s, "run", usageColumns(runs), lines), s.spending(&rest)+s.causes(total)) +
		s.footnotes(runs) + s.Note(hint)
}

func (s Screen) title(parts ...string) string {
	parts = slices.DeleteFunc(parts, func(part string) bool { return part == "" })
	return s.paragraph(bold, format.Printable(strings.Join(parts, " · ")))
}
