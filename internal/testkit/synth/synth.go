// Package synth makes streams whose true rate is known, for tests and
// benchmarks. It simulates a model, a server and a network, token by token,
// and shares no constant with the package whose accuracy it checks.
package synth

import (
	"cmp"
	"hash/crc32"
	"math"
	"math/rand/v2"
	"time"

	"pi-metrics/internal/speed"
)

// A Run is the responses to one prompt.
type Run struct {
	Shape          string
	Session, Model string  // empty for a model that has not been seen before
	Low, High      float64 // bounds on the true rate, or 0 if nothing is known of it
	Responses      []speed.Stream
}

// A part is a stretch of a response's tokens that are all of one kind.
type part struct {
	kind   speed.Kind
	tokens int
	hidden bool // the tokens are generated and counted, but never streamed

	// A summaryPace above zero makes the part a summary of earlier thinking. A summary
	// is not counted as output, and is streamed at this multiple of the model's rate.
	summaryPace float64

	// These two describe hidden thinking.
	hasBlock       bool // the client sees its block open and close at the true times
	hasLiveSummary bool // a summary is streamed in bursts while the model thinks
}

// A simulation holds the settings of one run, and the totals from which its true rate follows.
// All of its times are in seconds.
//
// Every random number of a run comes from one source, so a change in the order of
// the draws changes the run that a seed gives.
type simulation struct {
	*rand.Rand
	rate             float64    // tokens per second
	bytesPerToken    [3]float64 // the mean, by kind
	tokensPerDelta   bounds[int]
	framingTokens    int // the tokens of a tool call that are counted but not streamed
	reportsReasoning bool
	latency          float64         // the wait before the first token
	pause            float64         // how long generation stops, once in each response
	endDelay         float64         // the time from the last token to the end of the response
	paceVariation    float64         // the fraction by which the pace varies from passage to passage
	toolSpeedup      float64         // the fraction by which tool calls are generated faster
	sendInterval     bounds[float64] // the time between chunks, if the server sends on a timer
	responses        [][]part
	delays           []delay

	generatedTokens float64
	generationTime  float64
}

// bounds are the least and the greatest value that may be drawn.
type bounds[T int | float64] struct{ lo, hi T }

// A timedDelta is a delta whose time is in seconds.
type timedDelta struct {
	at float64
	speed.Delta
}

func (s *simulation) between(lo, hi float64) float64 { return lo + (hi-lo)*s.Float64() }
func (s *simulation) intBetween(lo, hi int) int      { return lo + s.IntN(hi-lo+1) }
func (s *simulation) oneIn(n int) bool               { return s.IntN(n) == 0 }

// tokensInSeconds returns the number of tokens that the model generates in lo to hi seconds.
func (s *simulation) tokensInSeconds(lo, hi float64) int { return int(s.rate*s.between(lo, hi)) + 1 }

// Generate returns a run of the given shape. The same seed always gives the same run.
func Generate(shape Shape, seed uint64) Run {
	shapeSeed := uint64(crc32.ChecksumIEEE([]byte(shape.Name)))
	s := newSimulation(rand.NewPCG(seed, shapeSeed))
	for _, trait := range shape.traits {
		trait(s)
	}
	if s.responses == nil {
		s.responses = [][]part{{{tokens: s.tokensInSeconds(1.5, 4)}}}
	}

	run := Run{Shape: shape.Name}
	for _, parts := range s.responses {
		run.Responses = append(run.Responses, s.respond(parts))
	}
	trueRate := s.generatedTokens / s.generationTime
	run.Low, run.High = trueRate, trueRate
	return run
}

// newSimulation draws the settings of an ordinary model on a good network.
func newSimulation(source rand.Source) *simulation {
	s := &simulation{Rand: rand.New(source), reportsReasoning: true, tokensPerDelta: bounds[int]{1, 1}}
	s.rate = s.between(40, 180)
	s.latency = s.between(0.25, 0.9)
	s.framingTokens = s.intBetween(10, 80)
	s.endDelay = s.between(0, 0.008)
	// Japanese and code are at the low end of this range, and English prose is at the high end.
	s.bytesPerToken[speed.Text] = s.between(3, 4.8)
	s.bytesPerToken[speed.Thinking] = s.bytesPerToken[speed.Text] * s.between(0.95, 1.05)
	s.bytesPerToken[speed.Tool] = s.between(3, 4)
	if s.oneIn(2) {
		s.tokensPerDelta.hi = s.intBetween(2, 10)
	}
	return s
}

