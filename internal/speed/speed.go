// Package speed finds how fast a model generated its tokens.
//
// A provider says how many tokens a response had, and the client sees when
// each piece of it, a delta, arrived. The two seldom describe the same stretch
// of time. So this package picks a window of the stream and counts only the
// tokens that were made inside it. It knows no provider by name, has no options
// and reads no clock.
//
// Model.Measure in model.go is the place to start reading. The steps are those
// of docs/tps.md:
//
//  1. Correct the input: delay.go and reasoning.go.
//  2. Count the tokens in the deltas: count.go, with content.go and weights.go.
//     Where small deltas are fewer than the tokens, surplus.go and density.go find out why.
//  3. Choose the window: gaps.go and window.go, with pace.go.
//  4. Place hidden reasoning: hidden.go.
//  5. Judge the run: judge.go.
//
// Three other rates stand beside that one: live.go estimates a response that is
// still streaming, durations.go needs no stream, and plain.go is the plain rule.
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

	// ThinkingOff says that the client did not ask for thinking. The model may have thought all the same.
	ThinkingOff bool
	// NonASCII is how many of the deltas hold a character outside ASCII.
	NonASCII int

	// reasoningWasCounted is set by correctCounts, which may then clear Reasoning.
	reasoningWasCounted bool
}

// floor returns the rate of the whole request. Generation happens inside the
// request, so the true rate is no lower.
func (s Stream) floor() Rate {
	if s.Output <= 0 || s.End <= 0 {
		return Rate{}
	}
	return Rate{float64(s.Output), s.End, Floor}
}

// floorWithout returns the floor in tokens per second, with stalls left out of the request's time.
func (s Stream) floorWithout(stalls time.Duration) float64 {
	return float64(s.Output) / (s.End - stalls).Seconds()
}

// seconds converts to a Duration, and limits the result so that it cannot overflow.
func seconds(s float64) time.Duration { return time.Duration(min(s, 1e9) * float64(time.Second)) }

func square(x float64) float64 { return x * x }
