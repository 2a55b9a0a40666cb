package speed

import "math"

// sizeDoubt is the relative error of tokens that were guessed from bytes.
const sizeDoubt = 0.2

// recount puts reasoning into the output if the provider left it out, and
// forgets reasoning that was streamed in full. suspect is the relative error if
// the first cannot be settled.
func (m *Model) recount(s Stream) (_ Stream, suspect float64) {
	answer, all := s.loads()
	t := m.prices.tariff()
	output, rest, seen := float64(s.Output), float64(s.Output-s.Reasoning), t.of(answer)
	if m.singleTokens(answer) || answer.deltas > rest*(1-promise/2) {
		seen = answer.deltas
	}
	m.apart = m.apart || rest < 0 && answer.deltas > 0
	switch nearerOutput := sq(seen) > output*max(rest, output/4); {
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
	few := 2 + count/20
	m.single = m.single || math.Abs(spare) <= few && count >= 40

	const mostFraming = 80
	switch {
	case byDelta && m.singleTokens(shown):
		a.tariff = tariff{perDelta: min(1, count/max(1, shown.deltas))}
		switch {
		case spare <= few:
		case spare > mostFraming*shown.calls:
			a.hidden = true
		case s.Reasoning > 0 || shown != answer: // or they may be unseen reasoning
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

// singleTokens reports whether l's deltas look like one token each.
func (m *Model) singleTokens(l load) bool {
	size := 5.0 // bytes, on average: any more may as well be two tokens
	if m.single {
		size = 8
	}
	return l.deltas > l.calls && l.bytes-l.whole <= size*l.deltas && l.lumps <= l.bytes/20
}
