package family

import (
	"slices"
	"time"

	"pi-metrics/internal/usage"
)

// matchExactly looks for charges whose four counts add up to those of the report,
// which does not happen by chance. It reports whether it found them.
func (m *matcher) matchExactly(report *usage.Charge) bool {
	// Known subagents come first, because other sessions' charges would get between theirs.
	isSubagent := func(c *candidate) bool { return c.isSubagent }
	mayBeInReport := func(c *candidate) bool { return c.mayBeIn(report) }
	return m.matchAmong(isSubagent, report) || m.matchAmong(mayBeInReport, report) || m.repeatsSubagent(report)
}

// A search looks for charges that add up to want. It gets the charges of each candidate, and returns nil if it fails.
type search func(byCandidate [][]chargeRef, want usage.Usage) []chargeRef

// matchAmong tries each search on the chosen candidates, and marks what it finds.
func (m *matcher) matchAmong(isChosen func(*candidate) bool, report *usage.Charge) bool {
	for _, include := range []chargeFilter{responsesOnly, allCharges} {
		byCandidate := m.unmatchedByCandidate(report, isChosen, include)
		for _, find := range []search{findOneSubagent, findStretch, findSeveralSubagents} {
			found := find(byCandidate, report.Usage)
			if found != nil && isPlausible(found, report) {
				markMatched(found)
				return true
			}
		}
	}
	return false
}

// repeatsSubagent reports whether the report is a subagent's whole usage. Asking
// about a finished subagent gives that again, when its charges are already matched.
func (m *matcher) repeatsSubagent(report *usage.Charge) bool {
	return slices.ContainsFunc(m.candidates, func(c *candidate) bool {
		if !c.namesParent && !c.inFolder {
			return false
		}
		total, _ := c.totalUntil(report.At, responsesOnly)
		return total.Counts() == report.Counts()
	})
}

// unmatchedByCandidate returns the unmatched charges of each chosen candidate that has any, the latest candidate first.
func (m *matcher) unmatchedByCandidate(report *usage.Charge, isChosen func(*candidate) bool, include chargeFilter) [][]chargeRef {
	// No extension runs this many subagents between two reports.
	const mostCandidates = 128
	var byCandidate [][]chargeRef
	for _, c := range slices.Backward(m.candidates) {
		if !isChosen(c) {
			continue
		}
		refs := c.unmatched(report.At, include)
		if len(refs) > 0 {
			byCandidate = append(byCandidate, refs)
		}
		if len(byCandidate) == mostCandidates {
			break
		}
	}
	return byCandidate
}

// isPlausible asks more of an unrelated session than that its counts agree.
func isPlausible(found []chargeRef, report *usage.Charge) bool {
	var lastEnd time.Time
	for _, ref := range found {
		if ref.charge().End().After(lastEnd) {
			lastEnd = ref.charge().End()
		}
	}
	for _, ref := range found {
		isSameModel := report.Model == ref.charge().Model || report.Model == ref.charge().Requested
		isOtherModel := report.Source == usage.Extension && report.Model != "" && !isSameModel
		isTooEarly := report.At.Sub(lastEnd) > ReportDelay && !ref.owner.beganSinceCallOf(report)
		if !ref.owner.isRelated() && (isOtherModel || isTooEarly) {
			return false
		}
	}
	return true
}

// findOneSubagent finds the next charges of one candidate, as in the report on one
// of several subagents that ran at once.
func findOneSubagent(byCandidate [][]chargeRef, want usage.Usage) []chargeRef {
	for _, refs := range byCandidate {
		var sum usage.Usage
		for i := 0; i < len(refs) && sum.Tokens() < want.Tokens(); i++ {
			sum.Add(refs[i].charge().Usage)
			if sum.Counts() == want.Counts() {
				return refs[:i+1]
			}
		}
	}
	return nil
}

// findStretch finds all the charges that ended within some stretch of time. That
// is what an extension reports which adds up responses as they arrive.
func findStretch(byCandidate [][]chargeRef, want usage.Usage) []chargeRef {
	all := slices.Concat(byCandidate...)
	slices.SortStableFunc(all, func(a, b chargeRef) int { return a.charge().End().Compare(b.charge().End()) })
	var sum usage.Usage
	from := 0
	for to := range all {
		sum.Add(all[to].charge().Usage)
		for sum.Tokens() > want.Tokens() {
			sum = sum.Minus(all[from].charge().Usage)
			from++
		}
		if sum.Counts() == want.Counts() {
			return all[from : to+1]
		}
	}
	return nil
}

// findSeveralSubagents finds some candidates whose charges make up the sum together,
// as when a tool waits for some of the subagents in the background.
func findSeveralSubagents(byCandidate [][]chargeRef, want usage.Usage) []chargeRef {
	// There are two to the power of this many ways to choose.
	const mostCandidates = 12
	isTooLarge := func(refs []chargeRef) bool { return !fitsIn(sumOf(refs), want) }
	byCandidate = slices.DeleteFunc(slices.Clone(byCandidate), isTooLarge)
	byCandidate = byCandidate[:min(len(byCandidate), mostCandidates)]
	sums := make([]usage.Usage, len(byCandidate))
	for i, refs := range byCandidate {
		sums[i] = sumOf(refs)
	}

	var choose func(from int, left usage.Usage) ([]chargeRef, bool)
	choose = func(from int, left usage.Usage) ([]chargeRef, bool) {
		if !left.HasTokens() {
			return nil, true
		}
		for i := from; i < len(sums); i++ {
			if !fitsIn(sums[i], left) {
				continue
			}
			if others, ok := choose(i+1, left.Minus(sums[i])); ok {
				return append(others, byCandidate[i]...), true
			}
		}
		return nil, false
	}
	found, _ := choose(0, want)
	return found
}
