package page

import (
	"fmt"
	"maps"
	"slices"
	"strings"

	"pi-metrics/internal/format"
	"pi-metrics/internal/report"
	"pi-metrics/internal/summary"
)

const (
	fewestResponses = 5 // behind a point
	fewestPoints    = 3 // in a line
	fewestToJudge   = 4 // two to set against two
	// leastChange is beyond what an estimate may be off by.
	leastChange = 0.15
)

// A gauge is something that can get slower.
type gauge struct {
	name   string
	axis   axis
	unit   string
	read   func(*summary.Row) reading // the zero reading if there are too few responses
	text   func(reading) string
	slower func(from, to float64) float64 // by what factor
}

type reading struct {
	value     float64
	estimated bool
}

func speedGauge() gauge {
	return gauge{
		name: "Speed", axis: axis{Title: "Tokens a second", Format: "#"}, unit: " tokens a second",
		read: func(r *summary.Row) reading {
			if r.Speed == nil || !r.Speed.Estimated && len(r.Rates) < fewestResponses {
				return reading{}
			}
			return reading{r.Speed.PerSecond, r.Speed.Estimated}
		},
		text:   func(r reading) string { return report.Rate(&summary.Speed{PerSecond: r.value, Estimated: r.estimated}) },
		slower: func(from, to float64) float64 { return from / to },
	}
}

func ttftGauge() gauge {
	return gauge{
		name: "TTFT", axis: axis{Title: "Median time to the first token", Format: "#s"}, unit: " to the first token",
		read: func(r *summary.Row) reading {
			if len(r.TTFT) < fewestResponses {
				return reading{}
			}
			return reading{value: *r.TTFT.Quantile(0.5)}
		},
		text:   func(r reading) string { return format.Seconds(&r.value) },
		slower: func(from, to float64) float64 { return to / from },
	}
}

// A line is one model's rows that have a reading, in order of time.
type line struct {
	*model
	rows []*summary.Row
}

func (g gauge) lines(list models, rows []*summary.Row) (lines []line) {
	for _, m := range list {
		own := slices.DeleteFunc(slices.Clone(rows), func(r *summary.Row) bool { return r.Model != m.Model || g.read(r).value == 0 })
		if len(own) >= fewestPoints {
			lines = append(lines, line{m, own})
		}
	}
	return lines
}

func (f *facts) slower() part {
	p := part{Question: "Has it become slower?"}
	var (
		shown  = f.models.coloured()
		judged bool
		slowed []string
	)
	dates := scale{f.calendar.by.Name, f.calendar.axis(), func(r *summary.Row) (int, string) { return f.calendar.slotOf(r.First), r.Keys[0] }}
	hours := scale{"hour of day", hoursAxis(), func(r *summary.Row) (int, string) { return r.First.Hour(), r.Keys[0] + ":00" }}
	for _, g := range []gauge{speedGauge(), ttftGauge()} {
		overTime := g.lines(shown, f.byDate)
		p.add(g.figure(overTime, dates), g.figure(g.lines(shown, f.byHour), hours))
		for _, l := range overTime {
			if len(l.rows) >= fewestToJudge {
				judged, slowed = true, append(slowed, g.slowdown(l))
			}
		}
	}

	switch slowed = slices.DeleteFunc(slowed, func(s string) bool { return s == "" }); {
	case len(slowed) > 2:
		p.Answer = fmt.Sprintf("Yes: %s. The charts show %d more.", strings.Join(slowed[:2], ", and "), len(slowed)-2)
	case len(slowed) > 0:
		p.Answer = "Yes: " + strings.Join(slowed, ", and ") + "."
	case judged:
		p.Answer = fmt.Sprintf("No. Of the models with enough %ss to tell, none has lately been more than %.0f%% slower than before.", dates.name, 100*leastChange)
	default:
		p.Answer = fmt.Sprintf("There are too few %ss to tell.", dates.name)
	}
	return p
}

// slowdown sets the last third of a line against the rest, and is empty if it is no slower.
func (g gauge) slowdown(l line) string {
	split := len(l.rows) - max(len(l.rows)/3, fewestToJudge/2)
	before, lately := g.median(l.rows[:split]), g.median(l.rows[split:])
	if g.slower(before.value, lately.value) <= 1+leastChange {
		return ""
	}
	return fmt.Sprintf("%s went from %s to %s%s", l.Name, g.text(before), g.text(lately), g.unit)
}

func (g gauge) median(rows []*summary.Row) (median reading) {
	var values summary.Sample
	for _, r := range rows {
		reading := g.read(r)
		values, median.estimated = append(values, reading.value), median.estimated || reading.estimated
	}
	slices.Sort(values)
	median.value = *values.Quantile(0.5)
	return median
}

// A scale is what lines run along.
type scale struct {
	name  string
	axis  axis
	place func(*summary.Row) (slot int, name string)
}

func (g gauge) figure(lines []line, along scale) figure {
	if len(lines) == 0 {
		return figure{}
	}
	c := &chart{Kind: "lines", X: along.axis, Y: g.axis}
	numbers := table{Headings: []string{capitalized(along.name)}}
	slots := map[int]row{}
	for i, l := range lines {
		c.Legend, numbers.Headings = append(c.Legend, l.label), append(numbers.Headings, l.Name)
		for _, r := range l.rows {
			slot, when := along.place(r)
			reading := g.read(r)
			c.add(mark{X: float32(slot), Y: float32(reading.value), Colour: l.Colour, Estimated: reading.estimated},
				l.Name, when, g.text(reading)+g.unit, format.Plural(r.Responses, "response", "responses"))
			if _, ok := slots[slot]; !ok {
				slots[slot] = row{label{Name: when}, make([]cell, len(lines))}
			}
			slots[slot].Cells[i] = cell{Text: g.text(reading), Value: reading.value}
		}
	}
	for _, slot := range slices.Sorted(maps.Keys(slots)) {
		numbers.Rows = append(numbers.Rows, slots[slot])
	}
	return figure{Title: g.name + " by " + along.name, Chart: c, Numbers: numbers}
}
