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

// Version must go up whenever the same entries would give other tallies, or those
// would be encoded differently. The history then makes its stored tallies again.
const Version = 4

// A Tally is the sum of the entries of one session that lie in one Slot, and that
// no grouping of a report tells apart.
type Tally struct {
	At              time.Time // when the first of the entries began; zero if they have no time
	Run             time.Time // when the run's first request began; zero between runs
	Provider, Model string
	Requested       string // the model that was asked for, if the server named another
	Thinking        string // Pi's thinking level; empty if unknown
	Context         ContextSize
	Role            Role
	Sums
	Tools   []Tool
	Samples []Sample // one for each response that completed
}

// A Role says what usage was for.
type Role int64

// The roles.
const (
	ForResponses Role = iota // the session's responses
	ForOther                 // a tool's own model work, and keeping the cache warm
	ForSubagents             // a subagent that left no session
	ForSummaries             // compactions and branch summaries
)

// A ContextSize is a range of sizes of a prompt. Zero is unknown, and range n
// begins at ContextBounds[n-1].
type ContextSize int64

// ContextBounds has the number of tokens at which each ContextSize begins.
var ContextBounds = [...]int64{1, 50_000, 100_000, 200_000, 400_000}

// ContextSizeOf returns the range that a prompt of so many tokens is in.
func ContextSizeOf(prompt int64) ContextSize {
	var size ContextSize
	for _, bound := range ContextBounds {
		if prompt >= bound {
			size++
		}
	}
	return size
}

// A Sample is the length and the times of one completed response.
type Sample struct {
	Output int64
	Took   time.Duration // from the request to the end of the response; 0 if unknown
	TTFT   time.Duration // 0 unless the response was watched
	Rate   speed.Rate    // the zero value unless the rate was measured
}

// Sums are the figures that several tallies have together.
type Sums struct {
	Responses int64
	Reported  int64 // those of the responses that are known only from a report on a subagent
	usage.Usage
	Parts          usage.CostParts // scaled to Cost where the provider billed it
	BilledCost     float64         // the part of Cost that the provider billed
	UnpricedTokens int64           // tokens for which Pi had no price
	LargestPrompt  int64           // of one response
	Completed      int64           // the responses that neither failed nor were stopped, without the reported ones
	RequestTime    time.Duration   // of the completed responses, from each request to its end
	Failed         [len(usage.Failures)]int64
	Misses         [len(sessions.MissCauses)]Misses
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
	s.Reported += o.Reported
	s.Usage.Add(o.Usage)
	s.Parts.Add(o.Parts)
	s.BilledCost += o.BilledCost
	s.UnpricedTokens += o.UnpricedTokens
	s.LargestPrompt = max(s.LargestPrompt, o.LargestPrompt)
	s.Completed += o.Completed
	s.RequestTime += o.RequestTime
	for i, n := range o.Failed {
		s.Failed[i] += n
	}
	for i, m := range o.Misses {
		s.Misses[i].Count += m.Count
		s.Misses[i].Cost += m.Cost
	}
	s.Times.Add(o.Times)
}

// A Model is a model at one provider.
type Model struct{ Provider, Name string }

// A ModelUse is a model with the name under which it was asked for. Reports
// need the uses of all sessions, to decide which names are the same model.
type ModelUse struct {
	Model
	Requested string // the model that was asked for, if the server named another
	Answered  bool   // the session's own responses got tokens from it
}

// ModelUses returns each use in the tallies once.
func ModelUses(tallies []Tally) []ModelUse {
	var uses []ModelUse
	for i := range tallies {
		t := &tallies[i]
		use := ModelUse{Model{t.Provider, t.Model}, t.Requested, t.Role == ForResponses && t.HasTokens()}
		if !slices.Contains(uses, use) {
			uses = append(uses, use)
		}
	}
	return uses
}

// IsOfRun reports whether t has responses of one of its session's runs.
func (t *Tally) IsOfRun() bool { return t.Role == ForResponses && !t.Run.IsZero() }

// AppendRun appends the start of t's run to those of a session's earlier tallies, unless it is there.
func (t *Tally) AppendRun(runs []time.Time) []time.Time {
	isListed := len(runs) > 0 && runs[len(runs)-1].Equal(t.Run)
	if !t.IsOfRun() || isListed {
		return runs
	}
	return append(runs, t.Run)
}

// A Scope picks tallies. The zero value picks all.
type Scope struct {
	From, To time.Time        // To is just after the end
	Sessions []*sessions.Info // with their subagents
}

// Includes reports whether a time lies in the scope's period.
func (s Scope) Includes(t time.Time) bool {
	return (s.From.IsZero() || !t.Before(s.From)) && (s.To.IsZero() || t.Before(s.To))
}
