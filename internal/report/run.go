package report

import (
	"cmp"
	"fmt"
	"slices"
	"strings"
	"time"

	"pi-metrics/internal/format"
	"pi-metrics/internal/run"
	"pi-metrics/internal/summary"
	"pi-metrics/internal/tally"
	"pi-metrics/internal/usage"
)

// Run lays out a run: its line, where its time went, and its retries, tools and turns.
func (s Screen) Run(r *summary.RunDetail) string {
	name := "Last run"
	if r.Number > 0 {
		name = fmt.Sprintf("Run %d of %s", r.Number, r.ShortID)
	}
	var outcome string
	if r.Stop != run.Completed {
		outcome = string(r.Stop)
	}
	began := date(r.Finished.Add(-r.Elapsed), time.DateTime)
	head := s.title(name, began, s.path(r.Dir), outcome) + s.list("", lineParts(r), " · ")
	times := s.timeline(r.Record) + s.legend(r.Record) + s.retries(r.Record)
	return paragraphs(head, times, s.tools(r.Record), s.turns(r.Record))
}

// lineParts returns the parts of the default line, without those that only watching could have told.
func lineParts(r *summary.RunDetail) []string {
	parts := strings.Split(format.Parse(format.DefaultLine).Line(r.Record, true), " · ")
	if !r.Watched {
		parts = slices.DeleteFunc(parts, func(part string) bool { return strings.Contains(part, format.Unknown) })
	}
	responses, _ := r.Usage()
	if r.TotalCost() > responses.Cost {
		parts = append(parts, "with subagents and summaries "+format.Cost(r.TotalCost()))
	}
	return parts
}

// toolsOf returns a run's tools, the slowest first.
func toolsOf(r *run.Record) []tally.Tool {
	var tools []tally.Tool
	for i := range r.Turns {
		tools = tally.AddCalls(tools, r.Turns[i].Calls)
	}
	slices.SortStableFunc(tools, func(a, b tally.Tool) int { return cmp.Compare(b.Took, a.Took) })
	return tools
}

func (s Screen) tools(r *run.Record) string {
	var lines []line[row]
	for _, t := range toolsOf(r) {
		item := toolRow(t)
		lines = append(lines, line[row]{name: format.Printable(item.Key()), item: item})
	}
	if len(lines) == 0 {
		return ""
	}
	return table(s, "tool", columnsOf(summary.Query{By: []*summary.Dimension{summary.Tool}}, nil), lines)
}

// A retry is a failed turn after which Pi waited to try again.
type retry struct {
	turn  int // from 1
	cause usage.Failure
	wait  time.Duration
}

func retriesOf(r *run.Record) []retry {
	var retries []retry
	for i, t := range r.Turns {
		if t.Backoff > 0 {
			retries = append(retries, retry{i + 1, cmp.Or(t.Failure, usage.OtherFailure), t.Backoff})
		}
	}
	return retries
}

// retries lists the retries, and a failure that ended the run.
func (s Screen) retries(r *run.Record) string {
	var items []string
	for _, retry := range retriesOf(r) {
		items = append(items, fmt.Sprintf("#%d %s, waited %s", retry.turn, retry.cause.Words(), format.Length(retry.wait)))
	}
	text := s.section(format.Plural(len(items), "retry:", "retries:"), items)
	if len(r.Turns) == 0 {
		return text
	}
	last := r.Turns[len(r.Turns)-1]
	if last.Failure != "" && last.Backoff == 0 {
		text += s.section("Failed:", []string{fmt.Sprintf("#%d %s", len(r.Turns), last.Failure.Words())})
	}
	return text
}
