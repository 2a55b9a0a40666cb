package summary

import (
	"slices"
	"strings"
	"time"

	"pi-metrics/internal/sessions"
	"pi-metrics/internal/speed"
	"pi-metrics/internal/tally"
)

// A Row is the sum of a group of tallies. One of a tool has only its Tools.
type Row struct {
	Keys []string // one for each dimension
	tally.Sums
	Tools tally.Tool // all calls, under no name

	SubagentCost, SummaryCost float64 // parts of the cost

	Speed       *Speed // nil if there is too little to go by, and in a total
	Rates, TTFT Sample // of single responses: measured tokens per second, and seconds

	First, Last time.Time // of its tallies that have a time

	Model   tally.Model    // of a row by model
	Session *sessions.Info // of a row by session or by run
	ShortID string         // what the session command needs to find Session
	Run     int            // its number in the session; 0 for what lies between runs
	Began   time.Time      // of the run

	keys   keys
	speeds speedSamples
	closed bool
}

// Key returns the row's keys as one text.
func (r *Row) Key() string { return strings.Join(r.Keys, ",") }

// OwnCost returns the cost of all but subagents and summaries.
func (r *Row) OwnCost() float64 { return max(0, r.Cost-r.SubagentCost-r.SummaryCost) }

// Unpriced reports whether tokens were used, and Pi had no price for any.
func (r *Row) Unpriced() bool { return r.Counted() && r.Cost == 0 }

// Answered reports whether any request got a reply.
func (r *Row) Answered() bool { return r.Counted() || r.Cost > 0 || len(r.TTFT) > 0 }

// Notable reports whether a part of the cost is more than rounding could leave over.
func (r *Row) Notable(dollars float64) bool { return dollars > r.Cost/1e6 }

// Failures returns how many responses failed.
func (r *Row) Failures() (n int64) {
	for _, failed := range r.Failed {
		n += failed
	}
	return n
}

// AllMisses returns the cache misses of every cause.
func (r *Row) AllMisses() (all tally.Misses) {
	for _, m := range r.Misses {
		all.Count, all.Cost = all.Count+m.Count, all.Cost+m.Cost
	}
	return all
}

func (r *Row) add(f *fact) {
	switch before, runs := r.Times, r.Runs; {
	case f.delegated:
		r.Add(&f.Sums)
		r.SubagentCost += f.Cost
		r.Times, r.Runs = before, runs // its time lies within its parent's
	case f.Role == tally.Summaries:
		r.SummaryCost += f.Cost
		fallthrough
	default:
		r.Add(&f.Sums)
	}
	if !f.At.IsZero() && (r.First.IsZero() || f.At.Before(r.First)) {
		r.First = f.At
	}
	if f.At.After(r.Last) {
		r.Last = f.At
	}
	for _, tool := range f.Tools {
		r.Tools.Add(tool)
	}
	for _, s := range f.Samples {
		if s.TTFT > 0 {
			r.TTFT = append(r.TTFT, s.TTFT.Seconds())
		}
		if s.Rate.Basis == speed.Measured {
			r.Rates = append(r.Rates, s.Rate.PerSecond())
		}
	}
}

func (r *Row) close() {
	if !r.closed {
		slices.Sort(r.Rates)
		slices.Sort(r.TTFT)
		r.Speed, r.speeds, r.closed = r.speeds.speed(), speedSamples{}, true
	}
}

// A Sample is measurements in ascending order.
type Sample []float64

// Quantile returns the value below which lies the share q of the sample,
// between the two nearest measurements, or nil if there are none.
func (s Sample) Quantile(q float64) *float64 {
	if len(s) == 0 {
		return nil
	}
	rank := q * float64(len(s)-1)
	below := int(rank)
	above := min(below+1, len(s)-1)
	return new(s[below] + (s[above]-s[below])*(rank-float64(below)))
}
