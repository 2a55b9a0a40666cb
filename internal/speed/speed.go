// Package speed finds how fast a model generated its tokens.
//
// A provider says how many tokens a response had, and the client sees when
// each piece of it arrived. The two seldom describe the same stretch of time,
// so this package picks a window of the stream and counts only the tokens made
// inside it. Real streams are uneven, so a response only gives evidence, and it
// is the run that is judged. The package knows no provider by name, has no
// options and reads no clock. docs/tps.md explains the method.
package speed

import "time"

// Kind is what a delta is part of.
type Kind uint8

// The kinds of delta.
const (
	Text Kind = iota
	Thinking
	Tool
)

// A Delta is one non-empty piece of a streamed response.
type Delta struct {
	At   time.Duration // since the request began
	Size int32         // UTF-8 bytes, which vary less per token across scripts than characters do
	Kind Kind
	Call bool // it is the first delta of a tool call
}

// A Stream is one response.
type Stream struct {
	Deltas    []Delta       // in order of time
	End       time.Duration // since the request began
	Output    int64         // tokens, by the provider's count
	Reasoning int64         // the part of Output that was reasoning; 0 if unreported
	Withheld  bool          // a tool call or some thinking is known not to have been streamed

	// When the first thinking block opened and closed, or 0 if that was not seen.
	// It may have no delta.
	Opened, Closed time.Duration

	// Late is how long after the response's true end the client came to it.
	Late time.Duration
}

// Basis says how far a Rate can be trusted. Greater is better.
type Basis uint8

// The bases of a Rate.
const (
	Absent    Basis = iota
	Floor           // all tokens over the whole request: the true rate is no lower
	Estimated       // the run holds too little evidence to promise more
	Measured        // the run's rate is good to a tenth, and this is part of it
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

// Join adds o to a run's rate, in which only responses on the best basis count.
func (r Rate) Join(o Rate) Rate {
	switch {
	case o.Basis > r.Basis:
		return o
	case o.Basis < r.Basis:
		return r
	}
	return r.Add(o)
}

// floor is the whole-request rate. Generation happens inside the request.
func (s Stream) floor() Rate {
	if s.Output <= 0 || s.End <= 0 {
		return Rate{}
	}
	return Rate{float64(s.Output), s.End, Floor}
}
