package history

import (
	"slices"
	"strings"
	"time"

	"pi-metrics/internal/family"
	"pi-metrics/internal/run"
	"pi-metrics/internal/sessions"
	"pi-metrics/internal/speed"
	"pi-metrics/internal/usage"
)

// Slot is the finest that tallies tell time. No time zone's hours divide one.
const Slot = 15 * time.Minute

// A Tally is what counts of one run's use of one model within one Slot.
type Tally struct {
	At              time.Time // of its first charge
	Run             time.Time // when the run's first request began; zero between runs
	Provider, Model string
	Role            Role
	Sums
	Tools []Tool

	// For each completed response that has them:
	Durations []speed.Sample
	TTFTs     []float64 // seconds
	Rates     []float64 // measured tokens per second
}

// A Role is what usage was for.
type Role string

// The roles.
const (
	Own       Role = "own"   // the session's responses
	Aside     Role = "aside" // a tool's own model work, and keeping the cache warm
	Delegated Role = "subagents"
	Summaries Role = "summaries"
)

// Sums are the figures that add up.
type Sums struct {
	Responses int64
	usage.Usage
	Parts  usage.CostParts
	Failed [len(usage.Failures)]int64
	Misses [len(sessions.MissCauses)]Misses

	TimedTokens float64 // of the responses whose rate was measured
	TimedTime   time.Duration

	Times // of the runs that began here
}

// Misses are cache misses and their cost.
type Misses struct {
	Count int64
	Cost  float64
}

// Times says how long runs took, and on what. No moment is in two of the parts.
type Times struct {
	Runs                                   int64
	Elapsed                                time.Duration
	ModelTime, ToolTime, Retrying, Dialogs time.Duration
}

// A Tool is the calls of one tool that had a result.
type Tool struct {
	Name          string
	Calls, Failed int64
	Took          time.Duration // overlaps add
	Estimated     bool          // some calls have only a share of their batch's time
}

// Add adds o to s.
func (s *Sums) Add(o *Sums) {
	s.Responses += o.Responses
	s.Usage.Add(o.Usage)
	s.Parts.Add(o.Parts)
	for i, n := range o.Failed {
		s.Failed[i] += n
	}
	for i, m := range o.Misses {
		s.Misses[i].Count += m.Count
		s.Misses[i].Cost += m.Cost
	}
	s.TimedTokens += o.TimedTokens
	s.TimedTime += o.TimedTime
	s.Runs += o.Runs
	s.Elapsed += o.Elapsed
	s.ModelTime += o.ModelTime
	s.ToolTime += o.ToolTime
	s.Retrying += o.Retrying
	s.Dialogs += o.Dialogs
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

// tallyUp sums a session's rows, which are in order of time. A run that was not
// watched is timed by its rows.
func tallyUp(rows []row, watched map[int64]Times) []*Tally {
	type key struct {
		slot, run       int64
		provider, model string
		role            Role
	}
	var (
		tallies []*Tally
		byKey   = map[key]*Tally{}
		runs    = map[int64]*Times{}
		last    key
		t       *Tally
	)
	for i := range rows {
		r := &rows[i]
		if k := (key{r.key().at / Slot.Milliseconds(), millis(r.Run), r.Provider, r.Model, roleOf(&r.Charge)}); t == nil || k != last {
			if last, t = k, byKey[k]; t == nil {
				t = &Tally{At: r.At, Run: r.Run, Provider: r.Provider, Model: r.Model, Role: k.role}
				byKey[k], tallies = t, append(tallies, t)
			}
		}
		t.add(r)
		if last.run == 0 {
			continue
		}
		if runs[last.run] == nil {
			runs[last.run], t.Runs = &t.Times, 1
		}
		runs[last.run].add(r)
	}
	for began, times := range runs {
		if seen, ok := watched[began]; ok {
			*times = seen
		}
	}
	return tallies
}

func roleOf(c *usage.Charge) Role {
	switch {
	case c.Source == usage.Summary:
		return Summaries
	case family.Delegated(c):
		return Delegated
	case c.Source != usage.Response:
		return Aside
	}
	return Own
}

func (t *Tally) add(r *row) {
	t.Usage.Add(r.Usage)
	t.Parts.Add(r.Parts)
	if r.Source != usage.Response {
		return
	}
	t.Responses++
	t.Tools = AddCalls(t.Tools, r.Calls)
	if r.Stop == run.Failed {
		kind := slices.Index(usage.Failures[:], r.Failure)
		if kind < 0 {
			kind = slices.Index(usage.Failures[:], usage.OtherFailure)
		}
		t.Failed[kind]++
	}
	if cause := slices.Index(sessions.MissCauses[:], r.Miss.Cause); cause >= 0 {
		t.Misses[cause].Count++
		t.Misses[cause].Cost += r.Miss.Cost
	}
	if r.unusualStop() != "" {
		return
	}
	if r.Output > 0 && r.Took > 0 {
		t.Durations = append(t.Durations, speed.Sample{Output: r.Output, Took: r.Took})
	}
	if r.ttft > 0 {
		t.TTFTs = append(t.TTFTs, r.ttft.Seconds())
	}
	if r.rate.Basis == speed.Measured {
		t.Rates = append(t.Rates, r.rate.PerSecond())
		t.TimedTokens += r.rate.Tokens
		t.TimedTime += r.rate.Time
	}
}

func (t *Times) add(r *row) {
	t.Elapsed = max(t.Elapsed, r.End().Add(r.ToolTime).Sub(r.Run))
	if r.Source == usage.Response {
		t.ModelTime += r.Took
		t.Retrying += r.Backoff
	}
	if r.asksUser() {
		t.Dialogs += r.ToolTime
	} else {
		t.ToolTime += r.ToolTime
	}
}

// asksUser goes by the tools' names, since a file does not show a dialog. An
// answer can take all night, and would pass for the time that tools take.
func (r *row) asksUser() bool {
	return slices.ContainsFunc(r.Calls, func(c run.ToolCall) bool {
		name := strings.ToLower(c.Name)
		return name == "ask" || strings.Contains(name, "ask_user") || strings.Contains(name, "question")
	})
}
