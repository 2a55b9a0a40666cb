package report

import (
	"cmp"
	"fmt"
	"slices"
	"strings"

	"pi-metrics/internal/family"
	"pi-metrics/internal/format"
	"pi-metrics/internal/run"
	"pi-metrics/internal/speed"
)

// turns lays out a run's turns, and below them what it spent on other things.
func (s Screen) turns(r *run.Record) string {
	var lines []line[*run.Turn]
	shown := turnsToShow(r.Turns)
	for _, i := range shown {
		t := &r.Turns[i]
		name := fmt.Sprintf("#%d %s", i+1, t.Model)
		if t.Stop != run.Completed {
			name += " (" + string(t.Stop) + ")"
		}
		lines = append(lines, line[*run.Turn]{name: format.Printable(name), item: t})
	}
	lines = append(lines, extraLines(r)...)
	if len(lines) == 0 {
		return ""
	}

	total := r.TotalCost()
	text := table(s, "turn", []column[*run.Turn]{
		{"time", func(t *run.Turn) string { return format.Length(t.Duration) }, required},
		{"prompt", func(t *run.Turn) string { return tokens(t.Prompt()) }, high},
		{"cached", func(t *run.Turn) string { return cached(t.Usage) }, lowest},
		{"out", turnOutput, high},
		{"TTFT", func(t *run.Turn) string { return format.Length(t.TTFT) }, high},
		{"TPS", turnRate, high},
		{"tools", func(t *run.Turn) string { return format.Length(t.ToolTime - run.WaitForUser(t.Calls, t.ToolTime)) }, high},
		{"cost", func(t *run.Turn) string { return moneyIfAny(t.Cost, total) }, required},
	}, lines)
	if len(shown) < len(r.Turns) {
		text += s.Note(fmt.Sprintf("These are the slowest and the most expensive of %d turns. --json has them all.", len(r.Turns)))
	}
	return text
}

func turnOutput(t *run.Turn) string {
	if t.Stale {
		return format.Unknown
	}
	return tokens(t.Output)
}

func turnRate(t *run.Turn) string {
	if t.Rate.Basis == speed.Absent {
		return ""
	}
	return format.Rate(t.Rate)
}

// turnsToShow returns the indexes of all the turns or, if there are many, of the slowest and the most expensive.
func turnsToShow(turns []run.Turn) []int {
	const mostShown, ofEachKind = 12, 4
	all := make([]int, len(turns))
	for i := range all {
		all[i] = i
	}
	if len(turns) <= mostShown {
		return all
	}
	var picked []int
	for _, size := range []func(*run.Turn) float64{
		func(t *run.Turn) float64 { return (t.Duration + t.ToolTime + t.Backoff).Seconds() },
		func(t *run.Turn) float64 { return t.Cost },
	} {
		slices.SortStableFunc(all, func(a, b int) int { return cmp.Compare(size(&turns[b]), size(&turns[a])) })
		picked = append(picked, all[:ofEachKind]...)
	}
	slices.Sort(picked)
	return slices.Compact(picked)
}

// extraLines sums a run's extras by what they were for.
func extraLines(r *run.Record) []line[*run.Turn] {
	var lines []line[*run.Turn]
	for _, c := range r.ExtraCharges() {
		what := string(c.Source)
		if family.IsDelegated(&c) {
			what = "subagents"
		}
		name := format.Printable(strings.TrimSpace("+ " + what + " " + c.Model))
		i := slices.IndexFunc(lines, func(l line[*run.Turn]) bool { return l.name == name })
		if i < 0 {
			i = len(lines)
			lines = append(lines, line[*run.Turn]{name: name, item: new(run.Turn)})
		}
		lines[i].item.Add(c.Usage)
	}
	return lines
}
