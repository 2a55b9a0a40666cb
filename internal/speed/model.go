package speed

import "time"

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

	const nearly = 1 - promise/2
	r, learned := s.read(m.account(s, true))
	if !m.single && r.perSecond() < s.floorBetween(r)*nearly {
		r, learned = s.read(m.account(s, false)) // the deltas were small, and yet held several tokens
	}
	if suspect == 0 {
		m.prices = learned
	}
	// A brief, quick stream after a long wait was probably held back.
	heldBack := r.time < time.Second && r.perSecond() >= s.floorBetween(r)*burst*max(r.time, 2*shortest).Seconds()
	if heldBack || r.perSecond() < floor.PerSecond()*nearly {
		r = Reading{}
	}
	r.bias += (late + suspect) * r.time.Seconds()
	r.floor, r.model = floor, m
	return r
}

// read returns the best window of s, and the prices that it shows.
func (s Stream) read(a account) (Reading, prices) {
	if !a.hidden {
		// Thinking that comes in chunks with silences is a summary, however long.
		if r := s.window(a.tariff, ordinary, 0); r.idle == 0 || a.perDelta > 0 {
			return r, a.prices
		}
	}

	// The answer alone is a safe window. The whole stream is a longer one, if the
	// hidden tokens were made inside it and not before: then their paces agree.
	answer, all := s.loads()
	s, bounded := s.withBounds()
	safe, whole, dense := s.window(a.tariff, blind, 0), Reading{}, a.prices
	if s.Opened > 0 || all != answer {
		hidden := max(0, float64(s.Output)-a.of(answer))
		if !bounded && answer.deltas == answer.calls {
			// Where calls come whole, so does a summary: each chapter after its thinking.
			hidden *= 1 - 1/max(1, all.deltas-answer.deltas)
		}
		whole = s.window(a.tariff, busy, hidden)
	} else if a.guessed && !s.Withheld {
		dense = dense.with(all, float64(s.Output))
		whole = s.window(dense.tariff().scaled(all, float64(s.Output)), ordinary, 0)
	}
	floor := s.floorBetween(safe)
	if a.guessed {
		safe.guessed, safe.bias = true, safe.bias+sizeDoubt*safe.time.Seconds()
		safe.tokens = max(safe.tokens, floor*safe.time.Seconds())
	}
	highest := 1 + promise/2 + 2*safe.doubt()
	lowest := 1 / highest
	if a.perDelta == 0 {
		lowest = 0 // a few chunks of code say little of the pace of thought
		if bounded {
			highest += 2 * sizeDoubt
		}
	}
	if ratio := whole.perSecond() / max(safe.perSecond(), floor); lowest < ratio && ratio <= highest {
		return whole, dense
	}
	return safe, a.prices
}

// floorBetween returns the floor of s between the stalls that r found.
func (s Stream) floorBetween(r Reading) float64 {
	return float64(s.Output) / (s.End - r.idle).Seconds()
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
