// Package tally sums the entries of a session. Reports read these sums, which
// are far fewer than the entries. The package does no I/O.
package tally

import (
	"slices"
	"time"

	"pi-metrics/internal/run"
	"pi-metrics/internal/sessions"
	"pi-metrics/internal/speed"
	"pi-metrics/internal/usage"
)

// Slot is the shortest period that a report can pick. Every time zone is a whole
// number of slots from UTC, so a local day or hour never divides one.
const Slot = 15 * time.Minute

// A Tally is the sum of the entries of one session that lie in one Slot, and that
// no grouping of a report tells apart.
type Tally struct {
	At              time.Time // when the first of the entries began
	Run             time.Time // when the run's first request began; zero between runs
	Provider, Model string
	Role            Role
	Sums
	Tools   []Tool
	Samples []Sample // one for each response that completed
}

// A Role says what usage was for.
type Role string

// The roles.
const (
	Own       Role = "own"   // the session's responses
	Aside     Role = "aside" // a tool's own model work, and keeping the cache warm
	Delegated Role = "subagents"
	Summaries Role = "summaries"
)

// A Sample is the length and the times of one completed response.
type Sample struct {
	Output int64
	Took   time.Duration // from the request to the end of the response; 0 if unknown
	TTFT   time.Duration // 0 unless the response was watched
	Rate   speed.Rate    // the zero value unless the rate was measured
}

// Sums are the figures that add up.
type Sums struct {
	Responses int64
	usage.Usage
	Parts          usage.CostParts
	UnpricedTokens int64 // tokens for which Pi had no price
	Failed         [len(usage.Failures)]int64
	Misses         [len(sessions.MissCauses)]Misses
	Runs           int64
	run.Times
}

// Misses are cache misses and their cost.
type Misses struct {
	Count int64
	Cost  float64
}

// Add adds o to s.
func (s *Sums) Add(o *Sums) {
	s.Responses += o.Responses
	s.Usage.Add(o.Usage)
	s.Parts.Add(o.Parts)
	s.UnpricedTokens += o.UnpricedTokens
	for i, n := range o.Failed {
		s.Failed[i] += n
	}
	for i, m := range o.Misses {
		s.Misses[i].Count += m.Count
		s.Misses[i].Cost += m.Cost
	}
	s.Runs += o.Runs
	s.Times.Add(o.Times)
}

// A Tool is the sum of one tool's calls.
type Tool struct {
	Name          string
	Calls, Failed int64
	Took          time.Duration // calls that overlap each count in full
	Estimated     bool          // some calls have only a share of their batch's time
}

// Add adds o's calls to t's.
func (t *Tool) Add(o Tool) {
	t.Calls, t.Failed, t.Took, t.Estimated = t.Calls+o.Calls, t.Failed+o.Failed, t.Took+o.Took, t.Estimated || o.Estimated
}

// AddCalls sums calls into tools, by name.
func AddCalls(tools []Tool, calls []run.ToolCall) []Tool {
	for _, c := range calls {
		i := slices.IndexFunc(tools, func(t Tool) bool { return t.Name == c.Name })
		if i < 0 {
			i, tools = len(tools), append(tools, Tool{Name: c.Name})
		}
		if tools[i].Add(Tool{Calls: 1, Took: c.Took, Estimated: c.Shared}); c.Failed {
			tools[i].Failed++
		}
	}
	return tools
}

// A Model is a model at one provider.
type Model struct{ Provider, Name string }

// A Scope picks tallies. The zero value picks all.
type Scope struct {
	From, To time.Time        // To is just after the end
	Sessions []*sessions.Info // with their subagents
}

// Includes reports whether a time lies in the scope's period.
func (s Scope) Includes(t time.Time) bool {
	return (s.From.IsZero() || !t.Before(s.From)) && (s.To.IsZero() || t.Before(s.To))
}