// respond returns one response as the client sees it, after the server and the network.
func (s *simulation) respond(parts []part) speed.Stream {
	stream, deltas, lastTokenAt := s.generate(parts)
	if s.sendInterval.lo > 0 {
		deltas = s.sendOnTimer(deltas)
	}
	for _, delay := range s.delays {
		delay(s, deltas)
	}
	// The client notes the time of each delta a little late, and later still when it is busy.
	var lastSeenAt float64
	for _, d := range deltas {
		at := d.at + s.between(0, 0.003)
		if d.at < lastSeenAt {
			at = lastSeenAt + 0.00005
		}
		if s.oneIn(100) {
			at += s.between(0.001, 0.019)
		}
		lastSeenAt = at
		d.At = duration(at)
		stream.Deltas = append(stream.Deltas, d.Delta)
	}
	stream.End = duration(max(lastSeenAt, lastTokenAt) + s.endDelay)
	return stream
}

// generate returns the counts, the deltas as the model makes them, and the time of the last token.
func (s *simulation) generate(parts []part) (stream speed.Stream, deltas []timedDelta, clock float64) {
	clock = s.latency * s.between(0.8, 1.2)
	for i, p := range parts {
		var pause float64
		if i == len(parts)-1 {
			pause = s.pause
		}
		began := clock
		partDeltas, ended := s.generatePart(p, began, pause)
		clock = ended
		if p.summaryPace == 0 {
			stream.Output += int64(p.tokens)
			if p.kind == speed.Thinking && s.reportsReasoning {
				stream.Reasoning += int64(p.tokens)
			}
			s.generatedTokens += float64(p.tokens)
			s.generationTime = s.generationTime + ended - began - pause
		}
		if p.hasBlock {
			stream.Opened, stream.Closed = duration(began), duration(ended)
		}
		if p.hasLiveSummary {
			deltas = append(deltas, s.liveSummary(began, ended)...)
		} else if !p.hidden {
			deltas = append(deltas, partDeltas...)
		}
	}
	return stream, deltas, clock
}

// generatePart returns the deltas of a part and the time of its last token. The pause falls somewhere in the middle.
func (s *simulation) generatePart(p part, began, pause float64) (deltas []timedDelta, ended float64) {
	const passageTokens = 20
	meanTokenTime := 1 / s.rate / cmp.Or(p.summaryPace, 1)
	if p.kind == speed.Tool {
		meanTokenTime /= 1 + s.toolSpeedup
	}
	pauseToken := int(float64(p.tokens) * s.between(0.2, 0.8))
	tokenTime := meanTokenTime
	clock := began
	for sent := 0; sent < p.tokens; {
		tokens := min(s.intBetween(s.tokensPerDelta.lo, s.tokensPerDelta.hi), p.tokens-sent)
		startsPassage := sent%passageTokens < tokens
		if startsPassage {
			tokenTime = meanTokenTime * s.between(1-s.paceVariation, 1+s.paceVariation)
		}
		includesPause := sent <= pauseToken && pauseToken < sent+tokens
		if includesPause {
			clock += pause
		}
		clock += float64(tokens) * tokenTime
		startsCall := p.kind == speed.Tool && sent == 0
		delta := speed.Delta{Kind: p.kind, Size: s.sizeOf(p.kind, tokens), Call: startsCall}
		jitter := tokenTime * s.between(-0.15, 0.15)
		deltas = append(deltas, timedDelta{clock + jitter, delta})
		sent += tokens
	}
	return deltas, clock
}

// liveSummary returns the deltas that summarize the thinking between two times.
// They come in quick bursts with silences between, and the first comes at once.
func (s *simulation) liveSummary(from, to float64) (deltas []timedDelta) {
	leftInBurst := s.intBetween(4, 9)
	for at := from; at < to; leftInBurst-- {
		size := s.sizeOf(speed.Thinking, s.intBetween(2, 25))
		deltas = append(deltas, timedDelta{at, speed.Delta{Kind: speed.Thinking, Size: size}})
		at += s.between(0.1, 0.3)
		if leftInBurst == 0 {
			at += s.between(2, 7)
			leftInBurst = s.intBetween(4, 9)
		}
	}
	return deltas
}

// sendOnTimer sends each block's first delta at once, and joins the rest into chunks.
func (s *simulation) sendOnTimer(deltas []timedDelta) (chunks []timedDelta) {
	var chunkDue float64
	interval := s.between(s.sendInterval.lo, s.sendInterval.hi)
	for i, d := range deltas {
		startsBlock := i == 0 || d.Call || d.Kind != deltas[i-1].Kind
		switch {
		case startsBlock:
			chunks = append(chunks, d)
			chunkDue = 0
		case d.at > chunkDue:
			chunks = append(chunks, d)
			chunkDue = d.at + interval*s.between(0.8, 1.2)
		default:
			last := &chunks[len(chunks)-1]
			last.at = d.at
			last.Size += d.Size
		}
	}
	return chunks
}

// sizeOf draws the size in bytes of the given number of tokens.
func (s *simulation) sizeOf(kind speed.Kind, tokens int) int32 {
	var sum float64
	for range tokens {
		sum += math.Round(s.between(0.5, 2*s.bytesPerToken[kind]-0.5))
	}
	return int32(sum)
}

func duration(seconds float64) time.Duration { return time.Duration(seconds * float64(time.Second)) }
