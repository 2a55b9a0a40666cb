package run

import (
	"slices"

	"pi-metrics/internal/speed"
	"pi-metrics/internal/usage"
)

// Usage sums the responses that have ended, without any stale output count.
func (r *Record) Usage() (sum usage.Usage, known bool) {
	// While the run goes on, only the responses that have ended are expected to have counts.
	hadOutput := r.Streamed && r.Live == nil
	for i := range r.Turns {
		u := r.Turns[i].Usage
		if r.Turns[i].Stale {
			u.Output = 0
			u.Reasoning = 0
		}
		sum.Add(u)
		hadOutput = hadOutput || r.Turns[i].Streamed
	}
	awaitsFirstResponse := r.Live != nil && len(r.Turns) == 0
	providerGaveNoCounts := hadOutput && !sum.HasTokens()
	return sum, !awaitsFirstResponse && !providerGaveNoCounts
}

// Output returns the generated tokens. They may be unknown where the prompt's are not.
func (r *Record) Output() (tokens int64, known bool) {
	sum, known := r.Usage()
	hasStaleCount := slices.ContainsFunc(r.Turns, func(t Turn) bool { return t.Stale })
	hasOnlyStaleCounts := hasStaleCount && sum.Output == 0
	return sum.Output, known && !hasOnlyStaleCounts
}

// judge gives each turn its rate, which depends on the evidence of all of them.
func (r *Recording) judge() {
	for i, rate := range speed.Judge(r.readings) {
		r.record.Turns[i].Rate = rate
	}
}

// Rate returns the speed of generation.
func (r *Record) Rate() speed.Rate {
	if r.Shown.Basis != speed.Absent {
		return r.Shown
	}
	var rate speed.Rate
	for i := range r.Turns {
		rate = rate.AddBest(r.Turns[i].Rate)
	}
	if r.Live == nil || !r.Live.Streaming {
		return rate
	}
	rate.Basis = min(rate.Basis, speed.Estimated)
	return rate.AddBest(r.Live.Rate)
}

// PlainRate returns the speed by the plain rule.
func (r *Record) PlainRate() speed.Rate {
	var sum speed.Rate
	for i := range r.Turns {
		sum = sum.Add(r.Turns[i].Plain)
	}
	return sum
}
