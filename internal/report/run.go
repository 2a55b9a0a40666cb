package report

import (
	"cmp"
	"fmt"
	"slices"
	"strings"
	"time"

	"pi-metrics/internal/family"
	"pi-metrics/internal/format"
	"pi-metrics/internal/run"
	"pi-metrics/internal/speed"
	"pi-metrics/internal/summary"
	"pi-metrics/internal/tally"
	"pi-metrics/internal/usage"
)

// Run lays out a run: its line, where its time went, its turns, tools and retries.
func (s Screen) Run(a *summary.Account) string {
	name, outcome := "Last run", ""
	if a.Number > 0 {
		name = fmt.Sprintf("Run %d of %s", a.Number, prefix(a.Session, 8))
	}
	if a.Stop != run.Completed {
		outcome = string(a.Stop)
	}
	figures := strings.Split(format.Parse(format.DefaultLine).Line(a.Record, true), " · ")
	if !a.Watched {
		figures = slices.DeleteFunc(figures, func(figure string) bool { return strings.Contains(figure, format.Unknown) })
	}
	if used, _ := a.Usage(); a.TotalCost() > used.Cost {
		figures = append(figures, "with subagents and summaries "+format.Cost(a.TotalCost()))
	}
	return s.title(name, date(a.Finished.Add(-a.Elapsed), time.DateTime), s.path(a.Dir), outcome) + s.list("", figures, " · ") + "\n" +
		s.timeline(a.Record) + s.legend(a.Record) + s.retries(a.Record) + s.tools(a.Record) + s.turns(a.Record)
}

func (s Screen) turns(r *run.Record) string {
	var lines []line[*run.Turn]
	shown := notable(r.Turns)
	for _, i := range shown {
		t := &r.Turns[i]
		name := fmt.Sprintf("#%d %s", i+1, t.Model)
		if t.Stop != run.Completed {
			name += " (" + string(t.Stop) + ")"
		}
		lines = append(lines, line[*run.Turn]{name: format.Printable(name), item: t})
	}
	lines = append(lines, besides(r)...)
	if len(lines) == 0 {
		return ""
	}
	total := r.TotalCost()
	text := "\n" + table(s, "turn", []column[*run.Turn]{
		{"time", func(t *run.Turn) string { return format.Length(t.Duration) }, vital},
		{"prompt", func(t *run.Turn) string { return tokens(t.Prompt()) }, useful},
		{"cached", func(t *run.Turn) string { return cached(&summary.Row{Sums: tally.Sums{Usage: t.Usage}}) }, spare},
		{"out", turnOutput, useful},
		{"TTFT", func(t *run.Turn) string { return format.Length(t.TTFT) }, useful},
		{"TPS", turnRate, useful},
		{"tools", func(t *run.Turn) string { return format.Length(t.ToolTime) }, useful},
		{"cost", func(t *run.Turn) string { return some(t.Cost, total) }, vital},
	}, lines)
	if len(shown) < len(r.Turns) {
		text += s.Note(fmt.Sprintf("The slowest and dearest of %d turns; --json has them all.", len(r.Turns)))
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

// notable returns the indexes of all the turns or, of many, the slowest and the dearest.
func notable(turns []run.Turn) []int {
	const many, few = 12, 4
	all := make([]int, len(turns))
	for i := range all {
		all[i] = i
	}
	if len(turns) <= many {
		return all
	}
	var picked []int
	for _, size := range []func(*run.Turn) float64{
		func(t *run.Turn) float64 { return (t.Duration + t.ToolTime + t.Backoff).Seconds() },
		func(t *run.Turn) float64 { return t.Cost },
	} {
		slices.SortStableFunc(all, func(a, b int) int { return cmp.Compare(size(&turns[b]), size(&turns[a])) })
		picked = append(picked, all[:few]...)
	}
	slices.Sort(picked)
	return slices.Compact(picked)
}

// besides sums a run's extras by what they were for.
func besides(r *run.Record) (lines []line[*run.Turn]) {
	for _, c := range r.Besides() {
		what := string(c.Source)
		if family.Delegated(&c) {
			what = "subagents"
		}
		name := format.Printable(strings.TrimSpace("+ " + what + " " + c.Model))
		i := slices.IndexFunc(lines, func(l line[*run.Turn]) bool { return l.name == name })
		if i < 0 {
			i, lines = len(lines), append(lines, line[*run.Turn]{name: name, item: new(run.Turn)})
		}
		lines[i].item.Add(c.Usage)
	}
	return lines
}

type tool = tally.Tool

// toolsOf returns a run's tools, the slowest first.
func toolsOf(r *run.Record) (list []tool) {
	for i := range r.Turns {
		list = tally.AddCalls(list, r.Turns[i].Calls)
	}
	slices.SortStableFunc(list, func(a, b tool) int { return cmp.Compare(b.Took, a.Took) })
	return list
}

func toolColumns[T any](of func(T) tool) []column[T] {
	return []column[T]{
		{"calls", func(item T) string { return count(of(item).Calls) }, vital},
		{"failed", func(item T) string { return format.Failures(of(item).Failed, of(item).Calls) }, useful},
		{"each", func(item T) string { return ToolTime(of(item), of(item).Took/time.Duration(max(1, of(item).Calls))) }, extra},
		{"time", func(item T) string { return ToolTime(of(item), of(item).Took) }, vital},
	}
}

func (s Screen) tools(r *run.Record) string {
	var lines []line[tool]
	for _, t := range toolsOf(r) {
		lines = append(lines, line[tool]{name: format.Printable(t.Name), item: t})
	}
	if len(lines) == 0 {
		return ""
	}
	return "\n" + table(s, "tool", toolColumns(func(t tool) tool { return t }), lines)
}

// A retry is a failed turn after which Pi waited to try again.
type retry struct {
	Turn  int           `json:"turn"`
	Cause usage.Failure `json:"cause"`
	Wait  float64       `json:"wait"`
}

func retriesOf(r *run.Record) []retry {
	list := []retry{}
	for i, t := range r.Turns {
		if t.Backoff > 0 {
			list = append(list, retry{i + 1, cmp.Or(t.Failure, usage.OtherFailure), t.Backoff.Seconds()})
		}
	}
	return list
}

func (s Screen) retries(r *run.Record) (text string) {
	var items []string
	for _, retry := range retriesOf(r) {
		items = append(items, fmt.Sprintf("#%d %s, waited %s", retry.Turn, retry.Cause.Words(), format.Length(r.Turns[retry.Turn-1].Backoff)))
	}
	if len(items) > 0 {
		text = s.list(format.Plural(len(items), "retry:", "retries:"), items, " · ")
	}
	if n := len(r.Turns); n > 0 && r.Turns[n-1].Failure != "" && r.Turns[n-1].Backoff == 0 {
		text += s.list("Failed:", []string{fmt.Sprintf("#%d %s", n, r.Turns[n-1].Failure.Words())}, "")
	}
	return text
}
