package speed

import (
	"math"
	"time"
)

// minWindow is the least time from which a rate is worth taking.
const minWindow = 100 * time.Millisecond

// A window is the gaps of a response in which tokens were generated. The zero value is no window.
type window struct {
	tokens     float64
	time       time.Duration
	gaps       int
	stalls     time.Duration // the time that was left out as stalls
	unverified bool          // its tokens are known only from their size

	// These are standard errors of the window's time, in seconds. Noise cancels
	// out over the responses of a run, and bias does not.
	noise, bias float64
}

func (w window) exists() bool { return w.gaps > 0 }

func (w window) rate(basis Basis) Rate {
	if !w.exists() {
		return Rate{}
	}
	return Rate{w.tokens, w.time, basis}
}

func (w window) perSecond() float64 { return w.rate(Estimated).PerSecond() }

// relativeError returns the standard error of the window's rate, as a share of that rate.
func (w window) relativeError() float64 {
	return math.Hypot(w.noise, w.bias) / max(w.time, minWindow).Seconds()
}

func (w *window) addBias(relativeError float64) { w.bias += relativeError * w.time.Seconds() }

// pool adds another response's window to w.
func (w *window) pool(other window) {
	w.tokens += other.tokens
	w.time += other.time
	w.gaps += other.gaps
	w.noise = math.Hypot(w.noise, other.noise)
	w.bias += other.bias
}

// chooseWindow returns the best window of s, and the model's fit with what that window shows.
func (s Stream) chooseWindow(count tokenCount) (window, sizeFit) {
	if count.hasHidden {
		return s.placeHiddenReasoning(count)
	}
	w := s.window(count.weights, ordinary, 0)
	// Thinking that comes in chunks with silences between them is a summary, however long it is.
	mayHoldSummary := w.stalls > 0 && !count.weights.countsDeltas()
	if mayHoldSummary {
		return s.placeHiddenReasoning(count)
	}
	return w, count.sizes
}

// window returns the window of s. hiddenTokens are those that were made in its gaps of thinking.
func (s Stream) window(weights tokenWeights, thinkingRole gapRole, hiddenTokens float64) window {
	if len(s.Deltas) == 0 {
		return window{}
	}
	gaps := s.gaps(weights, thinkingRole)
	holdsFraming := false
	for i, d := range s.Deltas {
		if d.Call && gaps[i].role != excluded {
			holdsFraming = true
		}
	}

	w := windowOf(gaps)
	w.tokens += hiddenTokens
	rate := w.perSecond()
	if s.Deltas[0].Call {
		// This call's framing is outside the window, so any error in it moves tokens in or out.
		w.bias = weights.perCallError / rate
	}
	if holdsFraming && !weights.countsDeltas() {
		// Up to half of a call's framing closes it, and is made after the last delta if there is time.
		afterLastDelta := max(0, s.End-s.Deltas[len(s.Deltas)-1].At)
		w.tokens -= min(afterLastDelta.Seconds()*rate, weights.perCall/2, w.tokens/2)
	}
	return w
}

// windowOf sums the gaps that were generation. There must be at least one gap, and the slice is overwritten.
func windowOf(gaps []gap) window {
	gaps = mergeSimultaneous(gaps)
	pace := paceOf(gaps)
	// Backlogs inflate the pace, so merging some of them uncovers others.
	for range 2 {
		gaps = mergeBacklogs(gaps, pace.perSecond)
		pace = paceOf(gaps)
	}

	var w window
	for i, g := range gaps {
		if g.role == excluded {
			continue
		}
		isLast := i == len(gaps)-1
		stall := pace.stallIn(g, isLast)
		if g.role == ordinary && stall > 0 {
			w.stalls += stall
			continue
		}
		w.tokens += g.tokens
		w.time += g.time
		w.gaps++
	}
	if w.time < minWindow {
		return window{}
	}
	// A few gaps may be even by chance, so they have some noise whatever their jitter is.
	fewGapsNoise := w.time.Seconds() / math.Pow(float64(w.gaps), 1.5) / 6
	w.noise = math.Sqrt(square(pace.jitter) + square(fewGapsNoise) + square(arrivalJitter.Seconds()))
	return w
}
