package history

import (
	"math"
	"slices"
	"time"

	"pi-metrics/internal/sessions"
	"pi-metrics/internal/usage"
)

// claims1 drops a claim that is one response of another session, or the sum of them all.
type claims1 struct {
	held     []*claim1
	byCounts map[usage.Counts][]*claim1
	sums     []*sum1
	sumOf    map[*sessions.Info]*sum1
}

type claim1 struct {
	row
	session *sessions.Info
	matched bool
}

// A sum1 is a session's responses as one charge, timed by the last of them.
type sum1 struct {
	usage.Charge
	session *sessions.Info
	matched bool // some response was claimed by itself
}

func (c *claims1) hold(s *sessions.Info, r row) {
	if c.held == nil {
		c.byCounts, c.sumOf = map[usage.Counts][]*claim1{}, map[*sessions.Info]*sum1{}
	}
	claim := &claim1{row: r, session: s}
	if c.held = append(c.held, claim); r.Counted() {
		c.byCounts[r.Counts()] = append(c.byCounts[r.Counts()], claim)
	}
}

func (c *claims1) match(s *sessions.Info, response *usage.Charge) {
	if c.held == nil {
		return
	}
	sum := c.sumOf[s]
	if sum == nil {
		sum = &sum1{session: s}
		c.sumOf[s], c.sums = sum, append(c.sums, sum)
	}
	if sum.Add(response.Usage); response.At.After(sum.At) {
		sum.At, sum.Took, sum.Model = response.At, response.Took, response.Model
	}
	sum.matched = c.drop(s, response) || sum.matched
}

func (c *claims1) drop(s *sessions.Info, charge *usage.Charge) bool {
	for _, claim := range c.byCounts[charge.Counts()] {
		sameModel := claim.Model == charge.Model || claim.Model == "" && math.Abs(claim.Cost-charge.Cost) < 1e-9
		after := claim.At.Sub(charge.At)
		if !claim.matched && claim.session != s && sameModel && after >= -time.Second && after <= charge.Took+2*time.Minute {
			claim.matched = true
			return true
		}
	}
	return false
}

func (c *claims1) unmatched() []*claim1 {
	slices.SortStableFunc(c.sums, func(a, b *sum1) int { return a.At.Compare(b.At) })
	for _, sum := range c.sums {
		if !sum.matched {
			c.drop(sum.session, &sum.Charge)
		}
	}
	return slices.DeleteFunc(c.held, func(claim *claim1) bool { return claim.matched })
}
