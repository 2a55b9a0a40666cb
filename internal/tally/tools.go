package tally

import (
	"slices"
	"time"

	"pi-metrics/internal/run"
)

// A Tool is the sum of one tool's calls.
type Tool struct {
	Name          string
	Calls, Failed int64
	Nested        int64         // those of the calls that another tool made
	Took          time.Duration // without waiting for the user; calls that overlap each count in full
	Estimated     bool          // some calls have only a share of their batch's time
}

// Add adds o's calls to t's.
func (t *Tool) Add(o Tool) {
	t.Calls += o.Calls
	t.Failed += o.Failed
	t.Nested += o.Nested
	t.Took += o.Took
	t.Estimated = t.Estimated || o.Estimated
}

// TimePerCall returns the mean time of a call.
func (t *Tool) TimePerCall() time.Duration { return t.Took / time.Duration(max(1, t.Calls)) }

// AddCalls adds the calls of one turn to the tools of their names.
func AddCalls(tools []Tool, calls []run.ToolCall) []Tool {
	asksUser := slices.ContainsFunc(calls, run.ToolCall.AsksUser)
	for _, call := range calls {
		one := Tool{Calls: 1, Took: call.Took, Estimated: call.Shared}
		// A share of a batch that waited for the user is a share of that wait.
		if asksUser && (call.Shared || call.AsksUser()) {
			one.Took = 0
		}
		if call.Failed {
			one.Failed = 1
		}
		if call.Nested {
			one.Nested = 1
		}

		i := slices.IndexFunc(tools, func(t Tool) bool { return t.Name == call.Name })
		if i < 0 {
			i = len(tools)
			tools = append(tools, Tool{Name: call.Name})
		}
		tools[i].Add(one)
	}
	return tools
}
