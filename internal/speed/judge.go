package speed

const (
	// tolerance is how far a measured rate may be from the truth, 99 times in 100.
	tolerance = 0.10
	// maxRelativeError is the largest standard error of a measured rate. A normal
	// distribution would need 2.6 errors within the tolerance. Ours are on the high
	// side, because they take a real change of pace for uneven delivery.
	maxRelativeError = tolerance / 2.2
)

// Judge returns the rate of each of a run's responses. Rate.AddBest makes the run's rate of them.
func Judge(readings []Reading) []Rate {
	isMeasured := windowsAreEnough(readings)
	needsFloors := windowsMissTooMuch(readings)
	rates := make([]Rate, len(readings))
	for i, r := range readings {
		switch {
		case !r.window.exists():
			rates[i] = r.rateWithoutWindow(needsFloors)
		case isMeasured && !r.window.unverified:
			rates[i] = r.window.rate(Measured)
		default:
			rates[i] = r.window.rate(Estimated)
		}
	}
	return rates
}

// windowsAreEnough reports whether the verified windows together give the run's rate within the tolerance.
func windowsAreEnough(readings []Reading) bool {
	var verified window
	var otherFloors Rate
	for _, r := range readings {
		if r.window.exists() && !r.window.unverified {
			verified.pool(r.judgedWindow())
		} else {
			otherFloors = otherFloors.Add(r.floor)
		}
	}
	isPrecise := verified.relativeError() <= maxRelativeError
	return isPrecise && verified.rate(Measured).represents(otherFloors)
}

// judgedWindow returns the window, with the errors that depend on all that the model has shown by now.
func (r Reading) judgedWindow() window {
	w := r.window
	if !r.model.expectsSingleTokens(r.script) {
		w.addBias(r.openError)
	}
	if r.outrunsDurations() {
		w.addBias(1 - r.model.durationFit.PerSecond/w.perSecond())
	}
	return w
}

// outrunsDurations reports whether the window is far faster than the model's rate from
// durations. A gateway that holds each reply back and then replays it evenly has that effect.
func (r Reading) outrunsDurations() bool {
	// One response may well be twice as fast as the model's average, as code is against prose.
	const usualSpread = 2
	fit := r.model.durationFit
	fastestCredible := fit.PerSecond * (usualSpread + 2*fit.RelativeError + 2*r.window.relativeError())
	return isUseful(fit) && r.window.perSecond() > fastestCredible
}

// isUseful reports whether a fit exists and is likely to be better than the floor.
func isUseful(fit Fit) bool {
	const maxError = 0.25
	return fit.PerSecond > 0 && fit.RelativeError <= maxError
}

// windowsMissTooMuch reports whether the run has windows, but they cannot stand for the responses that have none.
func windowsMissTooMuch(readings []Reading) bool {
	var windows, otherFloors Rate
	for _, r := range readings {
		if r.window.exists() {
			windows = windows.Add(r.window.rate(Estimated))
		} else {
			otherFloors = otherFloors.Add(r.floor)
		}
	}
	return windows.Basis != Absent && !windows.represents(otherFloors)
}

// represents reports whether r can stand for other responses, of which only the floor is known.
func (r Rate) represents(floor Rate) bool {
	const (
		enoughTokens = 200 // for a fair sample of any run
		enoughShare  = 0.05
	)
	isFairSample := r.Tokens >= min(enoughTokens, floor.Tokens*enoughShare)
	agreesWithFloor := floor.PerSecond() <= r.PerSecond()*(1+tolerance)
	return isFairSample && agreesWithFloor
}

// rateWithoutWindow returns the rate from the model's durations, or else the floor.
// Rate.AddBest leaves a floor out beside an estimate, so needsFloor makes it an estimate too.
func (r Reading) rateWithoutWindow(needsFloor bool) Rate {
	rate := r.floor
	if rate.Basis == Absent {
		return rate
	}
	fit := r.model.durationFit
	hasUsefulFit := isUseful(fit)
	if hasUsefulFit {
		rate.Time = min(rate.Time, seconds(rate.Tokens/fit.PerSecond))
	}
	if hasUsefulFit || needsFloor {
		rate.Basis = Estimated
	}
	return rate
}
