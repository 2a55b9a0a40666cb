package speed

import "slices"

// placeHiddenReasoning chooses between two windows of a response with hidden
// tokens. The answer alone is always safe. The whole stream is longer, but right
// only if the hidden tokens were made inside it and not before. That is believed
// if the two rates agree.
func (s Stream) placeHiddenReasoning(count tokenCount) (window, sizeFit) {
	bounded, hasTrueBounds := s.withThinkingBounds()
	answer := bounded.window(count.weights, excluded, 0)
	floor := s.floorWithout(answer.stalls)
	if count.unverified {
		answer.unverified = true
		answer.addBias(sizeError)
		answer.tokens = max(answer.tokens, floor*answer.time.Seconds())
	}

	var whole window
	sizes := count.sizes
	switch {
	case s.Opened > 0 || s.streamedThinking():
		whole = bounded.window(count.weights, included, s.hiddenTokens(count.weights, hasTrueBounds))
		whole.addBias(stallError(whole, answer))
	case count.unverified && !s.Withheld:
		// Nothing shows any thinking, so the text may just have more tokens to the byte than usual.
		all, output := s.allContent(), float64(s.Output)
		sizes = sizes.with(all, output)
		whole = s.window(sizes.weights().scaledTo(all, output), ordinary, 0)
		if count.mayHideReasoning && whole.exists() {
			whole.addBias(s.unseenReasoningError(count.weights))
		}
	}

	ratio := whole.perSecond() / max(answer.perSecond(), floor)
	lowest, highest := agreeingRatios(answer, count.weights, hasTrueBounds)
	if lowest < ratio && ratio <= highest {
		return whole, sizes
	}
	return answer, count.sizes
}

// stallError returns the relative error of the whole stream's window if it is so
// much slower than the answer that a silence in the thinking was probably a stall.
func stallError(whole, answer window) float64 {
	// Code comes up to twice as fast as the prose of thinking.
	const usualSpread = 2
	slowestCredible := answer.perSecond() / (usualSpread * (1 + 2*answer.relativeError()))
	if whole.perSecond() >= slowestCredible {
		return 0
	}
	return 1 - whole.perSecond()/answer.perSecond()
}

// unseenReasoningError returns the relative error of taking a surplus for dense
// text. It could be reasoning instead, as far as that fits into the wait for the first delta.
func (s Stream) unseenReasoningError(usual tokenWeights) float64 {
	surplusShare := 1 - usual.tokensIn(s.allContent())/float64(s.Output)
	waitShare := s.Deltas[0].At.Seconds() / s.End.Seconds()
	// The largest possible error is taken as two standard errors.
	return min(surplusShare, waitShare) / 2
}

// agreeingRatios returns the range of the whole stream's rate over the answer's in which the two agree.
func agreeingRatios(answer window, weights tokenWeights, hasTrueBounds bool) (lowest, highest float64) {
	highest = 1 + tolerance/2 + 2*answer.relativeError()
	if weights.countsDeltas() {
		return 1 / highest, highest
	}
	// A few chunks of code say little about the pace of thinking, which is often much slower.
	if hasTrueBounds {
		highest += 2 * sizeError
	}
	return 0, highest
}

// hiddenTokens returns how many tokens were made from the first sign of thinking on, and are not in the answer.
func (s Stream) hiddenTokens(weights tokenWeights, hasTrueBounds bool) float64 {
	answer := s.answerContent()
	hidden := max(0, float64(s.Output)-weights.tokensIn(answer))
	onlyWholeCalls := answer.deltas == answer.calls
	if onlyWholeCalls && !hasTrueBounds {
		// A provider that sends calls whole also sends each part of a summary after
		// the thinking that it describes. So the first part's share came before the window.
		parts := max(1, s.thinkingContent().deltas)
		hidden *= 1 - 1/parts
	}
	return hidden
}

// withThinkingBounds adds empty deltas where the leading thinking block opened
// and closed, so that the time between them becomes gaps. Some APIs open a block
// only with its first delta and close it as the next one begins. Such bounds tell
// nothing, and hasTrueBounds is then false.
func (s Stream) withThinkingBounds() (bounded Stream, hasTrueBounds bool) {
	answerStart := slices.IndexFunc(s.Deltas, func(d Delta) bool { return d.Kind != Thinking })
	if answerStart < 0 {
		return s, false
	}
	firstDeltaAt := s.Deltas[0].At
	thinkingLeads := s.Opened != 0 && s.Opened <= firstDeltaAt
	if !thinkingLeads {
		return s, false
	}

	thinking := slices.Concat([]Delta{{At: s.Opened, Kind: Thinking}}, s.Deltas[:answerStart])
	answer := s.Deltas[answerStart:]
	hasTrueOpening := s.Opened <= firstDeltaAt-arrivalJitter
	hasTrueClosing := thinking[len(thinking)-1].At <= s.Closed && s.Closed <= answer[0].At-arrivalJitter
	if hasTrueClosing {
		thinking = append(thinking, Delta{At: s.Closed, Kind: Thinking})
	}
	s.Deltas = slices.Concat(thinking, answer)
	return s, hasTrueOpening || hasTrueClosing
}
