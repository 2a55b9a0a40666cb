package stats

import "math"

// A line predicts a response's duration from its length. It is fitted by Huber's
// robust regression, so that a stalled response cannot pull it far. This takes
// linear time, and on recorded responses it agrees with the Theil-Sen slope,
// which needs every pair of them.
type line struct {
	wait, perToken float64 // seconds
	cutoff         float64 // the distance from the line beyond which a response is an outlier
}

// fitLine needs responses of at least two lengths.
func fitLine(responses []Response) line {
	const rounds = 8 // after which the slope changes by far less than its error

	// The first guess is that a typical response spends half of its time waiting.
	duration := typical(responses, func(r Response) float64 { return r.Duration })
	output := typical(responses, func(r Response) float64 { return r.Output })
	fit := line{wait: duration / 2, perToken: duration / 2 / output}
	fit.cutoff = fit.cutoffFor(responses)
	for range rounds {
		sums := fit.weightedSums(responses)
		fit.perToken = sums.covariation() / sums.variation()
		fit.wait = (sums.y - fit.perToken*sums.x) / sums.weight
		fit.cutoff = fit.cutoffFor(responses)
	}
	return fit
}

// typical returns the median of a figure, over enough evenly spaced responses to get it roughly right.
func typical(responses []Response, figure func(Response) float64) float64 {
	var buffer [41]float64
	values := buffer[:min(len(buffer), len(responses))]
	for i := range values {
		values[i] = figure(responses[i*len(responses)/len(values)])
	}
	return median(values)
}

// expected returns the duration that the line predicts. It is always above zero.
func (l line) expected(r Response) float64 {
	return max(l.wait, 0) + max(l.perToken, 0)*r.Output
}

func (l line) residual(r Response) float64 { return r.Duration - l.wait - l.perToken*r.Output }

// scatter is proportional to how far such a response usually lies from the line.
// Small delays add up, so the variance grows with the duration. In a long response
// the model's own changes of speed come on top, which also keeps one huge response
// from deciding the slope alone.
func (l line) scatter(r Response) float64 {
	const longResponse = 2000 // tokens
	return math.Sqrt(l.expected(r) * (1 + r.Output/longResponse))
}

func (l line) distance(r Response) float64 { return math.Abs(l.residual(r)) / l.scatter(r) }

// cutoffFor returns twice the median distance, which is Huber's usual 1.345 standard
// deviations. It stays above zero even if the responses lie exactly on the line.
func (l line) cutoffFor(responses []Response) float64 {
	return max(2*typical(responses, l.distance), 1e-9)
}

// weight is that of weighted least squares, lowered for an outlier.
func (l line) weight(r Response) float64 {
	scatter := l.scatter(r)
	limit := l.cutoff * scatter
	residual := math.Abs(l.residual(r))
	if residual > limit {
		return limit / (residual * scatter * scatter)
	}
	return 1 / (scatter * scatter)
}

// sums are the weighted sums of a regression of duration (y) on length (x).
type sums struct{ weight, x, y, xx, xy float64 }

func (s sums) variation() float64   { return s.xx - s.x*s.x/s.weight }
func (s sums) covariation() float64 { return s.xy - s.x*s.y/s.weight }

func (l line) weightedSums(responses []Response) sums {
	var s sums
	for _, r := range responses {
		weight := l.weight(r)
		s.weight += weight
		s.x += weight * r.Output
		s.y += weight * r.Duration
		s.xx += weight * r.Output * r.Output
		s.xy += weight * r.Output * r.Duration
	}
	return s
}

// slopeError returns the standard error of perToken. It is the "HC3" sandwich
// estimate, which still holds if the scatter is not as the line assumes.
func (l line) slopeError(responses []Response) float64 {
	s := l.weightedSums(responses)
	meanOutput, variation := s.x/s.weight, s.variation()
	var squares, inliers, outlierWeights float64
	for _, r := range responses {
		weight := l.weight(r)
		offset := r.Output - meanOutput
		leverage := weight * (1/s.weight + offset*offset/variation)
		influence := weight * offset * l.residual(r) / (1 - leverage)
		squares += influence * influence

		distance := l.distance(r)
		if distance <= l.cutoff {
			inliers++
		} else {
			outlierWeights += l.cutoff / distance
		}
	}
	// Outliers have weight in the sums, but only the inliers hold the line in place.
	return math.Sqrt(squares) / variation * (inliers + outlierWeights) / inliers
}
