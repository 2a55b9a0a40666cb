package report

import (
	"fmt"

	"pi-metrics/internal/sessions"
	"pi-metrics/internal/usage"
)

// CauseWords says how a user reads the cause of a cache miss.
var CauseWords = map[sessions.MissCause]string{
	sessions.Pause:       "after a pause",
	sessions.ModelChange: "after a change of model",
	sessions.OtherCause:  "for no clear cause",
}

// spending says what a total's money went on, and how its responses failed.
func (s Screen) spending(total row) (text string) {
	type part struct {
		name    string
		dollars float64
	}
	section := func(label string, items []string) {
		if len(items) > 0 {
			text += s.list(label, items, " · ")
		}
	}
	priced := func(parts ...part) (items []string) {
		for _, p := range parts {
			if p.dollars > total.Cost/1e6 {
				items = append(items, p.name+" "+Money(p.dollars, total.Cost))
			}
		}
		return items
	}

	if p := total.Parts; p.Sum() > 0 {
		section("Spent on:", priced(part{"input", p.Input}, part{"cache writes", p.CacheWrite}, part{"cache reads", p.CacheRead},
			part{"output", p.Output}, part{"not itemized", total.Cost - p.Sum()}))
	}
	all := total.AllMisses()
	var shares []string
	for _, p := range []part{{"subagents", total.SubagentCost}, {"summaries", total.SummaryCost}, {"cache misses", all.Cost}} {
		for _, item := range priced(p) {
			shares = append(shares, item+" ("+Percent(p.dollars, total.Cost)+")")
		}
	}
	section("Of that:", shares)

	var causes, kinds []string
	for i, m := range total.Misses {
		if m.Count > 0 {
			causes = append(causes, fmt.Sprintf("%d %s", m.Count, CauseWords[sessions.MissCauses[i]]))
		}
		if m.Cost > 0 {
			causes[len(causes)-1] += " " + Money(m.Cost, total.Cost)
		}
	}
	section(Plural(all.Count, "cache miss:", "cache misses:"), causes)
	for i, n := range total.Failed {
		if n > 0 {
			kinds = append(kinds, fmt.Sprintf("%d %s", n, usage.Failures[i].Words()))
		}
	}
	section(fmt.Sprintf("%d failed:", total.Failures()), kinds)
	if text != "" {
		text = "\n" + text
	}
	return text
}
