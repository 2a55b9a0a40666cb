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
	isKnown := func(c *member) bool { return c.isSubagent }
	isPossible := func(c *member) bool {
		return c.isRelated() || c.beganIn(report) || report.At.Sub(c.end()) <= ReportDelay
	}
	for _, among := range []func(*member) bool{isKnown, isPossible} {
		for _, include := range []chargeFilter{responsesOnly, allCharges} {
			byMember := m.unmatchedByMember(report, among, include)
			for _, find := range []func([][]item, usage.Usage) []item{findOneSubagent, findStretch, findSeveralSubagents} {
				found := find(byMember, report.Usage)
				if found != nil && isPlausible(found, report) {
					markMatched(found)
					return true
				}
			}
		}
	}

	// Asking after a finished subagent gives its whole usage again.
	return slices.ContainsFunc(m.members, func(c *member) bool {
		total, _ := c.totalUntil(report.At, responsesOnly)
		return c.isSubagent && (c.namesParent || c.inFolder) && total.Counts() == report.Counts()
	})
}

// unmatchedByMember returns the unmatched charges of each member that has any, the latest member first.
func (m *matcher) unmatchedByMember(report *usage.Charge, among func(*member) bool, include chargeFilter) [][]item {
	// No extension runs this many subagents between two reports.
	const mostMembers = 128
	var byMember [][]item
	for _, c := range slices.Backward(m.members) {
		if c.Began.After(report.At) || !among(c) {
			continue
		}
		if items := c.unmatched(report.At, include); len(items) > 0 {
			byMember = append(byMember, items)
		}
		if len(byMember) == mostMembers {
			break
		}
	}
	return byMember
}

// isPlausible asks more of an unrelated session than that its counts agree.
func isPlausible(found []item, report *usage.Charge) bool {
	var lastEnd time.Time
	for _, it := range found {
		if it.charge().End().After(lastEnd) {
			lastEnd = it.charge().End()
		}
	}
	for _, it := range found {
		isSameModel := report.Model == it.charge().Model || report.Model == it.charge().Requested
		isOtherModel := report.Source == usage.Extension && report.Model != "" && !isSameModel
		isTooEarly := report.At.Sub(lastEnd) > ReportDelay && !it.member.beganIn(report)
		if !it.member.isRelated() && (isOtherModel || isTooEarly) {
			return false
		}
	}
	return true
}

// findOneSubagent finds the next charges of one member, as in the report on one
// of several subagents that ran at once.
func findOneSubagent(byMember [][]item, want usage.Usage) []item {
	for _, items := range byMember {
		var sum usage.Usage
		for i := 0; i < len(items) && sum.Tokens() < want.Tokens(); i++ {
			sum.Add(items[i].charge().Usage)
			if sum.Counts() == want.Counts() {
				return items[:i+1]
			}
		}
	}
	return nil
}

// findStretch finds all the charges that ended within some stretch of time. That
// is what an extension reports which adds up responses as they arrive.
func findStretch(byMember [][]item, want usage.Usage) []item {
	all := slices.Concat(byMember...)
	slices.SortStableFunc(all, func(a, b item) int { return a.charge().End().Compare(b.charge().End()) })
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

// findSeveralSubagents finds some members whose charges make up the sum together,
// as when a tool waits for some of the subagents in the background.
func findSeveralSubagents(byMember [][]item, want usage.Usage) []item {
	// There are two to the power of this many ways to choose.
	const mostMembers = 12
	byMember = byMember[:min(len(byMember), mostMembers)]
	sums := make([]usage.Usage, len(byMember))
	for i, items := range byMember {
		sums[i] = sumOf(items)
	}

	var choose func(from int, left usage.Usage) ([]item, bool)
	choose = func(from int, left usage.Usage) ([]item, bool) {
		if !left.HasTokens() {
			return nil, true
		}
		for i := from; i < len(sums); i++ {
			if !fitsIn(sums[i], left) {
				continue
			}
			if others, ok := choose(i+1, left.Minus(sums[i])); ok {
				return append(others, byMember[i]...), true
			}
		}
		return nil, false
	}
	found, _ := choose(0, want)
	return found
}
