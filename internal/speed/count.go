package speed

// A tokenCount says how many tokens a response's deltas hold, and how well that is known.
type tokenCount struct {
	weights    tokenWeights
	hasHidden  bool    // the provider counted tokens that no delta holds
	unverified bool    // so the weights could not be checked against the provider's count
	sizes      sizeFit // the model's fit, with what this response adds to it

	// mayHideReasoning says that a surplus of tokens could be reasoning of which there is no sign.
	mayHideReasoning bool
	// relativeError is that of the weights. openError is one that a later response may remove.
	relativeError, openError float64
}

// maxFraming is the most tokens that a tool call's name and framing take.
const maxFraming = 80

// countTokens counts the deltas if they are small, and otherwise goes by their size.
func (m *Model) countTokens(s Stream) tokenCount {
	m.learnSingleTokens(s)
	if !m.hasSmallDeltas(s.countedContent()) {
		return m.countBySize(s)
	}
	count := m.countAsSingleTokens(s)
	if s.hasNegligibleSurplus() {
		return count
	}

	verdict := m.explainSurplus(s)
	m.learnFromSurplus(s)
	if verdict.isDense {
		count = m.countAsDense(s)
	}
	if verdict.isOpen {
		count.openError = verdict.relativeError
	} else {
		count.relativeError += verdict.relativeError
	}
	return count
}

// hasSmallDeltas reports whether the deltas are small enough to be one token each.
func (m *Model) hasSmallDeltas(c content) bool {
	// In bytes. Above this, deltas could as well be two tokens, unless the model has shown otherwise.
	maxMeanSize := 5.0
	if m.sendsSingleTokens[ascii] {
		maxMeanSize = 8
	}
	onlyWholeCalls := c.deltas <= c.calls
	areSmall := c.bytes-c.callStartBytes <= maxMeanSize*c.deltas
	fewAreOversize := c.oversizeBytes <= c.bytes/20
	return !onlyWholeCalls && areSmall && fewAreOversize
}

// countAsSingleTokens takes each delta for one token, and any surplus for framing or hidden reasoning.
func (m *Model) countAsSingleTokens(s Stream) tokenCount {
	streamed := s.countedContent()
	tokens := s.countedTokens()
	count := tokenCount{hasHidden: s.knownToHideTokens(), sizes: m.sizes}
	count.weights.perDelta = min(1, tokens/max(1, streamed.deltas))

	if s.hasNegligibleSurplus() {
		return count
	}
	if !s.framingCanExplainSurplus() {
		count.hasHidden = true
		return count
	}
	// The surplus could be the calls' framing. It could also be a little hidden
	// reasoning, unless the reasoning was counted or streamed.
	if s.Reasoning > 0 || s.streamedThinking() {
		count.weights.perCall = s.surplus() / streamed.calls
	}
	return count
}

// countAsDense shares the provider's count evenly among the deltas.
func (m *Model) countAsDense(s Stream) tokenCount {
	framingError := m.sizes.weights().perCallError * s.countedContent().calls
	return tokenCount{
		weights:       tokenWeights{perDelta: m.densityOf(s)},
		hasHidden:     s.knownToHideTokens(),
		sizes:         m.sizes,
		relativeError: framingError / s.countedTokens(),
	}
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
	return tokenCount{
		weights:          usual,
		hasHidden:        true,
		unverified:       true,
		sizes:            m.sizes,
		mayHideReasoning: !m.uncountedReasoningIsUnlikely(s),
	}
}

// countedTokens returns the output without any reasoning that is hidden and counted.
func (s Stream) countedTokens() float64 { return float64(s.Output - s.Reasoning) }

// knownToHideTokens reports whether the response itself says that some of its tokens were not streamed.
func (s Stream) knownToHideTokens() bool { return s.Reasoning > 0 || s.hidesUncountedTokens() }

// hidesUncountedTokens reports whether the response says so and gives no count of them.
func (s Stream) hidesUncountedTokens() bool {
	hasEmptyThinkingBlock := s.Opened > 0 && !s.streamedThinking()
	return s.Withheld || hasEmptyThinkingBlock && !s.reasoningWasCounted
}
