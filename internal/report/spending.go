package report

import (
	"fmt"

	"pi-metrics/internal/format"
	"pi-metrics/internal/sessions"
	"pi-metrics/internal/summary"
	"pi-metrics/internal/usage"
)

// CauseWords says how a user reads the cause of a cache miss.
var CauseWords = map[sessions.MissCause]string{
	sessions.Pause:       "after a pause",
	sessions.ModelChange: "after a change of model",
	sessions.OtherCause:  "for no clear cause",
}

// spending says what a total's money went on.
func (s Screen) spending(total row) (text string) {
	type part struct {
		name    string
		dollars float64
	}
	priced := func(parts ...part) (items []string) {
		for _, p := range parts {
			if total.Notable(p.dollars) {
				items = append(items, p.name+" "+format.Money(p.dollars, total.Cost))
			}
		}
		return items
	}

	if p := total.Parts; p.Sum() > 0 {
		text = s.section("Spent on:", priced(part{"input", p.Input}, part{"cache writes", p.CacheWrite}, part{"cache reads", p.CacheRead},
			part{"output", p.Output}, part{"not itemized", total.Cost - p.Sum()}))
	}
	var shares []string
	for _, p := range []part{{"subagents", total.SubagentCost}, {"summaries", total.SummaryCost}, {"cache misses", total.AllMisses().Cost}} {
		for _, item := range priced(p) {
			shares = append(shares, item+" ("+format.Percent(p.dollars, total.Cost)+")")
		}
	}
	return text + s.section("Of that:", shares)
}

func (s Screen) section(label string, items []string) string {
	if len(items) == 0 {
		return ""
	}
	return s.list(label, items, " · ")
}

// causes says why a total's prompts missed the cache, and why its responses failed.
func (s Screen) causes(total row) string {
	var causes []string
	for i, m := range total.Misses {
		if m.Count > 0 {
			causes = append(causes, fmt.Sprintf("%d %s", m.Count, CauseWords[sessions.MissCauses[i]]))
		}
		if m.Cost > 0 {
			causes[len(causes)-1] += " " + format.Money(m.Cost, total.Cost)
		}
	}
	return s.section(format.Plural(total.AllMisses().Count, "cache miss:", "cache misses:"), causes) +
		s.section(fmt.Sprintf("%d failed:", total.Failures()), FailuresByKind(total))
}

// FailuresByKind says how many of a row's responses failed in each way.
func FailuresByKind(r *summary.Row) (kinds []string) {
	for i, n := range r.Failed {
		if n > 0 {
			kinds = append(kinds, fmt.Sprintf("%d %s", n, usage.Failures[i].Words()))
		}
	}
	return kinds
}
