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

// A part is a stretch of a response's tokens.
type part struct {
	kind   speed.Kind
	tokens int
	hidden bool    // generated and counted, but never streamed
	pace   float64 // for a summary: not generated or counted, and streamed at this multiple of the rate
	block  bool    // hidden thinking whose block opens and closes on time
	bursts bool    // and of which a summary comes in bursts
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
	pause     float64    // seconds for which generation stops, once
	tail      float64    // seconds from the last token to the end of the response
	wobble    float64    // by what share the pace varies from passage to passage
	code      float64    // by what share tool calls come faster
	cadence   [2]float64 // the least and most seconds between a server's chunks, if it sends on a timer
	responses [][]part
	network   []func(*scene, []timed)

	made, worked float64 // tokens and seconds so far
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

	run := Run{Shape: shape.Name}
	for _, parts := range s.responses {
		run.Responses = append(run.Responses, s.respond(parts))
	}
	run.Low, run.High = s.made/s.worked, s.made/s.worked
	return run
}

func (s *scene) respond(parts []part) speed.Stream {
	stream, deltas, done := s.generate(parts)
	if s.cadence[0] > 0 {
		deltas = s.onTimer(deltas)
	}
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

// generate returns the counts, the deltas as the model makes them, and the time of the last token.
func (s *scene) generate(parts []part) (stream speed.Stream, deltas []timed, clock float64) {
	clock = s.latency * s.between(0.8, 1.2)
	for i, p := range parts {
		began, pause := clock, 0.0
		if i == len(parts)-1 {
			pause = s.pause
		}
		var made []timed
		made, clock = s.write(p, clock, pause)
		if p.pace == 0 {
			stream.Output += int64(p.tokens)
			if p.kind == speed.Thinking && s.counted {
				stream.Reasoning += int64(p.tokens)
			}
			s.made, s.worked = s.made+float64(p.tokens), s.worked+clock-began-pause
		}
		if p.block {
			stream.Opened, stream.Closed = duration(began), duration(clock)
		}
		if p.bursts {
			deltas = append(deltas, s.summary(began, clock)...)
		} else if !p.hidden {
			deltas = append(deltas, made...)
		}
	}
	return stream, deltas, clock
}

// write makes a part from the time clock on, with one pause, and returns when it was done.
func (s *scene) write(p part, clock, pause float64) (deltas []timed, done float64) {
	const passage = 20 // tokens
	usual := 1 / s.rate / cmp.Or(p.pace, 1)
	if p.kind == speed.Tool {
		usual /= 1 + s.code
	}
	step, pauseAt := usual, int(float64(p.tokens)*s.between(0.2, 0.8))
	for sent := 0; sent < p.tokens; {
		n := min(s.count(s.chunk[0], s.chunk[1]), p.tokens-sent)
		if sent%passage < n {
			step = usual * s.between(1-s.wobble, 1+s.wobble)
		}
		if sent <= pauseAt && pauseAt < sent+n {
			clock += pause
		}
		clock += float64(n) * step
		d := speed.Delta{Kind: p.kind, Size: s.bytes(p.kind, n), Call: p.kind == speed.Tool && sent == 0}
		deltas = append(deltas, timed{clock + step*s.between(-0.15, 0.15), d})
		sent += n
	}
	return deltas, clock
}

// summary returns what is shown of thinking between two times: a start at once,
// and then quick bursts between silences.
func (s *scene) summary(from, to float64) (deltas []timed) {
	for at, left := from, s.count(4, 9); at < to; left-- {
		deltas = append(deltas, timed{at, speed.Delta{Kind: speed.Thinking, Size: s.bytes(speed.Thinking, s.count(2, 25))}})
		if at += s.between(0.1, 0.3); left == 0 {
			at, left = at+s.between(2, 7), s.count(4, 9)
		}
	}
	return deltas
}

// onTimer sends each block's first delta at once, and the rest in chunks.
func (s *scene) onTimer(deltas []timed) (chunks []timed) {
	var due float64
	period := s.between(s.cadence[0], s.cadence[1])
	for i, d := range deltas {
		switch last := len(chunks) - 1; {
		case i == 0 || d.Call || d.Kind != deltas[i-1].Kind:
			chunks, due = append(chunks, d), 0
		case d.at > due:
			chunks, due = append(chunks, d), d.at+period*s.between(0.8, 1.2)
		default:
			chunks[last].at, chunks[last].Size = d.at, chunks[last].Size+d.Size
		}
	}
	return chunks
}

func (s *scene) bytes(kind speed.Kind, tokens int) int32 {
	var sum float64
	for range tokens {
		sum += math.Round(s.between(0.5, 2*s.size[kind]-0.5))
	}
	return int32(sum)
}

func duration(seconds float64) time.Duration { return time.Duration(seconds * float64(time.Second)) }
