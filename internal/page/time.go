package page

import (
	"cmp"
	"fmt"
	"slices"
	"time"

	"pi-metrics/internal/format"
	"pi-metrics/internal/report"
)

func (d *data) whereTime() section {
	activities, tools := d.activities(), d.slowestTools()
	return section{
		Question: "Where did the time go?",
		Answer:   sentences(activityAnswer(activities.Table), toolAnswer(tools.Table), d.waitAnswer()),
		Figures:  nonEmpty(activities, tools),
	}
}

func activityAnswer(activities table) string {
	if len(activities.Rows) == 0 {
		return ""
	}
	longest := slices.MaxFunc(activities.Rows, func(a, b row) int { return cmp.Compare(a.Cells[0].Value, b.Cells[0].Value) })
	share := longest.Cells[1]
	return fmt.Sprintf("%s took %s of the working time.", longest.Name, share.Text)
}

func toolAnswer(tools table) string {
	if len(tools.Rows) == 0 {
		return ""
	}
	longest := tools.Rows[0]
	took, calls := longest.Cells[0].Text, longest.Detail
	return fmt.Sprintf("The tool that took longest was %s, with %s in %s.", longest.Name, took, calls)
}

// waitAnswer keeps the wait apart, because one question left overnight would outweigh all the work.
func (d *data) waitAnswer() string {
	if d.total.Dialogs == 0 {
		return ""
	}
	return "Pi also waited " + format.Length(d.total.Dialogs) + " for the user to answer, which does not count as working time."
}

func (d *data) activities() figure {
	times := d.total.Times
	known := times.ModelTime + times.ToolTime + times.Retrying
	// The parts can exceed the whole if a run was stopped while it waited to retry.
	whole := max(times.Active(), known)
	roundingError := whole / 10_000

	t := table{Headings: []string{"Spent on", "Time", "Share"}}
	add := func(l label, took time.Duration) {
		if took > roundingError {
			t.add(l, timeCell(took), shareCell(took.Seconds(), whole.Seconds()))
		}
	}
	add(label{Name: "The model"}, times.ModelTime)
	add(label{Name: "Tools"}, times.ToolTime)
	add(label{Name: "Retries"}, times.Retrying)
	add(label{Name: "Other work", Detail: "Pi and its extensions"}, whole-known)
	t.addBars("Time", whole.Seconds())
	return figure{Title: "By activity", Table: t}
}

func (d *data) slowestTools() figure {
	t := table{Headings: []string{"Tool", "Time", "Per call", "Failed"}}
	names := uniqueNames{}
	var hasEstimates bool
	for _, r := range d.tools.Rows {
		tool := r.Tools
		if tool.Took == 0 {
			continue
		}
		// A model may call a tool that does not exist, with a path for its name.
		name := names.of(r.Key(), pathName(r.Key()))
		perCall := tool.TimePerCall()
		t.add(label{Name: name, Detail: plural(tool.Calls, "call")},
			cell{Text: report.ToolTime(tool, tool.Took), Value: tool.Took.Seconds()},
			cell{Text: report.ToolTime(tool, perCall), Value: perCall.Seconds()},
			failuresCell(tool.Failed, tool.Calls))
		hasEstimates = hasEstimates || tool.Estimated
	}
	t.addBars("Time", 0)

	note := "Calls that ran at the same time, or in subagents, each count in full."
	if hasEstimates {
		note = "Calls in subagents count too. ≈ marks an estimate: an older session records only one time for calls that ran together, so they share it."
	}
	return figure{Title: "The slowest tools", Table: t, Note: note}
}
