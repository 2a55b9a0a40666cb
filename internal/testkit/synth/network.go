package synth

import "math"

// A delay is something on the network that makes the deltas of a response arrive later.
type delay func(*simulation, []timedDelta)

// delayedBy returns the trait that applies a delay to every response.
func delayedBy(d delay) trait {
	return func(s *simulation) { s.delays = append(s.delays, d) }
}

// sometimes applies a delay to one response in four.
func sometimes(d delay) delay {
	return func(s *simulation, deltas []timedDelta) {
		if s.oneIn(4) {
			d(s, deltas)
		}
	}
}

// hold delivers the deltas all at once, when the last of them is ready.
func hold(deltas []timedDelta) {
	for i := range deltas {
		deltas[i].at = deltas[len(deltas)-1].at
	}
}

// indexBetween draws an index that lies between the fractions lo and hi of the deltas.
func (s *simulation) indexBetween(deltas []timedDelta, lo, hi float64) int {
	return int(float64(len(deltas)) * s.between(lo, hi))
}

func holdAll(_ *simulation, deltas []timedDelta) { hold(deltas) }

func holdStart(s *simulation, deltas []timedDelta) {
	end := s.indexBetween(deltas, 0.25, 0.5)
	hold(deltas[:end])
}

// holdCalls delivers each tool call only when it is whole.
func holdCalls(_ *simulation, deltas []timedDelta) {
	end := len(deltas)
	for i := end - 1; i >= 0; i-- {
		if deltas[i].Call {
			hold(deltas[i:end])
			end = i
		}
	}
}

// catchUp stops in the middle of a response, and then delivers the backlog at once.
func catchUp(s *simulation, deltas []timedDelta) {
	from := s.indexBetween(deltas, 0.1, 0.3)
	to := s.indexBetween(deltas, 0.5, 0.8)
	hold(deltas[from:to])
}

// slowCatchUp delivers the backlog at a few times the rate of generation.
func slowCatchUp(s *simulation, deltas []timedDelta) {
	from := s.indexBetween(deltas, 0.1, 0.3)
	to := s.indexBetween(deltas, 0.4, 0.6)
	speedup := s.between(4, 20)
	stopped, resumed := deltas[from].at, deltas[to].at
	for i := from; i < len(deltas); i++ {
		deltas[i].at = max(deltas[i].at, resumed+(deltas[i].at-stopped)/speedup)
	}
}

// bufferingProxy flushes on a timer, and may also flush when the response ends.
func bufferingProxy(s *simulation, deltas []timedDelta) {
	interval := s.between(0.15, 0.7)
	finalFlush := math.Inf(1)
	if s.oneIn(2) {
		finalFlush = deltas[len(deltas)-1].at
	}
	for i := range deltas {
		nextFlush := math.Ceil(deltas[i].at/interval) * interval
		deltas[i].at = min(finalFlush, nextFlush)
	}
}

func jitter(s *simulation, deltas []timedDelta) {
	for i := range deltas {
		deltas[i].at += 0.015 * s.ExpFloat64()
	}
}

// bursts holds deltas back again and again, for up to a second.
func bursts(s *simulation, deltas []timedDelta) {
	var heldUntil float64
	for i := range deltas {
		if deltas[i].at > heldUntil {
			heldUntil = deltas[i].at + min(1, 0.15*s.ExpFloat64())
		}
		deltas[i].at = heldUntil
	}
}

// silences interrupts a response every ten seconds or so. A third of the silences are
// stalls, which make every later delta late. After each of the others, one delta comes
// alone and the backlog follows it.
func silences(s *simulation, deltas []timedDelta) {
	var heldUntil, timeStalled float64
	for i := range deltas {
		d := &deltas[i]
		d.at += timeStalled
		startsSilence := d.at > heldUntil && s.oneIn(500)
		if !startsSilence {
			d.at = max(d.at, heldUntil)
			continue
		}
		length := s.between(0.6, 4)
		d.at += length
		if s.oneIn(3) {
			timeStalled += length
		} else {
			heldUntil = d.at + s.between(0, 0.5)
		}
	}
}
