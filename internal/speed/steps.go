package speed

import "slices"

// withBounds returns s with an empty delta for each true bound of the thinking that
// leads it, and reports whether there was any. Some APIs open a block only with
// its first delta and close it as the next one begins, which tells nothing.
func (s Stream) withBounds() (_ Stream, bounded bool) {
	i := slices.IndexFunc(s.Deltas, func(d Delta) bool { return d.Kind != Thinking })
	if s.Opened == 0 || i < 0 || s.Opened > s.Deltas[0].At {
		return s, false
	}
	bounded = s.Opened <= s.Deltas[0].At-together
	deltas := append([]Delta{{At: s.Opened, Kind: Thinking}}, s.Deltas[:i]...)
	if deltas[i].At <= s.Closed && s.Closed <= s.Deltas[i].At-together {
		deltas, bounded = append(deltas, Delta{At: s.Closed, Kind: Thinking}), true
	}
	s.Deltas = append(deltas, s.Deltas[i:]...)
	return s, bounded
}

// window reads s by the tariff t. Thinking that is not of the ordinary nature
// has no tokens of its own, and stands for the hidden ones.
func (s Stream) window(t tariff, thinking nature, hidden float64) Reading {
	if len(s.Deltas) == 0 {
		return Reading{}
	}
	var (
		steps  = make([]step, len(s.Deltas))
		prev   Delta
		framed bool // some call's framing is in the window
	)
	for i, d := range s.Deltas {
		l := load{}.plus(d)
		st := step{time: d.At - prev.At, silence: d.At - prev.At, tokens: t.of(l), slack: 2 * t.callDoubt * l.calls}
		switch {
		case i == 0:
			st.nature, st.silence = blind, longestBacklog
		case d.Kind == Thinking && thinking != ordinary:
			st.tokens, st.nature = 0, thinking
		case t.perDelta > 0 && (d.Size > largestToken || d.Call && t.perCall == 0):
			st.nature = blind // counting deltas would miss its tokens
		case d.Call && prev.Call:
			st.nature = blind // calls that come whole may all have been held
		case prev.Kind == Thinking && (thinking == busy || !d.Call || t.perDelta > 0):
			// Thinking may go on after its last delta. Only a call's framing, where
			// it cannot be told from the arguments, is worth that risk.
			st.nature = thinking
		}
		steps[i], prev, framed = st, d, framed || d.Call && st.nature != blind
	}

	r := window(steps)
	r.tokens += hidden
	pace := r.perSecond()
	if s.Deltas[0].Call {
		r.bias = t.callDoubt / pace
	}
	if framed && t.perDelta == 0 {
		// The framing that closes a call comes after the last delta, if there is time.
		r.tokens -= min(max(0, s.End-prev.At).Seconds()*pace, t.perCall/2, r.tokens/2)
	}
	return r
}
