package family

import (
	"time"

	"pi-metrics/internal/usage"
)

// A member is a candidate, and what has been found out about it so far.
type member struct {
	*Candidate
	namesParent bool // its header's parentSession is the parent
	inFolder    bool // it lies under a directory that is named after the parent's file
	isSubagent  bool
	matched     []bool // for each charge: an earlier report has repeated it
}

// An item is one charge of a member.
type item struct {
	member *member
	index  int
}

func (it item) charge() *usage.Charge { return &it.member.Charges[it.index] }

// A chargeFilter says which of a subagent's charges a report includes. Extensions
// differ on whether a subagent's compactions and tools are part of its usage.
type chargeFilter func(*usage.Charge) bool

func responsesOnly(c *usage.Charge) bool { return c.Source == usage.Response }
func allCharges(*usage.Charge) bool      { return true }

// unmatched returns the charges that a report at the given time may be the first to repeat.
func (m *member) unmatched(at time.Time, include chargeFilter) []item {
	var items []item
	for i := range m.Charges {
		c := &m.Charges[i]
		if !m.matched[i] && !c.At.After(at) && c.HasTokens() && include(c) {
			items = append(items, item{m, i})
		}
	}
	return items
}

// totalUntil returns the usage of the charges up to the given time, and their number.
func (m *member) totalUntil(at time.Time, include chargeFilter) (sum usage.Usage, count int64) {
	for i := range m.Charges {
		c := &m.Charges[i]
		if !c.At.After(at) && include(c) {
			sum.Add(c.Usage)
			count++
		}
	}
	return sum, count
}

// end returns when the member's last charge ended.
func (m *member) end() time.Time {
	if len(m.Charges) == 0 {
		return m.Began
	}
	return m.Charges[len(m.Charges)-1].End()
}

// beganIn reports whether the member began during the tool call that made a report.
func (m *member) beganIn(report *usage.Charge) bool {
	return !m.Began.Before(report.At.Add(-report.Took)) && !m.Began.After(report.At)
}

// isRelated reports whether anything but its counts ties the member to the parent.
func (m *member) isRelated() bool { return m.isSubagent || m.namesParent }

// markMatched notes that a report has repeated these charges, which makes their sessions subagents.
func markMatched(items []item) {
	for _, it := range items {
		it.member.matched[it.index] = true
		it.member.isSubagent = true
	}
}

func sumOf(items []item) (sum usage.Usage) {
	for _, it := range items {
		sum.Add(it.charge().Usage)
	}
	return sum
}

// fitsIn reports whether no count of part is larger than that of whole.
func fitsIn(part, whole usage.Usage) bool { return !part.Minus(whole).HasTokens() }
