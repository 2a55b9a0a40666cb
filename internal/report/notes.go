package report

import (
	"cmp"
	"fmt"
	"slices"

	"pi-metrics/internal/format"
	"pi-metrics/internal/sessions"
	"pi-metrics/internal/summary"
	"pi-metrics/internal/usage"
)

// The lines around a table. Each says something about this report; what is always true is in the help.

// CauseWords says how a user reads the cause of a cache miss.
var CauseWords = map[sessions.MissCause]string{
	sessions.Pause:          "after a pause",
	sessions.ModelChange:    "after a change of model",
	sessions.ThinkingChange: "after a change of thinking level",
	sessions.NewPrompt:      "after a new prompt",
	sessions.OtherCause:     "for no clear cause",
}

// A costPart is a named part of a total's cost.
type costPart struct {
	name    string
	dollars float64
}

// isWorthNaming reports whether a part of a total's cost would read as more than zero, in dollars and in percent.
func isWorthNaming(dollars float64, total row) bool {
	return dollars >= total.Cost/200 && !format.RoundsToZero(dollars, total.Cost)
}

func partsText(total row, parts ...costPart) []string {
	var items []string
	for _, p := range parts {
		if isWorthNaming(p.dollars, total) {
			items = append(items, p.name+" "+format.Money(p.dollars, total.Cost))
		}
	}
	return items
}

// section lists items after a label. It is empty if there are none.
func (s Screen) section(label string, items []string) string {
	if len(items) == 0 {
		return ""
	}
	return s.list(label, items, " · ")
}

// spentOn says which kinds of token a total's money went on.
func (s Screen) spentOn(total row) string {
	p := total.Parts
	if p.Sum() == 0 {
		return ""
	}
	return s.section("Spent on:", partsText(total,
		costPart{"input", p.Input}, costPart{"cache writes", p.CacheWrite}, costPart{"cache reads", p.CacheRead},
		costPart{"output", p.Output}, costPart{"not itemized", total.Cost - p.Sum()}))
}

// delegated says how much of a total's money was not for the sessions' own responses.
func (s Screen) delegated(total row) string {
	var items []string
	for _, p := range []costPart{{"subagents", total.SubagentCost}, {"summaries", total.SummaryCost}} {
		for _, item := range partsText(total, p) {
			items = append(items, item+" ("+format.Percent(p.dollars, total.Cost)+")")
		}
	}
	return s.section("The total includes:", items)
}

// explanations says why a report was expensive, why its responses failed, and what its figures lack.
func (s Screen) explanations(sum *summary.Summary) string {
	total := sum.Total
	failures := s.section(fmt.Sprintf("%d failed:", total.Failures()), FailuresByKind(total))
	return s.misses(total) + s.largePrompts(sum) + failures + s.missingSpeed(sum) + s.missingPrices(sum)
}

// misses gives the cost of the cache misses and their main cause, on one line.
func (s Screen) misses(total row) string {
	all := total.AllMisses()
	if all.Count == 0 || total.Cost > 0 && !isWorthNaming(all.Cost, total) {
		return ""
	}
	main := 0
	for i, m := range total.Misses {
		if cmp.Or(cmp.Compare(m.Cost, total.Misses[main].Cost), cmp.Compare(m.Count, total.Misses[main].Count)) > 0 {
			main = i
		}
	}
	cause := CauseWords[sessions.MissCauses[main]]
	label := format.Plural(all.Count, "cache miss:", "cache misses:")
	if all.Cost == 0 {
		return s.section(label, []string{fmt.Sprint(total.Misses[main].Count, " ", cause)})
	}
	cost := fmt.Sprintf("%s (%s of the total)", format.Money(all.Cost, total.Cost), format.Percent(all.Cost, total.Cost))
	if total.Misses[main].Count < all.Count {
		cause = format.Money(total.Misses[main].Cost, total.Cost) + " of it " + cause
	} else if all.Count > 1 {
		cause = "all " + cause
	}
	return s.section(label, []string{cost, cause})
}

func (s Screen) largePrompts(sum *summary.Summary) string {
	total := sum.Total
	if !total.LargePromptsMatter() {
		return ""
	}
	large := total.LargePrompts
	text := fmt.Sprintf("%s of responses, %s of the cost",
		format.Percent(float64(large.Responses), float64(total.Responses)), format.Percent(large.Cost, total.Cost))
	if !sum.Query.Has(summary.Context) {
		text += " (see --by context)"
	}
	return s.section("Prompts of "+format.Tokens(summary.LargePrompt)+" or more:", []string{text})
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

// missingSpeed says why the most used model has no TPS, in a table that compares models.
func (s Screen) missingSpeed(sum *summary.Summary) string {
	if len(sum.Query.By) > 1 || !sum.Query.Has(summary.Model) {
		return ""
	}
	ownResponses := func(r row) int64 { return r.Responses - r.Reported - r.Failures() }
	mostUsed := slices.MaxFunc(sum.Rows, func(a, b row) int { return cmp.Compare(ownResponses(a), ownResponses(b)) })
	if mostUsed.Speed != nil || !mostUsed.Answered() || ownResponses(mostUsed) <= 0 {
		return ""
	}
	return s.Note(fmt.Sprintf("No TPS for %s, because %s.", mostUsed.Key(), ShortageWords[mostUsed.Shortage]))
}

// missingPrices explains a cost that is marked with ≥.
func (s Screen) missingPrices(sum *summary.Summary) string {
	total := sum.Total
	if total.UnpricedTokens == 0 {
		return ""
	}
	// In a table of models, the rows show which they are.
	if sum.Query.Has(summary.Model) {
		if total.Unpriced() {
			return ""
		}
		return s.Note(fmt.Sprintf("A cost with ≥ may be higher, because Pi had no price for %s tokens.", format.Tokens(total.UnpricedTokens)))
	}
	return s.Note(fmt.Sprintf("Pi had no price for %s tokens of %s.", format.Tokens(total.UnpricedTokens), format.Names(sum.Unpriced)))
}

// waitForUser gives the time that the table leaves out.
func (s Screen) waitForUser(total row) string {
	if total.Dialogs == 0 {
		return ""
	}
	return s.section("Not counted as time:", []string{format.Length(total.Dialogs) + " of waiting for your answers"})
}
