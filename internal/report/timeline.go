package report

import (
	"fmt"
	"strings"
	"time"

	"pi-metrics/internal/format"
	"pi-metrics/internal/run"
)

// looks gives each activity a character of its own, so that a timeline reads
// without colour.
var looks = []struct {
	activity run.Activity
	char     string
	style    Style
}{
	{run.Waiting, "░", warning},
	{run.Thinking, "▒", thinking},
	{run.Writing, "█", success},
	{run.Responding, "█", success},
	{run.Tools, "▄", tools},
	{run.Compacting, "≡", accent},
	{run.Dialog, "?", warning},
	{run.Retrying, "×", failure},
	{run.Other, "·", dim},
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
	return s.list("", items, "   ")
}
