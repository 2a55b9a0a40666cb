package speed

import (
	"math"
	"time"
)

const (
	// promise is how far a measured rate may be from the truth.
	promise = 0.10
	// maxDoubt keeps it. A doubt errs on the high side, as it takes uneven work for uneven delivery.
	maxDoubt = promise / 2.2
)

// A Reading is the evidence that one response gives. The zero value is none.
type Reading struct {
	// The window, if there is one.
	tokens  float64
	time    time.Duration
	gaps    int
	idle    time.Duration // in the stalls that were left out
	guessed bool          // its tokens are known only by their size

	// Standard errors of the window's time, in seconds. Noise cancels out over
	// a run, and bias does not.
	noise, bias float64

	floor Rate
	model *Model
}

func (r Reading) rate(b Basis) Rate {
	if r.gaps == 0 {
		return Rate{}
	}
	return Rate{r.tokens, r.time, b}
}

func (r Reading) perSecond() float64 { return r.rate(Estimated).PerSecond() }

// doubt returns the relative standard error of the window's rate.
func (r Reading) doubt() float64 {
	return math.Hypot(r.noise, r.bias) / max(r.time, shortest).Seconds()
}

// Judge returns the rate of each of a run's responses. Joined, they are the run's.
func Judge(readings []Reading) []Rate {
	var (
		counted         Reading
		windows         Rate
		uncounted, none Rate // the floors of the responses with no counted window, and with none at all
	)
	for _, r := range readings {
		windows = windows.Add(r.rate(Estimated))
		switch {
		case r.gaps == 0:
			none = none.Add(r.floor)
			fallthrough
		case r.guessed:
			uncounted = uncounted.Add(r.floor)
		default:
			counted = Reading{
				tokens: counted.tokens + r.tokens, time: counted.time + r.time, gaps: counted.gaps + r.gaps,
				noise: math.Hypot(counted.noise, r.noise), bias: counted.bias + r.bias,
			}
		}
	}
	sound := counted.doubt() <= maxDoubt && counted.rate(Measured).speaksFor(uncounted)
	lacking := windows.Basis != Absent && !windows.speaksFor(none)

	const vague = 0.25 // a fit that is any worse is no better than the floor
	rates := make([]Rate, len(readings))
	for i, r := range readings {
		rate := r.floor
		switch {
		case r.gaps > 0 && sound && !r.guessed:
			rate = r.rate(Measured)
		case r.gaps > 0:
			rate = r.rate(Estimated)
		case rate.Basis == Absent:
		case r.model.fit.PerSecond > 0 && r.model.fit.Doubt <= vague:
			rate = Rate{rate.Tokens, min(rate.Time, seconds(rate.Tokens/r.model.fit.PerSecond)), Estimated}
		case lacking:
			rate.Basis = Estimated
		}
		rates[i] = rate
	}
	return rates
}

// speaksFor reports whether r can stand for responses of which only the floor is known.
func (r Rate) speaksFor(floor Rate) bool {
	const (
		ample     = 200 // tokens that are a fair sample of any run
		fairShare = 0.05
	)
	return r.Tokens >= min(ample, floor.Tokens*fairShare) && floor.PerSecond() <= r.PerSecond()*(1+promise)
}
