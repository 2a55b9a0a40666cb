package oldformat

import (
	"math"
	"slices"
	"time"

	"pi-metrics/internal/sessions"
	"pi-metrics/internal/usage"
)

// reports1 is format 1's rule for subagents. It drops a report that equals one
// response of another session, or the sum of all that session's responses.
type reports1 struct {
	held     []*report1
	byCounts map[usage.Counts][]*report1
	sums     []*sum1
	sumOf    map[*session1]*sum1
}

type report1 struct {
	sessions.Entry
	session *session1
	matched bool
}

// A sum1 is a session's responses as one charge, with the time of the last of them.
type sum1 struct {
	usage.Charge
	session *session1
	matched bool // one of the responses was reported by itself
}

// hold keeps a report until the responses have been read.
func (r *reports1) hold(s *session1, e sessions.Entry) {
	if r.held == nil {
		r.byCounts = map[usage.Counts][]*report1{}
		r.sumOf = map[*session1]*sum1{}
	}
	report := &report1{Entry: e, session: s}
	r.held = append(r.held, report)
	if e.HasTokens() {
		r.byCounts[e.Counts()] = append(r.byCounts[e.Counts()], report)
	}
}

func (r *reports1) match(s *session1, response *usage.Charge) {
	if r.held == nil {
		return
	}
	sum := r.sumOf[s]
	if sum == nil {
		sum = &sum1{session: s}
		r.sumOf[s] = sum
		r.sums = append(r.sums, sum)
	}
	sum.Add(response.Usage)
	if response.At.After(sum.At) {
		sum.At = response.At
		sum.Took = response.Took
		sum.Model = response.Model
	}
	if r.dropReportOf(s, response) {
		sum.matched = true
	}
}

// dropReportOf marks the report that repeats a charge of s, and reports whether there was one.
func (r *reports1) dropReportOf(s *session1, charge *usage.Charge) bool {
	for _, report := range r.byCounts[charge.Counts()] {
		isSameModel := report.Model == charge.Model || report.Model == "" && math.Abs(report.Cost-charge.Cost) < 1e-9
		delay := report.At.Sub(charge.At)
		isSoonAfter := delay >= -time.Second && delay <= charge.Took+2*time.Minute
		if !report.matched && report.session != s && isSameModel && isSoonAfter {
			report.matched = true
			return true
		}
	}
	return false
}

// unmatched returns the reports that count, once all responses have been read.
func (r *reports1) unmatched() []*report1 {
	slices.SortStableFunc(r.sums, func(a, b *sum1) int { return a.At.Compare(b.At) })
	for _, sum := range r.sums {
		if !sum.matched {
			r.dropReportOf(sum.session, &sum.Charge)
		}
	}
	return slices.DeleteFunc(r.held, func(report *report1) bool { return report.matched })
}
