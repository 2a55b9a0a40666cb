package speed

import (
	"slices"
	"time"
)

// framed returns s with an empty delta for each true bound of the thinking that leads
// it, and reports whether there was any. Some APIs open a block only with its
// first delta and close it as the next one begins, which tells nothing.
func (s Stream) framed() (_ Stream, bounded bool) {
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

// window reads s by the tariff t. Its thinking is of the given nature and, if
// that is not ordinary, stands for hidden tokens.
func (s Stream) window(t tariff, thinking nature, hidden float64) Reading {
	answer, all := s.loads()
	var (
		steps          = make([]step, len(s.Deltas))
		summary        = all.bytes - answer.bytes
		prev           Delta
		inside, before float64 // tool calls
	)
	for i, d := range s.Deltas {
		l := load{}.plus(d)
		st := step{time: d.At - prev.At, silence: d.At - prev.At, tokens: t.of(l), slack: 2 * t.callDoubt * l.calls}
		switch {
		case d.Kind == Thinking && thinking != ordinary:
			// A summary that begins with the thinking stands for no more than itself
			// at first. One that precedes whole calls is sent a chapter at a time.
			if d.At-s.Deltas[0].At >= together || answer.deltas == answer.calls {
				st.tokens = hidden * l.bytes / max(1, summary)
			}
			st.nature, hidden, summary = thinking, max(0, hidden-st.tokens), summary-l.bytes
		case t.perDelta > 0 && (d.Size > largestToken || d.Call && t.perCall == 0):
			st.nature = blind // counting deltas would miss its tokens
		case d.Call && prev.Call:
			st.nature = blind // calls that come whole may all have been held
		case prev.Kind == Thinking && (thinking == busy || !d.Call || t.perDelta > 0):
			// Thinking may go on after its last delta. Only a call's framing, where
			// it cannot be told from the arguments, is worth that risk.
			st.nature = thinking
			if summary == 0 { // no later thinking can bring the rest
				st.tokens, hidden = st.tokens+hidden, 0
			}
		}
		if i == 0 {
			st.nature, st.silence, before = blind, time.Second, l.calls
		} else if st.nature != blind {
			inside += l.calls
		}
		steps[i], prev = st, d
	}

	r := window(steps)
	if pace := r.perSecond(); pace > 0 {
		r.bias = before * t.callDoubt / pace
		if inside > 0 && prev.Kind == Tool && t.perDelta == 0 {
			// The framing that closes a call comes after the last delta, if there is time.
			r.tokens -= min(max(0, s.End-prev.At).Seconds()*pace, t.perCall/2, r.tokens/2)
		}
	}
	return r
}
