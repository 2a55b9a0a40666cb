package page

import (
	"fmt"
	"slices"
	"time"

	"pi-metrics/internal/format"
	"pi-metrics/internal/report"
)

func (f *facts) whereTime() part {
	p := part{Question: "Where did the time go?"}
	activities, tools := f.activities(), f.slowestTools()
	p.add(activities, tools)

	var activity, tool string
	if rows := activities.Table.Rows; len(rows) > 0 {
		largest := slices.MinFunc(rows, largestFirst)
		activity = fmt.Sprintf("%s took %s of it.", largest.Name, largest.Cells[1].Text)
	}
	if rows := tools.Table.Rows; len(rows) > 0 {
		tool = fmt.Sprintf("The tool that took longest was %s, with %s in %s.", rows[0].Name, rows[0].Cells[0].Text, format.Plural(f.tools.Rows[0].Tools.Calls, "call", "calls"))
	}
	p.Answer = join(" ", activity, tool)
	return p
}

func (f *facts) activities() figure {
	times := f.total.Times
	known := times.ModelTime + times.ToolTime + times.Retrying + times.Dialogs
	whole := max(times.Elapsed, known) // a run may be stopped while it waits to retry
	t := table{Headings: []string{"Spent on", "Time", "Share"}}
	for _, a := range []struct {
		label
		took time.Duration
	}{
		{label{Name: "The model"}, times.ModelTime},
		{label{Name: "Tools"}, times.ToolTime},
		{label{Name: "Retries"}, times.Retrying},
		{label{Name: "Waiting for an answer", Detail: "to a dialog"}, times.Dialogs},
		{label{Name: "Other work", Detail: "Pi and its extensions"}, whole - known},
	} {
		if a.took > whole/10_000 { // any less may be left over from rounding
			t.add(a.label, cell{Text: format.Length(a.took), Value: a.took.Seconds()}, shareCell(a.took.Seconds(), whole.Seconds()))
		}
	}
	return figure{Title: "By activity", Table: t.withBars(0, whole.Seconds())}
}

func (f *facts) slowestTools() figure {
	t, names := table{Headings: []string{"Tool", "Time", "Each", "Failed"}}, roster[string]{}
	note := "Calls that ran together, or in subagents, each count in full."
	for _, r := range f.tools.Rows {
		calls := r.Tools
		if calls.Took == 0 {
			continue
		}
		each := calls.Took / time.Duration(calls.Calls)
		// A model may call a tool that does not exist, with a path for its name.
		t.add(label{Name: names.name(r.Key(), lastName(r.Key())), Detail: format.Plural(calls.Calls, "call", "calls")},
			cell{Text: report.ToolTime(calls, calls.Took), Value: calls.Took.Seconds()},
			cell{Text: report.ToolTime(calls, each), Value: each.Seconds()},
			cell{Text: format.Failures(calls.Failed, calls.Calls), Value: float64(calls.Failed)})
		if calls.Estimated {
			note = "Subagents’ calls count too. ≈ Where a session has no time for each call, those that ran together share theirs."
		}
	}
	return figure{Title: "The slowest tools", Table: t.withBars(0, 0), Note: note}
}
