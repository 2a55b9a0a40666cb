package speed

import (
	"math"
	"time"
)

const (
	// shortest is the least time from which a rate is worth taking.
	shortest = 100 * time.Millisecond
	// together is how far apart a client may see deltas that were sent at once.
	together = 10 * time.Millisecond
	// longestBacklog is how long a backlog may keep a client waiting for its next piece.
	longestBacklog = time.Second
)

// A step is a gap in a stream and the tokens that end it. They were made during
// the gap, so the two enter a window together or not at all.
type step struct {
	time    time.Duration
	silence time.Duration // the longest part of time with no delta
	tokens  float64
	slack   float64 // how many more tokens there may have been
	nature  nature
}

// A nature is what else is known of a gap.
type nature uint8

const (
	ordinary nature = iota
	busy            // the model was at work, whatever it sent
	blind           // there is no telling when the work began, or how much it was
)

func (s *step) absorb(next step) {
	s.time += next.time
	s.silence = max(s.silence, next.silence)
	s.tokens += next.tokens
	s.slack += next.slack
	s.nature = max(s.nature, next.nature)
}

// window sums the steps that were generation. There must be some, and it overwrites them.
func window(steps []step) Reading {
	steps = arrivals(steps)
	pace, noise := paceOf(steps)
	// Backlogs inflate the pace, so taking some out uncovers others.
	for range 2 {
		steps = withBacklogs(steps, pace)
		pace, noise = paceOf(steps)
	}

	var r Reading
	for i, s := range steps {
		idle := s.time - seconds((s.tokens+s.slack)/pace)
		sure := min(idle, s.silence) - seconds(2*noise)
		// A server may keep its last tokens, unless they are a call, until a timer fires.
		stopped := sure > stall && idle > s.time/3 || i == len(steps)-1 && s.slack == 0 && sure > shortest
		switch {
		case s.nature == blind:
		case s.nature == ordinary && stopped:
			r.idle += idle
		default:
			r.tokens += s.tokens
			r.time += s.time
			r.gaps++
		}
	}
	if r.time < shortest {
		return Reading{}
	}
	// A few gaps may be even by chance.
	chance := r.time.Seconds() / math.Pow(float64(r.gaps), 1.5) / 6
	r.noise = math.Sqrt(sq(noise) + sq(chance) + sq(together.Seconds()))
	return r
}

// arrivals joins the steps that reached the client together.
func arrivals(steps []step) []step {
	joined := steps[:0]
	var since time.Duration
	for i, s := range steps {
		if since += s.time; i > 0 && since < together {
			joined[len(joined)-1].absorb(s)
		} else {
			joined, since = append(joined, s), 0
		}
	}
	return joined
}

// withBacklogs joins to each wait what follows it much faster than it can have
// been made. A backlog may come in pieces, and well after a lone first delta.
func withBacklogs(steps []step, pace float64) []step {
	const tooFast = 2
	joined := steps[:0]
	for i := 0; i < len(steps); i++ {
		s := steps[i]
		var ahead step
		for j := i + 1; j < len(steps); j++ {
			if ahead.absorb(steps[j]); ahead.time > min(s.silence, longestBacklog) {
				break
			}
			if ahead.tokens > tooFast*pace*ahead.time.Seconds() {
				s.absorb(ahead)
				ahead, i = step{}, j
			}
		}
		joined = append(joined, s)
	}
	return joined
}

// paceOf returns the tokens per second of the steps that hold no stall, and by
// how many seconds such a step usually misses that pace.
func paceOf(steps []step) (pace, noise float64) {
	longest := usualSilence(steps)
	var t, n, ttt, ttn, tnn float64
	for i, s := range steps {
		// The last step is suspect, but it may be all there is.
		if s.nature == ordinary && s.silence <= longest && (i < len(steps)-1 || t == 0) {
			dt := s.time.Seconds()
			t, n = t+dt, n+s.tokens
			ttt, ttn, tnn = ttt+dt*dt*dt, ttn+dt*dt*s.tokens, tnn+dt*sq(s.tokens)
		}
	}
	if n == 0 {
		return 0, 0
	}
	pace = n / t
	return pace, math.Sqrt(max(0, ttt-2*ttn/pace+tnn/sq(pace)) / t)
}

// usualSilence returns the longest silence that cannot be a stall. It is longer
// where most silences are long, as a slow model's or a proxy's are.
func usualSilence(steps []step) time.Duration {
	for limit := stall; ; limit *= 2 {
		var votes time.Duration
		for _, s := range steps[1:] {
			if s.silence > limit {
				votes -= shortest
			} else {
				votes += min(s.time, shortest)
			}
		}
		if votes >= 0 {
			return limit
		}
	}
}

// seconds stops at an age, which a Duration can hold.
func seconds(s float64) time.Duration { return time.Duration(min(s, 1e9) * float64(time.Second)) }

func sq(x float64) float64 { return x * x }
