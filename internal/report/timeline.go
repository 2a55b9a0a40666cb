package report

import (
	"fmt"
	"slices"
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

// timeline draws the run from left to right.
func (s Screen) timeline(r *run.Record) string {
	const widest = 120
	cells := timelineCells(r, min(s.width, widest))
	var b strings.Builder
	for len(cells) > 0 {
		alike := 1
		for alike < len(cells) && cells[alike] == cells[0] {
			alike++
		}
		look := looks[cells[0]]
		b.WriteString(s.paint(look.style, strings.Repeat(look.char, alike)))
		cells = cells[alike:]
	}
	return b.String() + "\n"
}

// timelineCells returns an index into looks for each cell. Of the activities in its time,
// a cell shows the one that has had the fewest cells for its time so far. So an
// activity that is frequent but always brief still gets its share.
func timelineCells(r *run.Record, count int) []int {
	var (
		cells   = make([]int, count)
		perCell = r.Elapsed / time.Duration(count)
		undrawn = map[run.Activity]time.Duration{}
		spans   = slices.Clone(r.Spans)
	)
	for i := range cells {
		present := map[run.Activity]bool{}
		for left := perCell; left > 0 && len(spans) > 0; {
			part := min(left, spans[0].Length)
			undrawn[spans[0].Activity] += part
			present[spans[0].Activity] = true
			left -= part
			spans[0].Length -= part
			if spans[0].Length == 0 {
				spans = spans[1:]
			}
		}

		best := len(looks) - 1
		for j, look := range looks {
			bestActivity := looks[best].activity
			isBetter := !present[bestActivity] || undrawn[look.activity] > undrawn[bestActivity]
			if present[look.activity] && isBetter {
				best = j
			}
		}
		cells[i] = best
		undrawn[looks[best].activity] -= perCell
	}
	return cells
}

// legend gives each activity's time, unless it would read as zero and is under a hundredth of the run.
func (s Screen) legend(r *run.Record) string {
	var items []string
	for _, l := range looks {
		spent := r.Spent(l.activity)
		if spent > 0 && spent >= min(r.Elapsed/100, time.Second/20) {
			items = append(items, fmt.Sprintf("%s %s %s", s.paint(l.style, l.char), l.activity, format.Duration(spent)))
		}
	}
	return s.list("", items, "   ")
}
