package speed

import "time"

// A Model is what one model's responses have shown. The zero value knows nothing.
type Model struct {
	sizes             sizeFit
	sendsSingleTokens [scripts]bool    // a response had one token in each delta
	provenDensity     [scripts]float64 // the fewest tokens to a small delta that a short wait has proved

	countsReasoning      bool // a response had a count of its reasoning
	countsReasoningApart bool // that count is not part of the output count
	hidesReasoning       bool // a response had reasoning that was neither streamed nor counted

	timings     []Timing
	durationFit Fit // of the timings
}

// A Reading is the evidence that one response gives. The zero value is none.
type Reading struct {
	window window
	floor  Rate
	model  *Model

	// openError is the window's relative error if its deltas are dense. It no
	// longer counts once the model gives reason to expect single tokens in that script.
	openError float64
	script    script
}

// minShareOfFloor is how far below the floor a window's rate may be by chance.
// A window that is any slower has missed some of its tokens.
const minShareOfFloor = 1 - tolerance/2

// Measure returns what a completed response shows, and learns from it.
func (m *Model) Measure(s Stream) Reading {
	s, delayError := s.withoutClientDelay()
	if s.floor().Basis == Absent {
		return Reading{}
	}
	s, countError := m.correctCounts(s)
	m.learnDuration(s)

	count := m.countTokens(s)
	w, sizes := s.chooseWindow(count)
	isTooSlow := w.perSecond() < s.floorWithout(w.stalls)*minShareOfFloor
	if isTooSlow && !m.sendsSingleTokens[s.script()] {
		// There was no time for all of the surplus to be reasoning, so the deltas hold more than they were taken to.
		count = m.countBySize(s)
		w, sizes = s.chooseWindow(count)
	}
	if countError == 0 {
		m.sizes = sizes
	}

	floor := s.floor()
	isBelowFloor := w.perSecond() < floor.PerSecond()*minShareOfFloor
	if isBelowFloor || s.wasHeldBack(w) {
		w = window{}
	}
	w.addBias(delayError + countError + count.relativeError)
	return Reading{window: w, floor: floor, model: m, openError: count.openError, script: s.script()}
}

func (m *Model) learnDuration(s Stream) {
	const maxTimings = 500
	dropped := max(0, len(m.timings)-maxTimings)
	m.timings = append(m.timings[dropped:], Timing{s.Output, s.End})
	m.durationFit, _ = FromDurations(m.timings)
}

// wasHeldBack reports whether w is a brief, quick stream after a long wait. Such
// a reply was probably made during the wait, and then sent all at once. The
// shorter the window is, the less it takes to suspect that.
func (s Stream) wasHeldBack(w window) bool {
	if w.time >= time.Second {
		return false
	}
	length := max(w.time, 2*minWindow).Seconds()
	fastestCredible := s.floorWithout(w.stalls) * burstRatio * length
	return w.perSecond() >= fastestCredible
}
