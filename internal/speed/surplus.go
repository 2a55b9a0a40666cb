package speed

import "math"

// The surplus of a response is its counted tokens less its deltas. This file measures it and learns from it.

// densityOf returns how many tokens a small delta of s holds on average, if no reasoning is hidden.
func (m *Model) densityOf(s Stream) float64 {
	streamed := s.countedContent()
	// Framing and large deltas add to the surplus too, and are estimated by the model's usual weights.
	others := content{bytes: streamed.callStartBytes + streamed.oversizeBytes, calls: streamed.calls}
	inSmallDeltas := s.countedTokens() - m.sizes.weights().tokensIn(others)
	return max(1, inSmallDeltas/streamed.deltas)
}

// surplus returns by how many the counted tokens exceed their deltas.
func (s Stream) surplus() float64 { return s.countedTokens() - s.countedContent().deltas }

func (s Stream) framingCanExplainSurplus() bool {
	return s.surplus() <= maxFraming*s.countedContent().calls
}

// hasNegligibleSurplus allows for a stop token, which has no delta, and for a few deltas that were joined.
func (s Stream) hasNegligibleSurplus() bool { return s.surplus() <= s.surplusMargin() }

func (s Stream) surplusMargin() float64 { return 2 + s.countedTokens()/20 }

// learnSingleTokens notes if s has a delta for each token, and is long enough for that to be no chance.
func (m *Model) learnSingleTokens(s Stream) {
	const minTokens, minNonASCIIDeltas = 40, 100
	hasDeltaForEachToken := math.Abs(s.surplus()) <= s.surplusMargin()
	if !hasDeltaForEachToken || s.countedTokens() < minTokens {
		return
	}
	m.sendsSingleTokens[ascii] = true
	isMostlyNonASCII := s.NonASCII >= max(minNonASCIIDeltas, len(s.Deltas)/2)
	if isMostlyNonASCII {
		m.sendsSingleTokens[nonASCII] = true
	}
}

// learnFromSurplus notes if s proves that the model has dense deltas, or that it hides reasoning.
func (m *Model) learnFromSurplus(s Stream) {
	if s.Withheld || s.framingCanExplainSurplus() {
		return
	}
	floor := s.floor().PerSecond()
	asSingleTokens := s.window(tokenWeights{perDelta: 1}, ordinary, 0)
	fastestPossible := asSingleTokens.perSecond() * (1 + 2*asSingleTokens.relativeError())
	// No rate is below the floor. If this one is, the wait was too short for the surplus to be reasoning.
	isBelowFloor := asSingleTokens.exists() && fastestPossible < floor*minShareOfFloor
	// A summary streams fewer tokens than were made in its time, which has the same effect.
	if isBelowFloor && !s.streamedThinking() {
		m.provenDensity[s.script()] = floor / fastestPossible
	}
	// A token has at least one byte, so no density can explain more tokens than bytes.
	if s.countedTokens() > s.countedContent().bytes {
		m.hidesReasoning = true
	}
}
