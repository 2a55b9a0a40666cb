// Package family decides which sessions are a parent's subagents, and how much
// of what the parent reported of them is also in their own sessions.
//
// A child's own charges always count, since they name its models and times. A
// parent's claims count for what is left. The package does no I/O, and its
// answer depends on the sessions alone, not on the order in which they were found.
package family

import (
	"slices"
	"strings"
	"time"

	"pi-metrics/internal/usage"
)

// Delay is how long after a stranger's last response a claim may be taken for its report.
const Delay = 2 * time.Minute

// A Parent is a session that may have subagents.
type Parent struct {
	Handle  string
	Claims  []usage.Charge // in order of time
	Batches []Batch        // of tool calls
}

// A Batch is a time in which tools ran.
type Batch struct{ From, To time.Time }

// A Candidate is a session that may be a subagent.
type Candidate struct {
	Handle  string
	Folder  string // the handle of the session under whose directory it lies
	Origin  string // that of its parentSession
	Began   time.Time
	Charges []usage.Charge // its own, in order of time
}

// A Settlement is what counts of a parent's claims.
type Settlement struct {
	// Counted has, for each claim, a charge for each part of it that no child holds.
	Counted [][]usage.Charge
	// Children says of each candidate whether it is the parent's subagent.
	Children []bool
}

// Settle matches a parent's claims with the candidates' charges.
func Settle(p Parent, candidates []Candidate) Settlement {
	l := ledger{told: map[told]bool{}}
	for i := range candidates {
		l.members = append(l.members, p.memberOf(&candidates[i]))
	}
	s := Settlement{Counted: make([][]usage.Charge, len(p.Claims))}
	for i := range p.Claims {
		s.Counted[i] = l.settle(&p.Claims[i])
	}
	for _, m := range l.members {
		s.Children = append(s.Children, m.child)
	}
	return s
}

func (p Parent) memberOf(c *Candidate) *member {
	// A background child's session is made just after the call that starts it returns.
	const start = time.Second
	inCall := func(b Batch) bool { return !c.Began.Before(b.From) && !c.Began.After(b.To.Add(start)) }
	m := &member{Candidate: c, spent: make([]bool, len(c.Charges))}
	// A user's fork has an origin too.
	m.related = p.Handle != "" && c.Origin == p.Handle
	m.child = p.Handle != "" && c.Folder == p.Handle || m.related && slices.ContainsFunc(p.Batches, inCall)
	return m
}

// A ledger keeps track of which charges a claim has been found to repeat.
type ledger struct {
	members []*member
	told    map[told]bool
}

// told is a report on a child. Asking after a finished child gives it again.
type told struct {
	handle string
	counts usage.Counts
}

func (l *ledger) settle(claim *usage.Charge) (counted []usage.Charge) {
	rest := *claim
	rest.Subagents = nil
	for _, child := range claim.Subagents {
		rest.Usage, rest.Parts = rest.Less(child.Usage), usage.CostParts{}
		part := usage.Charge{Source: claim.Source, At: claim.At, Took: claim.Took, Via: "subagent", Usage: child.Usage}
		part.Provider, part.Model = splitModel(child.Model)
		if part.Usage = l.unheld(&part, Handle(child.File)); part.Counted() {
			counted = append(counted, part)
		}
	}
	switch {
	case !rest.Counted():
		if claim.Subagents == nil && rest.Cost > 0 {
			counted = append(counted, rest)
		}
	case !l.match(&rest):
		if held := l.madeWithin(&rest); held.Counted() {
			rest.Usage, rest.Parts = rest.Less(held), usage.CostParts{}
		}
		if rest.Counted() {
			counted = append(counted, rest)
		}
	}
	return counted
}

// unheld returns how much of the report on one child is counted nowhere else.
func (l *ledger) unheld(part *usage.Charge, handle string) usage.Usage {
	if handle != "" {
		report := told{handle, part.Counts()}
		if l.told[report] {
			return usage.Usage{}
		}
		l.told[report] = true
		if i := slices.IndexFunc(l.members, func(m *member) bool { return m.Handle == handle }); i >= 0 {
			m := l.members[i]
			m.child = true
			spend(m.open(part.At, anyCharge))
			return part.Less(m.total(part.At, anyCharge))
		}
	}
	if l.match(part) {
		return usage.Usage{}
	}
	return part.Usage
}

// Delegated reports whether a counted claim is of a subagent, and not of a tool's
// own work. Where it does not list its children, there is only its name to go by.
func Delegated(c *usage.Charge) bool { return strings.Contains(strings.ToLower(c.Via), "agent") }

// splitModel takes a model as Pi's --model does.
func splitModel(given string) (provider, model string) {
	for _, level := range []string{":off", ":minimal", ":low", ":medium", ":high", ":xhigh", ":max"} {
		given = strings.TrimSuffix(given, level)
	}
	if provider, model, ok := strings.Cut(given, "/"); ok {
		return provider, model
	}
	return "", given
}
