package page

import (
	"cmp"
	"fmt"
	"strconv"

	"pi-metrics/internal/format"
	"pi-metrics/internal/report"
	"pi-metrics/internal/summary"
)

// A total is one of the large figures at the top.
type total struct {
	Name, Detail string
	cell
	Change string
	Before *cell // nil if there is no period before
}

// totalsOf sets the sums beside those of the period before, unless that is nil.
func totalsOf(sum, before *summary.Row) (answer string, totals []total) {
	cells := func(r *summary.Row) []cell {
		tokens := r.Prompt() + r.Output
		return []cell{
			{Text: cmp.Or(report.Cost(r, sum.Cost), "$0"), Value: r.Cost},
			{Text: format.Tokens(tokens), Value: float64(tokens)},
			{Text: strconv.FormatInt(r.Runs, 10), Value: float64(r.Runs)},
			{Text: cmp.Or(format.Length(r.Elapsed), "0s"), Value: r.Elapsed.Seconds()},
		}
	}
	totals = []total{
		{Name: "Cost", Detail: "at list prices"},
		{Name: "Tokens", Detail: fmt.Sprintf("%s prompt, %s output", format.Tokens(sum.Prompt()), format.Tokens(sum.Output))},
		{Name: "Runs", Detail: format.Plural(sum.Responses, "response", "responses")},
		{Name: "Time", Detail: "from prompts to their ends"},
	}
	for i, c := range cells(sum) {
		if totals[i].cell = c; before != nil {
			earlier := cells(before)[i]
			totals[i].Before, totals[i].Change = &earlier, change(earlier.Value, c.Value)
		}
	}

	answer = "Pi"
	if sum.Runs > 0 {
		answer = format.Plural(sum.Runs, "run", "runs")
	}
	if sum.Elapsed > 0 {
		answer += " took " + format.Length(sum.Elapsed) + " and"
	}
	if sum.Cost == 0 {
		return answer + " used " + totals[1].Text + " tokens, at no known cost.", totals
	}
	answer += " cost " + totals[0].Text
	if before != nil && before.Cost > 0 {
		answer += fmt.Sprintf(", against %s in the period before", totals[0].Before.Text)
	}
	return answer + ".", totals
}

// change is empty where there is nothing to divide by.
func change(from, to float64) string {
	switch {
	case from == 0:
		return ""
	case to == from:
		return "no change"
	case to >= 3*from:
		return fmt.Sprintf("▲ %.1f×", to/from)
	case to > from:
		return fmt.Sprintf("▲ %.0f%%", 100*(to/from-1))
	}
	return "▼ " + format.Percent(from-to, from)
}
