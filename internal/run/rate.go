package run

import (
	"pi-metrics/internal/speed"
	"pi-metrics/internal/usage"
)

// Usage sums the responses that have ended. It is not known if none has yet,
// or if there was output and the provider counted none of it.
func (r *Record) Usage() (sum usage.Usage, known bool) {
	streamed := r.Streamed && r.Live == nil
	for i := range r.Turns {
		sum.Add(r.Turns[i].Usage)
		streamed = streamed || r.Turns[i].Streamed
	}
	return sum, sum.Counted() || !streamed && (r.Live == nil || len(r.Turns) > 0)
}

// Rate returns the speed of generation.
func (r *Record) Rate() speed.Rate {
	var pool speed.Pool
	for i := range r.Turns {
		pool.Add(r.Turns[i].Rate)
	}
	rate := pool.Rate()
	switch {
	case r.Live == nil || !r.Live.Streaming:
		return rate
	case rate.Basis == speed.Floor && r.Live.Rate.Basis != speed.Absent:
		return r.Live.Rate
	}
	return rate.Add(r.Live.Rate).AtBest(speed.Estimated)
}

// PlainRate returns the speed by the plain rule.
func (r *Record) PlainRate() speed.Rate {
	var sum speed.Rate
	for i := range r.Turns {
		sum = sum.Add(r.Turns[i].Plain)
	}
	return sum
}
