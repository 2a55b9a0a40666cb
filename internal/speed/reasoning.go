package speed

// correctCounts makes the provider's two counts mean the same for every provider.
// Afterwards Output includes all reasoning, and Reasoning is 0 if the reasoning
// was streamed in full. If it stays unclear whether Output includes the
// reasoning, relativeError says how far off Output may be.
func (m *Model) correctCounts(s Stream) (corrected Stream, relativeError float64) {
	if s.Reasoning > 0 {
		s.reasoningWasCounted = true
		m.countsReasoning = true
	}
	answer := s.answerContent()
	reasoningExceedsOutput := s.Reasoning > s.Output && answer.deltas > 0
	if reasoningExceedsOutput {
		m.countsReasoningApart = true
	}

	// The answer has one of these two lengths, and its deltas may show which.
	ifApart := float64(s.Output)
	ifIncluded := float64(s.Output - s.Reasoning)
	estimate := m.estimateAnswer(answer, ifIncluded)
	// The two are compared as ratios, so the midpoint is their geometric mean.
	// It is at least half the output, since a short answer is easily misjudged.
	suggestsApart := square(estimate) > ifApart*max(ifIncluded, ifApart/4)
	rulesOutIncluded := answer.deltas > ifIncluded || estimate > ifIncluded*(1+2*sizeError)
	switch {
	case m.countsReasoningApart, suggestsApart && rulesOutIncluded:
		s.Output += s.Reasoning
	case suggestsApart:
		relativeError = 1 - ifIncluded/ifApart
	}

	if m.streamedAllReasoning(s) {
		s.Reasoning = 0
	}
	return s, relativeError
}

// estimateAnswer returns how many tokens the answer's deltas seem to hold. count is the fewest that the provider may have meant.
func (m *Model) estimateAnswer(answer content, count float64) float64 {
	hasDeltaForEachToken := answer.deltas > count*(1-tolerance/2)
	if hasDeltaForEachToken || m.hasSmallDeltas(answer) {
		return answer.deltas
	}
	return m.sizes.weights().tokensIn(answer)
}

// streamedAllReasoning reports whether the thinking deltas are enough for the reasoning count, and so are no summary.
func (m *Model) streamedAllReasoning(s Stream) bool {
	thinking := s.thinkingContent()
	tokens := max(m.sizes.weights().tokensIn(thinking), thinking.deltas)
	return tokens*(1+sizeError) >= float64(s.Reasoning)
}
