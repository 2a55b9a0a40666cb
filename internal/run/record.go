// Package run turns the events of Pi's agent into one record of each run.
// It does no I/O and reads no clock: times come in with the events.
package run

import (
	"slices"
	"time"

	"pi-metrics/internal/family"
	"pi-metrics/internal/speed"
	"pi-metrics/internal/usage"
)

// A Record is a run from its prompt to its settling, or the run so far.
// The history stores it as JSON.
type Record struct {
	Elapsed  time.Duration  `json:"elapsed"`
	Finished time.Time      `json:"finished"`
	Stop     Stop           `json:"stop"`
	Streamed bool           `json:"streamed"` // some turn had a delta
	TTFT     time.Duration  `json:"ttft"`     // of the first such turn
	Turns    []Turn         `json:"turns"`
	Extras   []usage.Charge `json:"extras"` // compactions, subagents and the like
	Spans    []Span         `json:"spans"`  // they follow one another from the run's start

	// Shown is the rate that the line showed. Only records from an older history have
	// it, because their turns lack what Rate needs.
	Shown speed.Rate `json:"shown,omitzero"`

	// Live is set while the run goes on.
	Live *Live `json:"-"`
	// Today is set only for a template that shows it, and only once it is known.
	Today *DayCost `json:"-"`
}

// A DayCost is the cost of one day in all sessions.
type DayCost struct {
	Dollars     float64
	LacksPrices bool // Pi had no price for some of the tokens
}

// Add adds a charge to the cost.
func (d *DayCost) Add(c usage.Charge) {
	d.Dollars += c.Cost
	d.LacksPrices = d.LacksPrices || c.UnpricedTokens() > 0
}

// Live is what only a run in progress has.
type Live struct {
	Doing     Activity
	Streaming bool
	Rate      speed.Rate // of the response that is streaming
}

// Stop is how a response or a run ended.
type Stop string

// The ways to end.
const (
	Completed Stop = "completed"
	Aborted   Stop = "aborted"
	Failed    Stop = "failed"
)

// StopOf returns how a response ended, from Pi's stop reason and the kind of its
// error. An error of no kind only says that the user stopped the request.
func StopOf(reason string, failure usage.Failure) Stop {
	switch {
	case failure != "":
		return Failed
	case reason == "aborted" || reason == "error":
		return Aborted
	}
	return Completed
}

// A Reply is an assistant message, without its text.
type Reply struct {
	usage.Charge
	Stop     Stop `json:"stop"`
	Tools    int  `json:"tools"`
	Redacted bool `json:"-"` // the provider withheld some of the thinking
}

// A Turn is one request and its reply.
type Turn struct {
	Reply
	Duration time.Duration `json:"duration"`
	Streamed bool          `json:"streamed"`
	Thought  bool          `json:"thought"` // it had a thinking block
	TTFT     time.Duration `json:"ttft"`
	Rate     speed.Rate    `json:"rate"`
	Plain    speed.Rate    `json:"plain"`
	Stale    bool          `json:"stale,omitempty"` // it was cut short before the provider updated its output count

	Calls    []ToolCall    `json:"calls,omitempty"`     // those that got a result, in the order of their ends
	ToolTime time.Duration `json:"tool_time,omitempty"` // from the reply's end to the end of its last call
	Backoff  time.Duration `json:"backoff,omitempty"`   // Pi's wait to retry a failure, until it did or was stopped
}

// An Activity is what a run was doing. It does one at a time.
type Activity string

// The activities.
const (
	Waiting    Activity = "waiting" // for the model to begin
	Thinking   Activity = "thinking"
	Writing    Activity = "writing"
	Responding Activity = "responding" // any of the three above, in a run that was not watched
	Compacting Activity = "compacting"
	Tools      Activity = "tools"
	Dialog     Activity = "dialog"   // waiting for the user
	Retrying   Activity = "retrying" // waiting to try a failed request again
	Other      Activity = "other"    // authentication, Pi and its extensions
)

// modelActivities are those in which a request to a model is going on.
var modelActivities = []Activity{Waiting, Thinking, Writing, Responding, Compacting}

// A Span is an unbroken stretch of one activity.
type Span struct {
	Activity Activity      `json:"activity"`
	Length   time.Duration `json:"length"`
}

// Spent returns the time spent on the given activities.
func (r *Record) Spent(on ...Activity) time.Duration {
	var sum time.Duration
	for _, s := range r.Spans {
		if slices.Contains(on, s.Activity) {
			sum += s.Length
		}
	}
	return sum
}

// ModelTime returns the time spent on requests.
func (r *Record) ModelTime() time.Duration { return r.Spent(modelActivities...) }

// ExtraCharges returns the extras, with a charge for each subagent that they report.
func (r *Record) ExtraCharges() []usage.Charge {
	return slices.Concat(family.Match(family.Parent{Reports: r.Extras}, nil).Remainders...)
}

// TotalCost returns the cost of the responses and of the extras.
func (r *Record) TotalCost() float64 {
	sum, _ := r.Usage()
	for _, c := range r.ExtraCharges() {
		sum.Add(c.Usage)
	}
	return sum.Cost
}

// Model returns the model that answered last or, if none did, was asked last.
func (r *Record) Model() string {
	for _, t := range slices.Backward(r.Turns) {
		if t.Streamed || t.Stop == Completed {
			return t.Model
		}
	}
	if len(r.Turns) == 0 {
		return ""
	}
	return r.Turns[len(r.Turns)-1].Model
}

// ToolCalls returns how many tool calls the responses made.
func (r *Record) ToolCalls() int {
	var n int
	for i := range r.Turns {
		n += r.Turns[i].Tools
	}
	return n
}
