package report

import (
	"fmt"
	"strconv"
	"strings"
	"time"

	"pi-metrics/internal/format"
	"pi-metrics/internal/history"
	"pi-metrics/internal/run"
	"pi-metrics/internal/usage"
)

// looks gives each activity a character of its own, so that a timeline reads
// without colour.
var looks = []struct {
	activity    run.Activity
	char, style string
}{
	{run.Waiting, "░", yellow},
	{run.Thinking, "▒", magenta},
	{run.Writing, "█", green},
	{run.Tools, "▄", blue},
	{run.Compacting, "≡", cyan},
	{run.Dialog, "?", yellow},
	{run.Retrying, "×", yellow},
	{run.Other, "·", dim},
}

// Run lays out a run: its line, where its time went, and its turns.
func (s Screen) Run(r *history.Run) string {
	title := []string{"Last run", r.Finished.Local().Format(time.DateTime), format.Printable(s.path(r.Session.Project))}
	if r.Stop != run.Completed {
		title = append(title, string(r.Stop))
	}
	line := format.Parse(format.DefaultLine).Line(r.Record, true)
	return s.paragraph(bold, strings.Join(title, " · ")) +
		s.list(strings.Split(line, " · "), " · ") + "\n" +
		s.timeline(r.Record) + s.legend(r.Record) + "\n" +
		s.table(turnRows(r.Record), 7, 5, 4, 1, 6) // spare: tools, cached, in, time, out
}

// timeline draws the run from left to right. Each cell shows the activity that
// is owed the most time, so one that is often brief still gets its share.
func (s Screen) timeline(r *run.Record) string {
	width := min(s.width, 120)
	var (
		owed  = map[run.Activity]time.Duration{}
		cells = make([]int, width)
		spans = r.Spans
		drawn time.Duration // how much of spans[0] lies in earlier cells
		step  = r.Elapsed / time.Duration(width)
	)
	for i := range cells {
		present := map[run.Activity]bool{}
		for left := step; left > 0 && len(spans) > 0; {
			part := min(left, spans[0].Length-drawn)
			owed[spans[0].Activity] += part
			present[spans[0].Activity] = true
			if left, drawn = left-part, drawn+part; drawn == spans[0].Length {
				spans, drawn = spans[1:], 0
			}
		}
		best := len(looks) - 1
		for j, l := range looks {
			if current := looks[best].activity; present[l.activity] && (!present[current] || owed[l.activity] > owed[current]) {
				best = j
			}
		}
		cells[i] = best
		owed[looks[best].activity] -= step
	}

	var b strings.Builder
	for len(cells) > 0 {
		n := 1
		for n < len(cells) && cells[n] == cells[0] {
			n++
		}
		b.WriteString(s.paint(looks[cells[0]].style, strings.Repeat(looks[cells[0]].char, n)))
		cells = cells[n:]
	}
	return b.String() + "\n"
}

func (s Screen) legend(r *run.Record) string {
	var items []string
	for _, l := range looks {
		if spent := r.Spent(l.activity); spent >= min(r.Elapsed/100, time.Second/20) && spent > 0 {
			items = append(items, fmt.Sprintf("%s %s %s", s.paint(l.style, l.char), l.activity, format.Duration(spent)))
		}
	}
	return s.list(items, "   ")
}

func turnRows(r *run.Record) []row {
	rows := []row{{style: dim, cells: []string{"turn", "time", "TTFT", "TPS", "in", "cached", "out", "tools", "cost"}}}
	add := func(name string, u usage.Usage, duration, ttft, tps, tools string) {
		in, cached, out := format.Tokens(u.Input), format.Tokens(u.CacheRead+u.CacheWrite), format.Tokens(u.Output)
		cost := money(u.Cost, r.TotalCost())
		if u == (usage.Usage{}) {
			in, cached, out, cost = format.Unknown, format.Unknown, format.Unknown, format.Unknown
		}
		rows = append(rows, row{cells: []string{format.Printable(name), duration, ttft, tps, in, cached, out, tools, cost}})
	}
	for i, t := range r.Turns {
		name, ttft := fmt.Sprintf("#%d %s", i+1, t.Model), format.Unknown
		if t.Stop != run.Completed {
			name += " (" + string(t.Stop) + ")"
		}
		if t.Streamed {
			ttft = format.Duration(t.TTFT)
		}
		add(name, t.Usage, format.Duration(t.Duration), ttft, format.Rate(t.Rate), strconv.Itoa(t.Tools))
	}
	for _, c := range r.Extras {
		add(strings.TrimSpace("+ "+string(c.Source)+" "+c.Model), c.Usage, "", "", "", "")
	}
	return rows
}
