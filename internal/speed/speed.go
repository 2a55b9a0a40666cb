// Package speed finds how fast a model generated its tokens.
//
// A provider says how many tokens a response had, and the client sees when
// each piece of it arrived. The two seldom describe the same stretch of time,
// so this package picks a window of the stream and counts only the tokens made
// inside it. Where it cannot, the result says so. It knows no provider by name,
// has no options and reads no clock. docs/tps.md explains the method.
package speed

import "time"

// Kind is what a delta is part of.
type Kind uint8

// The kinds of delta.
const (
	Text Kind = iota
	Thinking
	Tool
	kinds
)

// A Delta is one non-empty piece of a streamed response.
type Delta struct {
	At   time.Duration // since the request began
	Size int32         // UTF-8 bytes, which vary less per token across scripts than characters do
	Kind Kind
	Call bool // it is the first delta of a tool call
}

// An Opening is the start of a content block, and its end if that was seen.
type Opening struct {
	At, Until time.Duration // since the request began
	Kind      Kind
}

// A Stream is one finished response.
type Stream struct {
	Deltas    []Delta       // in order of time
	Opens     []Opening     // in order of time
	End       time.Duration // since the request began
	Output    int64         // tokens, by the provider's count
	Reasoning int64         // the part of Output that was reasoning; 0 if unreported
	Calls     int           // tool calls, streamed or not
	Redacted  bool          // some of the thinking is known not to have been streamed

	// Late is how long after the response's true end the client came to it.
	// A client that falls behind sees the deltas further apart than they came.
	Late time.Duration
}

// Basis says how far a Rate can be trusted. Greater is better.
type Basis uint8

// The bases of a Rate.
const (
	Absent    Basis = iota
	Floor           // all tokens over the whole request: the true rate is no lower
	Estimated       // from a window whose token count is in doubt
	Measured        // from a window whose rate is good to a tenth
)

// A Rate is a number of tokens and the time in which they were made.
type Rate struct {
	Tokens float64       `json:"tokens"`
	Time   time.Duration `json:"time"`
	Basis  Basis         `json:"basis"`
}

// PerSecond returns tokens per second, or 0 if the rate is absent.
func (r Rate) PerSecond() float64 {
	if r.Basis == Absent {
		return 0
	}
	return r.Tokens / r.Time.Seconds()
}

// Add pools two rates. The sum is as doubtful as the worse of them.
func (r Rate) Add(o Rate) Rate {
	switch {
	case r.Basis == Absent:
		return o
	case o.Basis == Absent:
		return r
	}
	return Rate{r.Tokens + o.Tokens, r.Time + o.Time, min(r.Basis, o.Basis)}
}

// AtBest returns r with a basis no better than b.
func (r Rate) AtBest(b Basis) Rate {
	r.Basis = min(r.Basis, b)
	return r
}

// floor is the whole-request rate. Generation happens inside the request.
func (s Stream) floor() Rate {
	if s.Output <= 0 || s.End <= 0 {
		return Rate{}
	}
	return Rate{float64(s.Output), s.End, Floor}
}
