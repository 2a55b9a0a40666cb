package family

import (
	"time"

	"pi-metrics/internal/usage"
)

// A candidate is a Candidate, and what has been found out about it so far.
type candidate struct {
	*Candidate
	namesParent bool // its header's parentSession is the parent
	inFolder    bool // it lies under a directory that is named after the parent's file
	isSubagent  bool
	matched     []bool // for each charge: an earlier report has repeated it
}

// A chargeRef points to one charge of a candidate, so that the charge can be marked as matched.
type chargeRef struct {
	owner *candidate
	index int
}

func (ref chargeRef) charge() *usage.Charge { return &ref.owner.Charges[ref.index] }

// A chargeFilter says which of a subagent's charges a report includes. Extensions
// differ on whether a subagent's compactions and tools are part of its usage.
type chargeFilter func(*usage.Charge) bool

func responsesOnly(c *usage.Charge) bool { return c.Source == usage.Response }
func allCharges(*usage.Charge) bool      { return true }

// unmatched returns the charges that a report at the given time may be the first to repeat.
func (c *candidate) unmatched(at time.Time, include chargeFilter) []chargeRef {
	var refs []chargeRef
	for i := range c.Charges {
		charge := &c.Charges[i]
		if !c.matched[i] && !charge.At.After(at) && charge.HasTokens() && include(charge) {
			refs = append(refs, chargeRef{c, i})
		}
	}
	return refs
}

// totalUntil returns the usage of the charges up to the given time, and their number.
func (c *candidate) totalUntil(at time.Time, include chargeFilter) (sum usage.Usage, count int64) {
	for i := range c.Charges {
		charge := &c.Charges[i]
		if !charge.At.After(at) && include(charge) {
			sum.Add(charge.Usage)
			count++
		}
	}
	return sum, count
}

// end returns when the candidate's last charge ended.
func (c *candidate) end() time.Time {
	if len(c.Charges) == 0 {
		return c.Began
	}
	return c.Charges[len(c.Charges)-1].End()
}

// beganSinceCallOf reports whether the candidate began after the start of the tool call that made a report.
func (c *candidate) beganSinceCallOf(report *usage.Charge) bool {
	return !c.Began.Before(report.At.Add(-report.Took))
}

// isRelated reports whether anything but its counts ties the candidate to the parent.
func (c *candidate) isRelated() bool { return c.isSubagent || c.namesParent }

// mayBeIn reports whether a report could include the candidate's work. With nothing to tie it
// to the parent, the candidate must have been at work just before. If it had by then
// used more tokens than the report has, it was at work on something else.
func (c *candidate) mayBeIn(report *usage.Charge) bool {
	if c.isRelated() {
		return true
	}
	wasAtWork := c.beganSinceCallOf(report) || report.At.Sub(c.end()) <= ReportDelay
	return wasAtWork && !c.usedMoreThan(report.Tokens(), report.At.Add(-ReportDelay))
}

// usedMoreThan reports whether the responses before the given time have more than so many tokens.
// It stops early, so that a long session in another terminal is quickly ruled out.
func (c *candidate) usedMoreThan(tokens int64, before time.Time) bool {
	var used int64
	for i := 0; i < len(c.Charges) && used <= tokens; i++ {
		charge := &c.Charges[i]
		if responsesOnly(charge) && charge.At.Before(before) {
			used += charge.Tokens()
		}
	}
	return used > tokens
}

// markMatched notes that a report has repeated these charges, which makes their sessions subagents.
func markMatched(refs []chargeRef) {
	for _, ref := range refs {
		ref.owner.matched[ref.index] = true
		ref.owner.isSubagent = true
	}
}

func sumOf(refs []chargeRef) (sum usage.Usage) {
	for _, ref := range refs {
		sum.Add(ref.charge().Usage)
	}
	return sum
}

// fitsIn reports whether no count of part is larger than that of whole.
func fitsIn(part, whole usage.Usage) bool { return !part.Minus(whole).HasTokens() }
