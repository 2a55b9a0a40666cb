package synth

import (
	"math"

	"pi-metrics/internal/speed"
)

// A Shape is a family of runs. Its constants vary with the seed.
type Shape struct {
	Name   string
	traits []trait
}

// A trait changes a scene. Traits are applied in order.
type trait func(*scene)

func shape(name string, traits ...trait) Shape { return Shape{Name: name, traits: traits} }

// Shapes lists every shape. The first ones follow recordings of hosted models,
// and each of the others has one trouble alone.
var Shapes = []Shape{
	shape("claude-answer", claude, answer),
	shape("claude-coding", claude, coding(summarized)),
	shape("claude-counted", claude, counted, coding(summarized)),
	shape("claude-omitted", claude, coding(omitted)),
	shape("claude-held-calls", claude, coding(summarized), over(heldCalls)),
	shape("gpt-responses", gpt, counted, coding(omitted)),
	shape("gpt-gateway", gpt, coding(unseen), over(silences), over(sometimes(heldWhole))),
	shape("deepseek-gateway", deepseek, coding(streamed), over(bursts)),
	shape("gemini-answer", gemini, answer),
	shape("gemini-calls", gemini, wholeCalls),
	shape("steady"),
	shape("very-fast", veryFast),
	shape("slow-local", slowLocal),
	shape("few-large-chunks", largeChunks),
	shape("dense-text", denseText),
	shape("large-first-chunk", over(heldStart)),
	shape("server-pause", paused),
	shape("network-catch-up", over(catchUp)),
	shape("slow-catch-up", over(slowCatchUp)),
	shape("buffering-proxy", over(proxy)),
	shape("late-usage", lateUsage),
	shape("streamed-reasoning", streamedReasoning),
	shape("streamed-no-count", streamedReasoning, uncounted),
	shape("hidden-reasoning", hiddenReasoning),
	shape("summarized-reasoning", summarizedReasoning),
	shape("short-tool-calls", toolLoop),
	shape("text-then-tool-calls", textThenCalls),
	shape("buffered-tool-call", textThenCalls, over(heldCalls)),
	shape("mixture", mixture),
	shape("summarized-no-count", summarizedReasoning, uncounted),
	shape("hidden-no-count", hiddenReasoning, uncounted),
	shape("lone-tool-call", loneCall),
	shape("all-at-once", over(heldWhole)),
}

func veryFast(s *scene) {
	s.rate, s.chunk = s.between(800, 2500), [2]int{2, 6}
}

func slowLocal(s *scene) {
	s.rate, s.chunk = s.between(1.5, 6), [2]int{1, 1}
	s.responses = [][]part{{{tokens: s.count(20, 40)}}}
}

func largeChunks(s *scene) {
	s.rate, s.chunk = s.between(150, 250), [2]int{30, 60}
	s.responses = [][]part{{{tokens: s.count(150, 400)}}}
}

// denseText is digits, base64, or a script that the tokenizer knows badly.
func denseText(s *scene) { s.size[speed.Text] = s.between(1.3, 2.6) }

func paused(s *scene)    { s.pause = s.between(0.6, 3) }
func lateUsage(s *scene) { s.tail = s.between(0.1, 0.8) }
func uncounted(s *scene) { s.counted = false }

func streamedReasoning(s *scene) {
	s.responses = [][]part{{{kind: speed.Thinking, tokens: s.lasting(1, 3)}, {tokens: s.lasting(0.6, 1.5)}}}
}

func hiddenReasoning(s *scene) {
	s.responses = [][]part{{{kind: speed.Thinking, tokens: s.lasting(1.5, 5), hidden: true}, {tokens: s.lasting(0.8, 1.5)}}}
}

func summarizedReasoning(s *scene) {
	s.responses = [][]part{{
		{kind: speed.Thinking, tokens: s.lasting(2, 5), hidden: true},
		{kind: speed.Thinking, tokens: s.lasting(0.2, 0.6), pace: s.between(0.7, 2)},
		{tokens: s.lasting(0.8, 1.5)},
	}}
}

func (s *scene) call(lo, hi int) []part {
	return []part{
		{kind: speed.Tool, tokens: s.framing + s.count(-4, 4), hidden: true},
		{kind: speed.Tool, tokens: s.count(lo, hi)},
	}
}

func toolLoop(s *scene) {
	for range s.count(2, 5) {
		parts := s.call(15, 90)
		if s.IntN(3) == 0 {
			parts = append([]part{{tokens: s.count(8, 25)}}, parts...)
		}
		s.responses = append(s.responses, parts)
	}
	s.responses = append(s.responses, []part{{tokens: s.count(40, 120)}})
}

func textThenCalls(s *scene) {
	parts := []part{{tokens: s.count(40, 80)}}
	for range s.count(1, 3) {
		parts = append(parts, s.call(30, 150)...)
	}
	s.responses = [][]part{parts}
}

// loneCall is all that is seen of a model, and much of it is framing.
func loneCall(s *scene) {
	s.framing = s.count(30, 80)
	s.responses = [][]part{s.call(15, 90)}
}

// mixture draws one kind of content and up to two kinds of trouble.
func mixture(s *scene) {
	nothing := func(*scene) {}
	for _, choices := range [][]trait{
		{nothing, streamedReasoning, hiddenReasoning, summarizedReasoning, toolLoop, textThenCalls},
		{nothing, nothing, paused, lateUsage},
		{over(heldStart), over(catchUp), over(proxy), over(heldCalls), over(jittery)},
	} {
		choices[s.IntN(len(choices))](s)
	}
}

// over sends the deltas through a network that delays some of them.
func over(network func(*scene, []timed)) trait {
	return func(s *scene) { s.network = append(s.network, network) }
}

// hold delivers d all at once, when its last delta is ready.
func hold(d []timed) {
	for i := range d {
		d[i].at = d[len(d)-1].at
	}
}

// share returns an index that lies between the shares lo and hi of d.
func (s *scene) share(d []timed, lo, hi float64) int { return int(float64(len(d)) * s.between(lo, hi)) }

func heldWhole(_ *scene, d []timed) { hold(d) }
func heldStart(s *scene, d []timed) { hold(d[:s.share(d, 0.25, 0.5)]) }
func catchUp(s *scene, d []timed)   { hold(d[s.share(d, 0.1, 0.3):s.share(d, 0.5, 0.8)]) }

// slowCatchUp delivers the backlog at a few times the rate of generation.
func slowCatchUp(s *scene, d []timed) {
	from := s.share(d, 0.1, 0.3)
	resume, faster := d[s.share(d, 0.4, 0.6)].at, s.between(4, 20)
	began := d[from].at
	for i := from; i < len(d); i++ {
		d[i].at = max(d[i].at, resume+(d[i].at-began)/faster)
	}
}

// proxy flushes on a timer, and may also flush when the response ends.
func proxy(s *scene, d []timed) {
	period, end := s.between(0.15, 0.7), math.Inf(1)
	if s.IntN(2) == 0 {
		end = d[len(d)-1].at
	}
	for i := range d {
		d[i].at = min(end, math.Ceil(d[i].at/period)*period)
	}
}

func heldCalls(_ *scene, d []timed) {
	end := len(d)
	for i := end - 1; i >= 0; i-- {
		if d[i].Call {
			hold(d[i:end])
			end = i
		}
	}
}

func jittery(s *scene, d []timed) {
	for i := range d {
		d[i].at += 0.015 * s.ExpFloat64()
	}
}
