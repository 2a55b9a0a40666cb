package family

import (
	"slices"

	"pi-metrics/internal/usage"
)

// A matcher goes through a parent's reports in order, and remembers what each has repeated.
type matcher struct {
	members  []*member
	reported map[reportKey]bool
}

// A reportKey identifies what was said about one subagent.
type reportKey struct {
	file   string
	counts usage.Counts
}

// remainderOf returns the parts of a report that no member holds: a charge for
// each subagent that it lists, and one for the rest of its usage.
func (m *matcher) remainderOf(report *usage.Charge) []usage.Charge {
	var remainder []usage.Charge
	rest := *report
	rest.Subagents = nil
	for _, subagent := range report.Subagents {
		rest.Usage = rest.Minus(subagent.Usage)
		rest.Parts = usage.CostParts{}
		part := chargeOf(report, subagent)
		if m.reduceSubagent(&part, KeyOf(subagent.File)) {
			remainder = append(remainder, part)
		}
	}

	// What subtracting the subagents leaves of a cost, with no tokens, is rounding.
	isPriceOnly := !rest.HasTokens() && rest.Cost > 0 && report.Subagents == nil
	if isPriceOnly || rest.HasTokens() && m.reduceSum(&rest) {
		remainder = append(remainder, rest)
	}
	return remainder
}

func chargeOf(report *usage.Charge, subagent usage.Subagent) usage.Charge {
	c := usage.Charge{
		Source: report.Source, At: report.At, Took: report.Took, Via: "subagent",
		Usage: subagent.Usage, Turns: subagent.Turns, Failure: subagent.Failure,
	}
	c.Provider, c.Model, c.Thinking = usage.SplitModel(subagent.Model)
	return c
}

// reduceSubagent takes out of the report on one subagent what is counted
// elsewhere, and reports whether anything is left. The key of its file may be empty.
func (m *matcher) reduceSubagent(part *usage.Charge, file string) (isLeft bool) {
	// Asking after a finished subagent gives its report again, and an extension may
	// save a command's result twice. Without a file, two results of a tool may just be alike.
	canRepeat := file != "" || part.Source == usage.Extension && part.HasTokens()
	key := reportKey{file, part.Counts()}
	if canRepeat && m.reported[key] {
		return false
	}
	m.reported[key] = true

	named := slices.IndexFunc(m.members, func(c *member) bool { return hasKey(c.Files, file) })
	switch {
	case named >= 0:
		subtractSession(part, m.members[named])
		return part.HasTokens()
	case part.HasTokens():
		return !m.matchExactly(part)
	}
	return !m.matchFailedSession(part)
}

// subtractSession leaves of a report what its subagent's session lacks, as a file that was cut short does.
func subtractSession(part *usage.Charge, subagent *member) {
	subagent.isSubagent = true
	markMatched(subagent.unmatched(part.At, allCharges))
	held, _ := subagent.totalUntil(part.At, allCharges)
	_, responses := subagent.totalUntil(part.At, responsesOnly)
	part.Usage = part.Minus(held)
	part.Turns = max(0, part.Turns-responses)
	if part.Turns == 0 {
		part.Failure = ""
	}
}

// matchFailedSession finds the session of a subagent that failed before it used a
// token. There are no counts to go by, so it must be known as the parent's.
func (m *matcher) matchFailedSession(part *usage.Charge) bool {
	for _, c := range m.members {
		used, responses := c.totalUntil(part.At, responsesOnly)
		if c.isSubagent && c.beganIn(part) && responses > 0 && !used.HasTokens() && !c.matched[0] {
			markMatched([]item{{c, 0}})
			return true
		}
	}
	return false
}

// reduceSum takes out of a bare sum what is counted elsewhere, and reports whether anything is left.
func (m *matcher) reduceSum(sum *usage.Charge) (isLeft bool) {
	if m.matchExactly(sum) {
		return false
	}

	// The subagents that began and ended inside the tool's call are part of its sum.
	// The rest is the tool's own work, or that of a subagent that left no session.
	var inside []item
	for _, c := range m.members {
		if c.isSubagent && c.beganIn(sum) && !c.end().After(sum.At) {
			inside = append(inside, c.unmatched(sum.At, responsesOnly)...)
		}
	}
	if len(inside) > 0 && fitsIn(sumOf(inside), sum.Usage) {
		markMatched(inside)
		sum.Usage = sum.Minus(sumOf(inside))
		sum.Parts = usage.CostParts{}
	}
	return sum.HasTokens()
}
