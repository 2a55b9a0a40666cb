package speed

import "time"

// Live estimates the rate of a response that is still streaming, and so has no
// count yet. It reads only the latest deltas, to keep its cost constant.
func (m *Model) Live(deltas []Delta) Rate {
	const maxDeltas = 2048
	s := Stream{Deltas: deltas[max(0, len(deltas)-maxDeltas):]}
	weights := m.sizes.weights()
	if m.hasSmallDeltas(s.allContent()) {
		weights = tokenWeights{perDelta: 1}
	}
	// Thinking may be only a summary, so the answer is the better guide once there is enough of it.
	w := s.window(weights, excluded, 0)
	if w.time < time.Second {
		w = s.window(weights, ordinary, 0)
	}
	return w.rate(Estimated)
}
