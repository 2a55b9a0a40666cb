package speed

import "slices"

// Small deltas are usually one token each. If the provider counts more tokens than
// there are deltas, the surplus has one of two causes. Either it is hidden reasoning,
// made before the first delta, or the deltas are dense: some hold several tokens.
// That happens when a vocabulary splits characters, as many do in Japanese, and
// under speculative decoding. This file weighs the evidence for each cause.

const (
	// maxDensity is the most tokens that small deltas hold on average. A larger surplus is hidden reasoning.
	maxDensity = 2.2
	// splitCharacterError is the relative error of counting deltas when the vocabulary may split characters.
	splitCharacterError = 0.1
)

// A script is a kind of text. A model may send one kind in single tokens and the other not.
type script int

const (
	ascii script = iota
	nonASCII
	scripts // how many there are
)

func (s Stream) script() script {
	// English has a few dashes and curly quotes, which are too rare to matter.
	const minShare = 0.1
	if float64(s.NonASCII) > minShare*float64(len(s.Deltas)) {
		return nonASCII
	}
	return ascii
}

// A verdict is the cause of a surplus, as far as the evidence shows it.
type verdict struct {
	isDense       bool
	relativeError float64 // 0 if the evidence is clear
	// isOpen says that nothing spoke for either cause, so a later response may still decide.
	isOpen bool
}

// explainSurplus decides whether the small deltas of s are dense.
func (m *Model) explainSurplus(s Stream) verdict {
	density := m.densityOf(s)
	if density > maxDensity || s.hidesUncountedTokens() {
		return m.verdictWithHiddenTokens(s)
	}

	const densityMargin = 1.1
	script := s.script()
	wasAsDenseBefore := density <= m.provenDensity[script]*densityMargin
	// ASCII is seldom dense, so there framing is the likelier cause of any surplus that it can explain.
	isProbablyFraming := script == ascii && s.framingCanExplainSurplus()
	suggestsDense := !isProbablyFraming && m.uncountedReasoningIsUnlikely(s)
	thinkingIsComplete := !isProbablyFraming && s.thinkingKeepsPace()
	// The wrong choice would be off by about the surplus's share, which is taken as two standard errors.
	errorIfWrong := (1 - 1/density) / 2

	switch {
	case m.expectsSingleTokens(script) && suggestsDense:
		// The evidence conflicts. What the model has shown is the stronger, but it is no proof.
		return verdict{relativeError: errorIfWrong}
	case m.expectsSingleTokens(script):
		return verdict{}
	case suggestsDense, wasAsDenseBefore, thinkingIsComplete && script == nonASCII:
		return verdict{isDense: true}
	case thinkingIsComplete:
		// With no characters to split, a summary that happens to keep pace is about as likely.
		return verdict{isDense: true, relativeError: errorIfWrong}
	default:
		return verdict{relativeError: errorIfWrong, isOpen: true}
	}
}

// expectsSingleTokens reports whether the model's responses give reason to take each small delta for one token.
func (m *Model) expectsSingleTokens(script script) bool {
	// A model that is known to hide reasoning needs no second cause for a surplus, unless characters may be split.
	return m.sendsSingleTokens[script] || script == ascii && m.hidesReasoning
}

// verdictWithHiddenTokens is for a response whose surplus is not all density. The deltas
// are then taken for single tokens, although they could be dense as well.
func (m *Model) verdictWithHiddenTokens(s Stream) verdict {
	if m.expectsSingleTokens(s.script()) {
		return verdict{}
	}
	if s.script() == nonASCII {
		return verdict{relativeError: splitCharacterError, isOpen: true}
	}
	// Speculative decoding of digits may be denser than maxDensity.
	if m.uncountedReasoningIsUnlikely(s) {
		return verdict{relativeError: sizeError, isOpen: true}
	}
	return verdict{}
}

// uncountedReasoningIsUnlikely reports whether what Pi knows speaks against
// reasoning that is neither streamed nor counted.
func (m *Model) uncountedReasoningIsUnlikely(s Stream) bool {
	if s.hidesUncountedTokens() {
		return false
	}
	if s.reasoningWasCounted {
		return true
	}
	showsThinking := s.Opened > 0 || s.streamedThinking()
	if showsThinking || m.hidesReasoning {
		return false
	}
	// Pi also says "off" for a model that was not declared as reasoning, so this is no proof.
	return s.ThinkingOff || m.countsReasoning
}

// thinkingKeepsPace reports whether the thinking looks streamed token by token.
// A summary of it comes after a silence, or at a pace of its own.
func (s Stream) thinkingKeepsPace() bool {
	answerStart := slices.IndexFunc(s.Deltas, func(d Delta) bool { return d.Kind != Thinking })
	if answerStart <= 0 {
		return false
	}
	beganInSilence := s.Opened > 0 && s.Deltas[0].At-s.Opened > maxPause
	singleTokens := tokenWeights{perDelta: 1}
	thinking := Stream{Deltas: s.Deltas[:answerStart+1]}.window(singleTokens, ordinary, 0)
	answer := Stream{Deltas: s.Deltas[answerStart:]}.window(singleTokens, ordinary, 0)
	if beganInSilence || thinking.stalls > 0 || !thinking.exists() || !answer.exists() {
		return false
	}
	maxRatio := 1.1
	if s.script() == nonASCII {
		// A model may think in English and answer in Japanese, where its deltas are denser and so slower.
		maxRatio = 1.4
	}
	ratio := thinking.perSecond() / answer.perSecond()
	return 1/maxRatio <= ratio && ratio <= maxRatio
}
