package speed

import (
	"math"
	"time"
)

// sizeDoubt is the relative error of tokens that were guessed from bytes.
const sizeDoubt = 0.2

// A Model is what one model's responses have shown. The zero value knows nothing.
type Model struct {
	prices  prices
	single  bool // its deltas hold one token each
	apart   bool // its output count leaves reasoning out
	samples []Sample
	fit     Fit // of the samples
}

// Measure returns what a completed response shows, and learns from it.
func (m *Model) Measure(s Stream) Reading {
	s, late := s.caughtUp()
	if s.floor().Basis == Absent {
		return Reading{}
	}
	s, suspect := m.recount(s)
	floor := s.floor()
	const remembered = 500
	m.samples = append(m.samples[max(0, len(m.samples)-remembered):], Sample{s.Output, s.End})
	m.fit, _ = FromDurations(m.samples)

	r, learned := s.read(m.account(s, true))
	if !m.single && r.slowerThan(s.least(r)) {
		r, learned = s.read(m.account(s, false)) // the deltas were small, and yet held several tokens
	}
	if suspect == 0 {
		m.prices = learned
	}
	// A brief, quick stream after a long wait was probably held back.
	heldBack := r.time < time.Second && r.perSecond() >= s.least(r)*burst*max(r.time, 2*shortest).Seconds()
	if heldBack || r.slowerThan(floor.PerSecond()) {
		r = Reading{}
	}
	r.bias += (late + suspect) * r.time.Seconds()
	r.floor, r.model = floor, m
	return r
}

// recount puts reasoning into the output if the provider left it out, and
// forgets reasoning that was streamed in full. suspect is the relative error if
// the first cannot be settled.
func (m *Model) recount(s Stream) (_ Stream, suspect float64) {
	answer, all := s.loads()
	if s.Reasoning <= 0 || answer.deltas == 0 {
		return s, 0
	}
	t := m.prices.tariff()
	output, rest, seen := float64(s.Output), float64(s.Output-s.Reasoning), t.of(answer)
	if m.singleTokens(answer) || answer.deltas > rest*(1-promise/2) {
		seen = answer.deltas
	}
	m.apart = m.apart || rest < 0
	switch nearerOutput := sq(seen) > output*rest; {
	case m.apart, nearerOutput && (answer.deltas > rest || seen > rest*(1+2*sizeDoubt)):
		s.Output += s.Reasoning
	case nearerOutput:
		suspect = 1 - rest/output
	}
	if shown := max(t.of(all)-t.of(answer), all.deltas-answer.deltas); shown*(1+sizeDoubt) >= float64(s.Reasoning) {
		s.Reasoning = 0
	}
	return s, suspect
}

// An account says what a response's deltas cost, and how well that is known.
type account struct {
	tariff
	hidden  bool   // the count has more tokens than the deltas show
	guessed bool   // so the tariff could not be checked against it
	prices  prices // with what the response has shown
}

// account holds the count against the deltas. byDelta allows that each is a token.
func (m *Model) account(s Stream, byDelta bool) account {
	answer, shown := s.loads()
	a := account{tariff: m.prices.tariff(), prices: m.prices}
	a.hidden = s.Reasoning > 0 || s.Withheld || s.Opened > 0 && shown == answer
	if s.Reasoning > 0 {
		shown = answer
	}
	count := float64(s.Output - s.Reasoning)
	spare := count - shown.deltas
	exact := math.Abs(spare) <= 2+count/20
	m.single = m.single || exact && count >= 40

	const mostFraming = 80
	switch {
	case byDelta && (exact || m.singleTokens(shown)):
		a.tariff = tariff{perDelta: min(1, count/max(1, shown.deltas))}
		if spare > mostFraming*shown.calls {
			a.hidden = a.hidden || !exact
		} else if spare > 0 && (s.Reasoning > 0 || shown != answer) { // or they may be unseen reasoning
			a.perCall = spare / shown.calls
		}
	case s.Reasoning > 0 && !s.Withheld, !a.hidden && count <= a.of(shown)*(1+sizeDoubt):
		a.prices = a.prices.with(shown, count)
		a.tariff = a.prices.tariff().scaled(shown, count)
	default:
		a.hidden, a.guessed = true, true
	}
	return a
}

// read returns the best window of s, and the prices that it shows.
func (s Stream) read(a account) (Reading, prices) {
	answer, all := s.loads()
	thought := s.Opened > 0 || all != answer
	if !a.hidden {
		// Thinking that comes in chunks with silences is a summary, however long.
		if r := s.window(a.tariff, ordinary, 0); r.idle == 0 || !thought || a.perDelta > 0 {
			return r, a.prices
		}
	}

	// The answer alone is a safe window. The whole stream is a longer one, if the
	// hidden tokens were made inside it and not before: then their paces agree.
	s, bounded := s.framed()
	safe, whole, dense := s.window(a.tariff, blind, 0), Reading{}, a.prices
	if thought {
		whole = s.window(a.tariff, busy, max(0, float64(s.Output)-a.of(answer)))
	} else if a.guessed && !s.Withheld {
		dense = dense.with(all, float64(s.Output))
		whole = s.window(dense.tariff().scaled(all, float64(s.Output)), ordinary, 0)
	}
	floor := s.least(safe)
	if a.guessed {
		safe.guessed, safe.bias = true, safe.bias+sizeDoubt*safe.time.Seconds()
		safe.tokens = max(safe.tokens, floor*safe.time.Seconds())
	}
	most := 1 + promise/2 + 2*safe.doubt()
	fewest := 1 / most
	if a.perDelta == 0 {
		fewest = 0 // a few chunks of code say little of the pace of thought
		if bounded {
			most += 2 * sizeDoubt
		}
	}
	if ratio := whole.perSecond() / max(safe.perSecond(), floor); fewest < ratio && ratio <= most {
		return whole, dense
	}
	return safe, a.prices
}

// least returns the floor of s, without the stalls that r found.
func (s Stream) least(r Reading) float64 { return float64(s.Output) / (s.End - r.idle).Seconds() }

// singleTokens reports whether l's deltas look like one token each.
func (m *Model) singleTokens(l load) bool {
	size := 5.0 // bytes, on average: any more may as well be two tokens
	if m.single {
		size = 8
	}
	return l.deltas > l.calls && l.bytes-l.whole <= size*l.deltas && l.lumps <= l.bytes/20
}

// Live estimates the rate of a response that is still streaming, and so has no
// count yet. It reads only the latest deltas, to keep its cost constant.
func (m *Model) Live(deltas []Delta) Rate {
	const latest = 2048
	s := Stream{Deltas: deltas[max(0, len(deltas)-latest):]}
	t := m.prices.tariff()
	if _, all := s.loads(); m.singleTokens(all) {
		t = tariff{perDelta: 1}
	}
	// Thinking may be a summary, so the answer is the better guide once there is some.
	r := s.window(t, blind, 0)
	if r.time < time.Second {
		r = s.window(t, ordinary, 0)
	}
	return r.rate(Estimated)
}
