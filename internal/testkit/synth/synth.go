// Package synth makes streams whose true rate is known, for tests and
// benchmarks. It simulates a model, a server and a network, token by token,
// and shares no constant with the package whose accuracy it checks.
package synth

import (
	"hash/crc32"
	"math"
	"math/rand/v2"
	"time"

	"pi-metrics/internal/speed"
)

// A Run is the responses to one prompt, all generated at Rate tokens a second.
type Run struct {
	Shape     string
	Rate      float64
	Responses []speed.Stream
}

// A part is a stretch of a response's tokens.
type part struct {
	kind   speed.Kind
	tokens int
	hidden bool    // generated and counted, but never streamed
	pace   float64 // for a summary: not generated or counted, and streamed at this multiple of the rate
}

// A scene is every constant of one simulated run.
type scene struct {
	*rand.Rand
	rate      float64
	size      [3]float64 // mean bytes per token, by kind
	chunk     [2]int     // the least and most tokens in a delta
	framing   int
	counted   bool // reasoning tokens are reported
	latency   float64
	pause     float64 // seconds for which generation stops, once
	tail      float64 // seconds from the last token to the end of the response
	responses [][]part
	network   []func(*scene, []timed)
}

// timed is a delta whose time is in seconds.
type timed struct {
	at float64
	speed.Delta
}

func (s *scene) between(lo, hi float64) float64 { return lo + (hi-lo)*s.Float64() }
func (s *scene) count(lo, hi int) int           { return lo + s.IntN(hi-lo+1) }

// lasting returns the number of tokens made in lo to hi seconds.
func (s *scene) lasting(lo, hi float64) int { return int(s.rate*s.between(lo, hi)) + 1 }

// Generate returns the run of the given shape that seed stands for.
func Generate(shape Shape, seed uint64) Run {
	s := &scene{Rand: rand.New(rand.NewPCG(seed, uint64(crc32.ChecksumIEEE([]byte(shape.Name))))), counted: true, chunk: [2]int{1, 1}}
	s.rate = s.between(40, 180)
	s.latency = s.between(0.25, 0.9)
	s.framing = s.count(10, 80)
	s.tail = s.between(0, 0.008)
	// From Japanese and code up to English prose.
	prose := s.between(3, 4.8)
	s.size = [3]float64{speed.Text: prose, speed.Thinking: prose * s.between(0.95, 1.05), speed.Tool: s.between(3, 4)}
	if s.IntN(2) == 0 {
		s.chunk = [2]int{1, s.count(2, 10)}
	}
	for _, trait := range shape.traits {
		trait(s)
	}
	if s.responses == nil {
		s.responses = [][]part{{{tokens: s.lasting(1.5, 4)}}}
	}

	run := Run{Shape: shape.Name, Rate: s.rate}
	for _, parts := range s.responses {
		run.Responses = append(run.Responses, s.respond(parts))
	}
	return run
}

func (s *scene) respond(parts []part) speed.Stream {
	stream, deltas, done := s.generate(parts)
	for _, disturb := range s.network {
		disturb(s, deltas)
	}
	// The client stamps each delta a little late, and now and then is busy.
	var seen float64
	for _, d := range deltas {
		at := d.at + s.between(0, 0.003)
		if d.at < seen {
			at = seen + 0.00005
		}
		if s.IntN(100) == 0 {
			at += s.between(0.001, 0.019)
		}
		seen = at
		d.At = duration(at)
		stream.Deltas = append(stream.Deltas, d.Delta)
	}
	stream.End = duration(max(seen, done) + s.tail)
	return stream
}

// generate returns the counts, the deltas as the server sends them, and the
// time of the last token.
func (s *scene) generate(parts []part) (stream speed.Stream, deltas []timed, clock float64) {
	clock = s.latency * s.between(0.8, 1.2)
	last := len(parts) - 1
	pauseAt := int(float64(parts[last].tokens) * s.between(0.2, 0.8))
	for i, p := range parts {
		step := 1 / s.rate
		if p.pace > 0 {
			step /= p.pace
		} else {
			stream.Output += int64(p.tokens)
			if p.kind == speed.Thinking && s.counted {
				stream.Reasoning += int64(p.tokens)
			}
		}
		if p.hidden {
			clock += float64(p.tokens) * step
			continue
		}
		if p.kind == speed.Tool {
			stream.Calls++
		}
		for sent := 0; sent < p.tokens; {
			n := min(s.count(s.chunk[0], s.chunk[1]), p.tokens-sent)
			if i == last && sent <= pauseAt && pauseAt < sent+n {
				clock += s.pause
			}
			clock += float64(n) * step
			d := speed.Delta{Kind: p.kind, Size: s.bytes(p.kind, n), Call: p.kind == speed.Tool && sent == 0}
			deltas = append(deltas, timed{clock + step*s.between(-0.15, 0.15), d})
			sent += n
		}
	}
	return stream, deltas, clock
}

func (s *scene) bytes(kind speed.Kind, tokens int) int32 {
	var sum float64
	for range tokens {
		sum += math.Round(s.between(0.5, 2*s.size[kind]-0.5))
	}
	return int32(sum)
}

func duration(seconds float64) time.Duration { return time.Duration(seconds * float64(time.Second)) }
