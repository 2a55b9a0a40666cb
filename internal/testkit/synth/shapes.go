package synth

import "pi-metrics/internal/speed"

// A Shape is a kind of run. Its exact settings vary with the seed.
type Shape struct {
	Name   string
	traits []trait
}

// A trait changes the settings of a simulation. Traits are applied in order.
type trait func(*simulation)

func shape(name string, traits ...trait) Shape { return Shape{Name: name, traits: traits} }

// Shapes lists every shape. The first ones follow recordings of hosted models,
// and each of the others isolates one thing that makes a rate hard to measure.
var Shapes = []Shape{
	shape("claude-answer", claude, oneAnswer),
	shape("claude-coding", claude, coding(summarizedThinking)),
	shape("claude-counted", claude, withReasoningCount, coding(summarizedThinking)),
	shape("claude-omitted", claude, coding(emptyThinkingBlock)),
	shape("claude-held-calls", claude, coding(summarizedThinking), delayedBy(holdCalls)),
	shape("gpt-responses", gpt, withReasoningCount, coding(emptyThinkingBlock)),
	shape("gpt-gateway", gpt, coding(unseenThinking), delayedBy(silences), delayedBy(sometimes(holdAll))),
	shape("deepseek-gateway", deepseek, coding(streamedThinking), delayedBy(bursts)),
	shape("gemini-answer", gemini, oneAnswer),
	shape("gemini-calls", gemini, wholeCalls),
	shape("steady"),
	shape("very-fast", veryFast),
	shape("slow-local", slowLocal),
	shape("few-large-chunks", largeChunks),
	shape("dense-text", denseText),
	shape("large-first-chunk", delayedBy(holdStart)),
	shape("server-pause", serverPause),
	shape("network-catch-up", delayedBy(catchUp)),
	shape("slow-catch-up", delayedBy(slowCatchUp)),
	shape("buffering-proxy", delayedBy(bufferingProxy)),
	shape("late-usage", lateUsage),
	shape("streamed-reasoning", streamedReasoning),
	shape("streamed-no-count", streamedReasoning, withoutReasoningCount),
	shape("hidden-reasoning", hiddenReasoning),
	shape("summarized-reasoning", summarizedReasoning),
	shape("short-tool-calls", toolLoop),
	shape("text-then-tool-calls", textThenCalls),
	shape("buffered-tool-call", textThenCalls, delayedBy(holdCalls)),
	shape("mixture", mixture),
	shape("summarized-no-count", summarizedReasoning, withoutReasoningCount),
	shape("hidden-no-count", hiddenReasoning, withoutReasoningCount),
	shape("lone-tool-call", loneCall),
	shape("all-at-once", delayedBy(holdAll)),
}

func veryFast(s *simulation) {
	s.rate = s.between(800, 2500)
	s.tokensPerDelta = bounds[int]{2, 6}
}

func slowLocal(s *simulation) {
	s.rate = s.between(1.5, 6)
	s.tokensPerDelta = bounds[int]{1, 1}
	s.responses = [][]part{{{tokens: s.intBetween(20, 40)}}}
}

func largeChunks(s *simulation) {
	s.rate = s.between(150, 250)
	s.tokensPerDelta = bounds[int]{30, 60}
	s.responses = [][]part{{{tokens: s.intBetween(150, 400)}}}
}

// denseText is digits, base64, or a script that the tokenizer knows badly.
func denseText(s *simulation) { s.bytesPerToken[speed.Text] = s.between(1.3, 2.6) }

func serverPause(s *simulation)           { s.pause = s.between(0.6, 3) }
func lateUsage(s *simulation)             { s.endDelay = s.between(0.1, 0.8) }
func withoutReasoningCount(s *simulation) { s.reportsReasoning = false }

func streamedReasoning(s *simulation) {
	s.responses = [][]part{{{kind: speed.Thinking, tokens: s.tokensInSeconds(1, 3)}, {tokens: s.tokensInSeconds(0.6, 1.5)}}}
}

func hiddenReasoning(s *simulation) {
	s.responses = [][]part{{{kind: speed.Thinking, tokens: s.tokensInSeconds(1.5, 5), hidden: true}, {tokens: s.tokensInSeconds(0.8, 1.5)}}}
}

func summarizedReasoning(s *simulation) {
	s.responses = [][]part{{
		{kind: speed.Thinking, tokens: s.tokensInSeconds(2, 5), hidden: true},
		{kind: speed.Thinking, tokens: s.tokensInSeconds(0.2, 0.6), summaryPace: s.between(0.7, 2)},
		{tokens: s.tokensInSeconds(0.8, 1.5)},
	}}
}

// toolCall returns the hidden framing of a call, and then arguments of lo to hi tokens.
func (s *simulation) toolCall(lo, hi int) []part {
	return []part{
		{kind: speed.Tool, tokens: s.framingTokens + s.intBetween(-4, 4), hidden: true},
		{kind: speed.Tool, tokens: s.intBetween(lo, hi)},
	}
}

func toolLoop(s *simulation) {
	for range s.intBetween(2, 5) {
		parts := s.toolCall(15, 90)
		if s.oneIn(3) {
			parts = append([]part{{tokens: s.intBetween(8, 25)}}, parts...)
		}
		s.responses = append(s.responses, parts)
	}
	s.responses = append(s.responses, []part{{tokens: s.intBetween(40, 120)}})
}

func textThenCalls(s *simulation) {
	parts := []part{{tokens: s.intBetween(40, 80)}}
	for range s.intBetween(1, 3) {
		parts = append(parts, s.toolCall(30, 150)...)
	}
	s.responses = [][]part{parts}
}

// loneCall is a run of one short tool call. Much of its output is framing, and no other
// response shows how much.
func loneCall(s *simulation) {
	s.framingTokens = s.intBetween(30, 80)
	s.responses = [][]part{s.toolCall(15, 90)}
}

// mixture draws one kind of content and up to two kinds of delay.
func mixture(s *simulation) {
	nothing := func(*simulation) {}
	for _, choices := range [][]trait{
		{nothing, streamedReasoning, hiddenReasoning, summarizedReasoning, toolLoop, textThenCalls},
		{nothing, nothing, serverPause, lateUsage},
		{delayedBy(holdStart), delayedBy(catchUp), delayedBy(bufferingProxy), delayedBy(holdCalls), delayedBy(jitter)},
	} {
		chosen := choices[s.IntN(len(choices))]
		chosen(s)
	}
}
