package synth

import "pi-metrics/internal/speed"

// The traits in this file follow timed recordings of hosted models.

func claude(s *simulation) {
	s.rate = s.between(40, 100)
	s.latency = s.between(1.5, 3)
	s.tokensPerDelta = bounds[int]{1, 1}
	s.reportsReasoning = false
	s.sendInterval = bounds[float64]{0.27, 0.57}
	s.paceVariation = 0.5
	s.toolSpeedup = s.between(0, 1)
	s.framingTokens = s.intBetween(35, 60)
	s.bytesPerToken[speed.Text] = s.between(3.1, 4.7)
}

func gpt(s *simulation) {
	s.rate = s.between(50, 60)
	s.latency = s.between(2, 6)
	s.tokensPerDelta = bounds[int]{1, 1}
	s.reportsReasoning = false
	s.endDelay = s.between(0.2, 0.4)
	s.framingTokens = s.intBetween(10, 20)
}

func deepseek(s *simulation) {
	s.rate = s.between(100, 140)
	s.latency = s.between(1, 4)
	s.tokensPerDelta = bounds[int]{1, 1}
	s.reportsReasoning = false
	s.paceVariation = 0.3
	s.framingTokens = s.intBetween(30, 45)
}

func gemini(s *simulation) {
	s.rate = s.between(120, 180)
	s.latency = s.between(0.6, 1.5)
	s.tokensPerDelta = bounds[int]{1, 1}
	s.sendInterval = bounds[float64]{0.1, 0.4}
	s.paceVariation = 0.2
}

func withReasoningCount(s *simulation) { s.reportsReasoning = true }
func oneAnswer(s *simulation)          { s.responses = [][]part{{{tokens: s.intBetween(250, 1000)}}} }

// These are the ways in which providers show thinking.
var (
	streamedThinking   = part{kind: speed.Thinking}
	unseenThinking     = part{kind: speed.Thinking, hidden: true}
	emptyThinkingBlock = part{kind: speed.Thinking, hidden: true, hasBlock: true}
	summarizedThinking = part{kind: speed.Thinking, hidden: true, hasBlock: true, hasLiveSummary: true}
)

// coding is a few turns that end in tool calls, and then an answer.
func coding(thinking part) trait {
	return func(s *simulation) {
		for callsLeft := s.intBetween(2, 7); callsLeft >= 0; callsLeft-- {
			var parts []part
			skipsThinking := s.oneIn(3)
			if !skipsThinking {
				thinking.tokens = s.intBetween(20, 60) << s.IntN(6)
				parts = append(parts, thinking)
			}
			if callsLeft == 0 {
				parts = append(parts, part{tokens: s.intBetween(60, 500)})
			} else {
				if s.oneIn(2) {
					parts = append(parts, part{tokens: s.intBetween(8, 40)})
				}
				parts = append(parts, s.toolCall(15, 40<<s.IntN(4))...)
			}
			s.responses = append(s.responses, parts)
		}
	}
}

// wholeCalls is a run of tool calls, each of which arrives all at once.
func wholeCalls(s *simulation) {
	for range s.intBetween(8, 20) {
		s.responses = append(s.responses, s.toolCall(15, 100<<s.IntN(5)))
	}
	s.delays = append(s.delays, holdAll)
}
