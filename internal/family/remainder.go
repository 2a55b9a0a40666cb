package family

import (
	"slices"

	"pi-metrics/internal/usage"
)

// A matcher goes through a parent's reports in order, and remembers what each has repeated.
type matcher struct {
	candidates []*candidate
	// countedOfFile has what earlier reports added to each session file that they named.
	countedOfFile map[string]usage.Charge
	// commandResults has the first report in which a command gave each result that names no file.
	commandResults map[usage.Counts]*usage.Charge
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
		rest, isLeft := m.remainderOfSum(rest)
		if isLeft {
			remainder = append(remainder, rest)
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
	file := KeyOf(subagent.File)

	named := slices.IndexFunc(m.candidates, func(c *candidate) bool { return hasKey(c.Files, file) })
	switch {
	case named >= 0:
		part = m.withoutEarlierReports(withoutSession(part, m.candidates[named]), file)
		return part, part.HasTokens()
	case file != "":
		part = m.withoutEarlierReports(part, file)
	case m.repeatsCommand(report, subagent):
		return part, false
	}

	if part.HasTokens() {
		return part, !m.matchExactly(&part)
	}
	return part, part.Turns > 0 && !m.matchFailedSession(&part)
}

// withoutSession returns what a subagent's session lacks of its report, as a file that was cut short does.
func withoutSession(part usage.Charge, subagent *candidate) usage.Charge {
	subagent.isSubagent = true
	markMatched(subagent.unmatched(part.At, allCharges))
	held, _ := subagent.totalUntil(part.At, allCharges)
	_, responses := subagent.totalUntil(part.At, responsesOnly)
	return subtract(part, usage.Charge{Usage: held, Turns: responses})
}

// withoutEarlierReports returns what is new in a report on a session file. Asking
// about a subagent again gives all that it has used so far.
func (m *matcher) withoutEarlierReports(part usage.Charge, file string) usage.Charge {
	earlier := m.countedOfFile[file]
	m.countedOfFile[file] = part
	// A report that is smaller than the one before can only be of new work.
	if !fitsIn(earlier.Usage, part.Usage) {
		return part
	}
	return subtract(part, earlier)
}

// subtract takes usage and turns out of a subagent's charge. A failure is that of a turn, so it goes with the last.
func subtract(part, counted usage.Charge) usage.Charge {
	part.Usage = part.Minus(counted.Usage)
	part.Turns = max(0, part.Turns-counted.Turns)
	if part.Turns == 0 {
		part.Failure = ""
	}
	return part
}

// repeatsCommand reports whether an earlier message had the same result, because an extension
// may save a command's result twice. A tool does not, so its results may just be alike.
func (m *matcher) repeatsCommand(report *usage.Charge, subagent usage.Subagent) bool {
	if report.Source != usage.Extension || !subagent.HasTokens() {
		return false
	}
	if m.commandResults[subagent.Counts()] == nil {
		m.commandResults[subagent.Counts()] = report
	}
	return m.commandResults[subagent.Counts()] != report
}

// matchFailedSession finds the session of a subagent that failed before it used a
// token. There are no counts to go by, so it must be known as the parent's.
func (m *matcher) matchFailedSession(part *usage.Charge) bool {
	for _, c := range m.candidates {
		used, responses := c.totalUntil(part.At, responsesOnly)
		onlyFailed := responses > 0 && !used.HasTokens()
		if c.isSubagent && c.beganInCallOf(part) && onlyFailed && !c.matched[0] {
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
	// A compaction is too large to fit by chance, so if it fits, the sum includes it.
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
		if c.isSubagent && c.beganInCallOf(report) && !c.end().After(report.At) {
			inside = append(inside, c.unmatched(report.At, include)...)
		}
	}
	return inside
}
