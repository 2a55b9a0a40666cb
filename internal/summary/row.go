package summary

import (
	"slices"
	"strings"
	"time"

	"pi-metrics/internal/run"
	"pi-metrics/internal/sessions"
	"pi-metrics/internal/speed"
	"pi-metrics/internal/stats"
	"pi-metrics/internal/tally"
)

// A Row is the sum of a group of tallies. A row by tool has only its Tools.
type Row struct {
	Keys []string // one for each dimension
	tally.Sums
	Runs  int64      // how many runs have a turn in the row
	Tools tally.Tool // all calls, under no name

	// These are parts of the cost.
	SubagentCost, SummaryCost float64
	ResponseCost              float64 // of the responses, those of subagents included
	// LargePrompts is the responses whose prompts had at least LargePrompt tokens.
	LargePrompts struct {
		Responses int64
		Cost      float64
	}

	Speed    *Speed         // nil if there is too little data, and in a total
	Shortage stats.Shortage // why Speed is nil, unless the row is a total
	Rates    Measurements   // the tokens per second of each measured response
	TTFT     Measurements   // in seconds, of each watched response

	First, Last time.Time // when its earliest and its latest tally began

	Model   tally.Model    // of a row by model
	Session *sessions.Info // of a row by session or by run
	ShortID string         // what the session command needs to find Session
	Run     int            // its number in the session; 0 for what lies between runs
	Began   time.Time      // of the run

	keys      keys
	lastRun   runID
	speeds    speedSamples
	reasoning []modelOutput
	finished  bool
}

// LargePrompt is the number of tokens from which a prompt is large.
const LargePrompt = 200_000

type runID struct {
	session *sessions.Info
	began   int64
}

// modelOutput is one model's part of a row's output.
type modelOutput struct {
	model             tally.Model
	output, reasoning int64
}

// Key returns the row's keys as one text.
func (r *Row) Key() string { return strings.Join(r.Keys, ",") }

// OwnCost returns the cost of all but subagents and summaries.
func (r *Row) OwnCost() float64 { return max(0, r.Cost-r.SubagentCost-r.SummaryCost) }

// Unpriced reports whether tokens were used, and Pi had no price for any.
func (r *Row) Unpriced() bool { return r.UnpricedTokens > 0 && r.Cost == 0 }

// Answered reports whether any request got a reply.
func (r *Row) Answered() bool { return r.HasTokens() || r.Cost > 0 || len(r.TTFT) > 0 }

// Notable reports whether a part of the cost is more than rounding could leave over.
func (r *Row) Notable(dollars float64) bool { return dollars > r.Cost/1e6 }

// LargePromptsMatter reports whether large prompts are so much of the cost that a report should say so.
func (r *Row) LargePromptsMatter() bool {
	return r.LargePrompts.Cost > 0 && r.LargePrompts.Cost >= r.Cost/4
}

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
		all.Count += m.Count
		all.Cost += m.Cost
	}
	return all
}

// CostPerResponse returns the mean cost of a response, or nil if none has a price.
func (r *Row) CostPerResponse() *float64 {
	if r.ResponseCost == 0 {
		return nil
	}
	return new(r.ResponseCost / float64(r.Responses))
}

// SecondsPerResponse returns the mean time of a completed response, or nil if none is known.
// A refusal takes almost no time, and would make a model that often fails look quick.
func (r *Row) SecondsPerResponse() *float64 {
	if r.RequestTime == 0 {
		return nil
	}
	return new(r.RequestTime.Seconds() / float64(r.Completed))
}

// ReasoningShare returns the share of the output that was reasoning, or nil if none
// was. Many providers do not count it, so it leaves out the models that report none.
func (r *Row) ReasoningShare() *float64 {
	var output int64
	for _, m := range r.reasoning {
		if m.reasoning > 0 {
			output += m.output
		}
	}
	if output == 0 {
		return nil
	}
	return new(min(1, float64(r.Reasoning)/float64(output)))
}

func (r *Row) add(it *item) {
	r.addSums(it)
	r.countRun(it)
	r.addReasoning(it)
	if !it.At.IsZero() && (r.First.IsZero() || it.At.Before(r.First)) {
		r.First = it.At
	}
	if it.At.After(r.Last) {
		r.Last = it.At
	}
	for _, sample := range it.Samples {
		if sample.TTFT > 0 {
			r.TTFT = append(r.TTFT, sample.TTFT.Seconds())
		}
		if sample.Rate.Basis == speed.Measured {
			r.Rates = append(r.Rates, sample.Rate.PerSecond())
		}
	}
}

func (r *Row) addSums(it *item) {
	sums := it.Sums
	if it.isDelegated {
		// A subagent's time lies within its parent's, and its context is not the parent's.
		sums.Times = run.Times{}
		sums.LargestPrompt = 0
		r.SubagentCost += it.Cost
	} else if it.Role == tally.ForSummaries {
		r.SummaryCost += it.Cost
	}
	r.Add(&sums)
	if it.Responses > 0 {
		r.ResponseCost += it.Cost
	}
	if it.Context >= tally.ContextSizeOf(LargePrompt) {
		r.LargePrompts.Responses += it.Responses
		r.LargePrompts.Cost += it.Cost
	}
	for _, tool := range it.Tools {
		r.Tools.Add(tool)
	}
}

// countRun counts each run once. Remembering the latest run is enough, because a run's tallies come together.
func (r *Row) countRun(it *item) {
	if it.isDelegated || !it.IsOfRun() {
		return
	}
	id := runID{it.session, it.Run.UnixMilli()}
	if id != r.lastRun {
		r.lastRun = id
		r.Runs++
	}
}

func (r *Row) addReasoning(it *item) {
	// A report on a subagent has no count of reasoning.
	if it.Role == tally.ForSubagents && it.Reasoning == 0 {
		return
	}
	i := slices.IndexFunc(r.reasoning, func(m modelOutput) bool { return m.model == it.model })
	if i < 0 {
		i = len(r.reasoning)
		r.reasoning = append(r.reasoning, modelOutput{model: it.model})
	}
	r.reasoning[i].output += it.Output
	r.reasoning[i].reasoning += it.Reasoning
}

// finish works out the figures that need all of the row's responses.
func (r *Row) finish() {
	if r.finished {
		return
	}
	r.finished = true
	slices.Sort(r.Rates)
	slices.Sort(r.TTFT)
	r.Speed = r.speeds.speed()
	if r.Speed == nil {
		r.Shortage = r.speeds.shortage()
	}
	r.speeds = speedSamples{}
}

// Measurements are numbers in ascending order.
type Measurements []float64

// Quantile returns the value below which lies the share q of them,
// between the two nearest measurements, or nil if there are none.
func (s Measurements) Quantile(q float64) *float64 {
	if len(s) == 0 {
		return nil
	}
	rank := q * float64(len(s)-1)
	below := int(rank)
	above := min(below+1, len(s)-1)
	return new(s[below] + (s[above]-s[below])*(rank-float64(below)))
}
