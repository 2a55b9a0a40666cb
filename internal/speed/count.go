package speed

import "math"

// A tokenCount says how many tokens a response's deltas hold, and how well that is known.
type tokenCount struct {
	weights    tokenWeights
	hasHidden  bool    // the provider counted tokens that no delta holds
	unverified bool    // so the weights could not be checked against the provider's count
	sizes      sizeFit // the model's fit, with what this response adds to it
}

// maxFraming is the most tokens that a tool call's name and framing take.
const maxFraming = 80

// countTokens counts the deltas if they look like single tokens, and otherwise goes by their size.
func (m *Model) countTokens(s Stream) tokenCount {
	const minTokensToLearn = 40
	streamed := s.countedContent()
	tokens := s.countedTokens()
	hasDeltaForEachToken := math.Abs(tokens-streamed.deltas) <= negligibleSurplus(tokens)
	if hasDeltaForEachToken && tokens >= minTokensToLearn {
		m.sendsSingleTokens = true
	}
	if m.looksLikeSingleTokens(streamed) {
		return m.countByDelta(s)
	}
	return m.countBySize(s)
}

// looksLikeSingleTokens reports whether the deltas are small enough to be one token each.
func (m *Model) looksLikeSingleTokens(c content) bool {
	// In bytes. Above this, deltas could as well be two tokens, unless the model has shown otherwise.
	maxMeanSize := 5.0
	if m.sendsSingleTokens {
		maxMeanSize = 8
	}
	onlyWholeCalls := c.deltas <= c.calls
	areSmall := c.bytes-c.callStartBytes <= maxMeanSize*c.deltas
	fewAreOversize := c.oversizeBytes <= c.bytes/20
	return !onlyWholeCalls && areSmall && fewAreOversize
}

// countByDelta takes each delta for one token, and then explains the surplus: the tokens that are left over.
func (m *Model) countByDelta(s Stream) tokenCount {
	streamed := s.countedContent()
	tokens := s.countedTokens()
	count := tokenCount{hasHidden: s.knownToHideTokens(), sizes: m.sizes}
	count.weights.perDelta = min(1, tokens/max(1, streamed.deltas))

	surplus := tokens - streamed.deltas
	if surplus <= negligibleSurplus(tokens) {
		return count
	}
	if surplus > maxFraming*streamed.calls {
		count.hasHidden = true
		return count
	}
	// The surplus could be the calls' framing. It could also be a little hidden
	// reasoning, unless the reasoning was counted or streamed.
	if s.Reasoning > 0 || s.streamedThinking() {
		count.weights.perCall = surplus / streamed.calls
	}
	return count
}

// countBySize shares the provider's count among the deltas by their bytes and
// calls. If some of the count is hidden, it uses the model's usual weights instead.
func (m *Model) countBySize(s Stream) tokenCount {
	streamed := s.countedContent()
	tokens := s.countedTokens()
	usual := m.sizes.weights()
	hasHidden := s.knownToHideTokens()

	hiddenAreCounted := s.Reasoning > 0 && !s.Withheld
	nothingIsHidden := !hasHidden && tokens <= usual.tokensIn(streamed)*(1+sizeError)
	if hiddenAreCounted || nothingIsHidden {
		sizes := m.sizes.with(streamed, tokens)
		return tokenCount{weights: sizes.weights().scaledTo(streamed, tokens), hasHidden: hasHidden, sizes: sizes}
	}
	return tokenCount{weights: usual, hasHidden: true, unverified: true, sizes: m.sizes}
}

// countedTokens returns the output without any reasoning that is hidden and counted.
func (s Stream) countedTokens() float64 { return float64(s.Output - s.Reasoning) }

// knownToHideTokens reports whether the response itself says that some of its tokens were not streamed.
func (s Stream) knownToHideTokens() bool {
	hasEmptyThinkingBlock := s.Opened > 0 && !s.streamedThinking()
	return s.Reasoning > 0 || s.Withheld || hasEmptyThinkingBlock
}

// negligibleSurplus returns by how many tokens a count may differ from the number
// of single-token deltas. A stop token has no delta, and a few deltas get joined.
func negligibleSurplus(tokens float64) float64 { return 2 + tokens/20 }
