package family

import (
	"pi-metrics/internal/usage"
)

// A matcher goes through a parent's reports in order, and remembers what each has repeated.
type matcher struct {
	candidates []*candidate
	// firstReportOf has, for each result of a subagent, the report that first gave it.
	firstReportOf map[resultKey]*usage.Charge
}

// A resultKey identifies what a report says about one subagent.
type resultKey struct {
	file   string
	counts usage.Counts
}

// remainderOf returns the parts of a report that no candidate holds: a charge for
// each subagent that it lists, and one for the rest of its usage.
func (m *matcher) remainderOf(report *usage.Charge) []usage.Charge {
	var remainder []usage.Charge
	rest := *report
	rest.Subagents = nil
	for _, subagent := range report.Subagents {
		rest.Usage = rest.Minus(subagent.Usage)
		rest.Parts = usage.CostParts{}
		part, isLeft := m.remainderOfSubagent(report, subagent)
		if isLeft {
			remainder = append(remainder, part)
		}
	}

	if rest.HasTokens() {
		part, isLeft := m.remainderOfSum(rest)
		if isLeft {
			remainder = append(remainder, part)
		}
		return remainder
	}
	// What subtracting the subagents leaves of a cost, with no tokens, is rounding.
	if rest.Cost > 0 && report.Subagents == nil {
		remainder = append(remainder, rest)
	}
	return remainder
}

// remainderOfSubagent returns what is not counted elsewhere of one subagent in a report.
func (m *matcher) remainderOfSubagent(report *usage.Charge, subagent usage.Subagent) (part usage.Charge, isLeft bool) {
	part = usage.Charge{
		Source: report.Source, At: report.At, Took: report.Took, Via: "subagent",
		Usage: subagent.Usage, Turns: subagent.Turns, Failure: subagent.Failure,
	}
	part.Provider, part.Model, part.Thinking = usage.SplitModel(subagent.Model)
	if m.isRepeated(report, subagent) {
		return part, false
	}
	file := KeyOf(subagent.File)

	// A subagent that was resumed may have several candidates with its file.
	isNamed := false
	for _, c := range m.candidates {
		if hasKey(c.Files, file) {
			isNamed = true
			part = withoutSession(part, c)
		}
	}
	switch {
	case isNamed:
		return part, part.HasTokens()
	case part.HasTokens():
		return part, !m.matchExactly(&part)
	}
	return part, !m.matchFailedSession(&part)
}

// isRepeated reports whether an earlier report had the same result. Asking about a finished
// subagent gives its result again, and an extension may save a command's result twice.
// Other counts for the same file are new work, because a resumed subagent counts from zero.
func (m *matcher) isRepeated(report *usage.Charge, subagent usage.Subagent) bool {
	// Without a file, two results of a tool may just be alike.
	canRepeat := subagent.File != "" || report.Source == usage.Extension && subagent.HasTokens()
	if !canRepeat {
		return false
	}
	key := resultKey{KeyOf(subagent.File), subagent.Counts()}
	if m.firstReportOf[key] == nil {
		m.firstReportOf[key] = report
	}
	return m.firstReportOf[key] != report
}

// withoutSession returns what a subagent's session lacks of its report, as a file that was cut short does.
func withoutSession(part usage.Charge, subagent *candidate) usage.Charge {
	subagent.isSubagent = true
	markMatched(subagent.unmatched(part.At, allCharges))
	held, _ := subagent.totalUntil(part.At, allCharges)
	_, responses := subagent.totalUntil(part.At, responsesOnly)
	part.Usage = part.Minus(held)
	part.Turns = max(0, part.Turns-responses)
	// If the session has every turn, it has the failed one too.
	if part.Turns == 0 {
		part.Failure = ""
	}
	return part
}

// matchFailedSession finds the session of a subagent that failed before it used a
// token. There are no counts to go by, so it must be known as the parent's.
func (m *matcher) matchFailedSession(part *usage.Charge) bool {
	for _, c := range m.candidates {
		used, responses := c.totalUntil(part.At, responsesOnly)
		onlyFailed := responses > 0 && !used.HasTokens()
		if c.isSubagent && c.beganSinceCallOf(part) && onlyFailed && !c.matched[0] {
			markMatched([]chargeRef{{c, 0}})
			return true
		}
	}
	return false
}

// remainderOfSum returns what is not counted elsewhere of a sum that lists no subagents.
func (m *matcher) remainderOfSum(sum usage.Charge) (rest usage.Charge, isLeft bool) {
	if m.matchExactly(&sum) {
		return sum, false
	}

	// The subagents that began and ended inside the tool's call are part of its sum.
	// The rest is the tool's own work, or that of a subagent that left no session.
	// A compaction has so many uncached tokens that a sum only has room for it if it includes it.
	for _, include := range []chargeFilter{allCharges, responsesOnly} {
		inside := m.unmatchedInCall(&sum, include)
		if len(inside) > 0 && fitsIn(sumOf(inside), sum.Usage) {
			markMatched(inside)
			sum.Usage = sum.Minus(sumOf(inside))
			sum.Parts = usage.CostParts{}
			break
		}
	}
	return sum, sum.HasTokens()
}

// unmatchedInCall returns the charges of the subagents that began and ended inside a report's tool call.
func (m *matcher) unmatchedInCall(report *usage.Charge, include chargeFilter) []chargeRef {
	var inside []chargeRef
	for _, c := range m.candidates {
		if c.isSubagent && c.beganSinceCallOf(report) && !c.end().After(report.At) {
			inside = append(inside, c.unmatched(report.At, include)...)
		}
	}
	return inside
}
