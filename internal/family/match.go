package family

import (
	"slices"
	"time"

	"pi-metrics/internal/usage"
)

// A member is a candidate, and what the claims so far have shown of it.
type member struct {
	*Candidate
	related bool // its header names the parent
	child   bool
	spent   []bool // for each charge: a claim has repeated it
}

// An item is one charge of a member.
type item struct {
	*member
	index int
}

func (it item) charge() *usage.Charge { return &it.Charges[it.index] }

// Extensions differ on whether a child's compactions and tools are its usage.
func isResponse(c *usage.Charge) bool { return c.Source == usage.Response }
func anyCharge(*usage.Charge) bool    { return true }

// open returns the charges that a claim at the given time may be the first to repeat.
func (m *member) open(at time.Time, keep func(*usage.Charge) bool) (items []item) {
	for i := range m.Charges {
		if c := &m.Charges[i]; !m.spent[i] && !c.At.After(at) && c.Counted() && keep(c) {
			items = append(items, item{m, i})
		}
	}
	return items
}

func (m *member) total(at time.Time, keep func(*usage.Charge) bool) (sum usage.Usage) {
	for i := range m.Charges {
		if c := &m.Charges[i]; !c.At.After(at) && keep(c) {
			sum.Add(c.Usage)
		}
	}
	return sum
}

func spend(items []item) {
	for _, it := range items {
		it.spent[it.index], it.child = true, true
	}
}

func sumOf(items []item) (sum usage.Usage) {
	for _, it := range items {
		sum.Add(it.charge().Usage)
	}
	return sum
}

func size(u usage.Usage) int64 { return u.Prompt() + u.Output }

func fits(part, whole usage.Usage) bool { return !part.Less(whole).Counted() }

// match looks for charges whose four counts add up to the claim's exactly, which
// does not happen by chance. It tries those who are surely children first.
func (l *ledger) match(claim *usage.Charge) bool {
	children := func(m *member) bool { return m.child }
	kin := func(m *member) bool { return m.child || m.related }
	near := func(m *member) bool { return kin(m) || m.near(claim) }
	var tried [2]int // how many charges, by each of the two ways of counting
	for _, among := range []func(*member) bool{children, kin, near} {
		for way, keep := range []func(*usage.Charge) bool{isResponse, anyCharge} {
			open, n := l.open(claim, among, keep)
			if n == tried[way] || n == tried[0] && way == 1 {
				continue
			}
			tried[way] = n
			for _, find := range []func([][]item, usage.Usage) []item{oneChild, pooled, wholeChildren} {
				if found := find(open, claim.Usage); found != nil && plausible(found, claim) {
					spend(found)
					return true
				}
			}
		}
	}
	// A finished child's usage may be told twice.
	return slices.ContainsFunc(l.members, func(m *member) bool {
		return m.child && (m.related || m.Folder != "") && m.total(claim.At, isResponse).Counts() == claim.Counts()
	})
}

// open returns the open charges of the latest members that have any, and their number.
func (l *ledger) open(claim *usage.Charge, among func(*member) bool, keep func(*usage.Charge) bool) (open [][]item, n int) {
	const most = 128 // members; no extension runs as many between two reports
	for _, m := range slices.Backward(l.members) {
		if len(open) < most && !m.Began.After(claim.At) && among(m) {
			if items := m.open(claim.At, keep); len(items) > 0 {
				open, n = append(open, items), n+len(items)
			}
		}
	}
	slices.Reverse(open)
	return open, n
}

// near reports whether a stranger began in the claim's call, or had not long ended.
func (m *member) near(claim *usage.Charge) bool {
	return m.beganIn(claim) || len(m.Charges) > 0 && claim.At.Sub(m.Charges[len(m.Charges)-1].End()) <= Delay
}

func (m *member) beganIn(claim *usage.Charge) bool { return !m.Began.Before(claim.At.Add(-claim.Took)) }

// plausible asks more of strangers than that their counts agree.
func plausible(found []item, claim *usage.Charge) bool {
	var last time.Time
	for _, it := range found {
		if end := it.charge().End(); end.After(last) {
			last = end
		}
	}
	return !slices.ContainsFunc(found, func(it item) bool {
		otherModel := claim.Source == usage.Extension && claim.Model != it.charge().Model
		return !it.child && !it.related && (otherModel || claim.At.Sub(last) > Delay && !it.beganIn(claim))
	})
}

// oneChild finds a member's next charges. The latest member to fit is the likeliest.
func oneChild(open [][]item, want usage.Usage) (found []item) {
	for _, items := range open {
		var sum usage.Usage
		for i := 0; i < len(items) && size(sum) < size(want); i++ {
			sum.Add(items[i].charge().Usage)
			if sum.Counts() == want.Counts() && (found == nil || items[i].charge().At.After(found[len(found)-1].charge().At)) {
				found = items[:i+1]
			}
		}
	}
	return found
}

// pooled finds all the charges that ended within some stretch of time, which is
// what an extension reports that gathers them as they come.
func pooled(open [][]item, want usage.Usage) []item {
	all := slices.Concat(open...)
	slices.SortStableFunc(all, func(a, b item) int { return a.charge().End().Compare(b.charge().End()) })
	var sum usage.Usage
	for from, to := 0, 0; to < len(all); to++ {
		for sum.Add(all[to].charge().Usage); size(sum) > size(want); from++ {
			sum = sum.Less(all[from].charge().Usage)
		}
		if sum.Counts() == want.Counts() {
			return all[from : to+1]
		}
	}
	return nil
}

// wholeChildren finds some members whose open charges make up the claim together.
func wholeChildren(open [][]item, want usage.Usage) []item {
	const most = 12 // there are two to the power of this many ways to choose
	open = open[max(0, len(open)-most):]
	sums := make([]usage.Usage, len(open))
	for i := range open {
		sums[i] = sumOf(open[i])
	}
	var choose func(n int, left usage.Usage) ([]item, bool)
	choose = func(n int, left usage.Usage) ([]item, bool) {
		for i := n - 1; i >= 0 && left.Counted(); i-- {
			if fits(sums[i], left) {
				if others, ok := choose(i, left.Less(sums[i])); ok {
					return append(others, open[i]...), true
				}
			}
		}
		return nil, !left.Counted()
	}
	found, _ := choose(len(open), want)
	return found
}

// madeWithin takes the children that began and ended inside a tool's call out
// of its claim. The rest is the tool's own work, or a child's that left no session.
func (l *ledger) madeWithin(claim *usage.Charge) usage.Usage {
	var items []item
	for _, m := range l.members {
		if n := len(m.Charges); m.child && n > 0 && m.beganIn(claim) && !m.Charges[n-1].End().After(claim.At) {
			items = append(items, m.open(claim.At, isResponse)...)
		}
	}
	if !fits(sumOf(items), claim.Usage) {
		return usage.Usage{}
	}
	spend(items)
	return sumOf(items)
}
