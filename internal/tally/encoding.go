package tally

import (
	"pi-metrics/internal/codec"
	"pi-metrics/internal/sessions"
)

// Encode returns a session's tallies as they are stored.
func Encode(tallies []Tally) []byte {
	return codec.Encode(len(tallies), func(c *codec.Coder, i int) { tallies[i].code(c) })
}

// Decode reads each stored tally into t, whose memory it reuses, and calls visit.
func Decode(data []byte, t *Tally, visit func()) error { return codec.Decode(data, t.code, visit) }

// code lists the stored fields. They can change freely, as long as Version goes up.
func (t *Tally) code(c *codec.Coder) {
	c.Times(&t.At, &t.Run)
	c.Texts(&t.Provider, &t.Model, &t.Requested, &t.Thinking)
	c.Ints((*int64)(&t.Context), (*int64)(&t.Role), &t.Responses, &t.Reported, &t.Completed, &t.UnpricedTokens, &t.LargestPrompt)
	sessions.CodeUsage(c, &t.Usage)
	c.Floats(&t.BilledCost, &t.Parts.Input, &t.Parts.Output, &t.Parts.CacheRead, &t.Parts.CacheWrite)
	c.Durations(&t.RequestTime, &t.Elapsed, &t.ModelTime, &t.ToolTime, &t.Retrying, &t.Dialogs)
	for i := range t.Failed {
		c.Ints(&t.Failed[i])
	}
	for i := range t.Misses {
		c.Ints(&t.Misses[i].Count)
		c.Floats(&t.Misses[i].Cost)
	}

	for i := range codec.List(c, &t.Tools) {
		tool := &t.Tools[i]
		c.Texts(&tool.Name)
		c.Ints(&tool.Calls, &tool.Failed, &tool.Nested)
		c.Durations(&tool.Took)
		c.Bools(&tool.Estimated)
	}
	for i := range codec.List(c, &t.Samples) {
		sample := &t.Samples[i]
		c.Ints(&sample.Output)
		c.Durations(&sample.Took, &sample.TTFT)
		sessions.CodeMeasuredRate(c, &sample.Rate)
	}
}
