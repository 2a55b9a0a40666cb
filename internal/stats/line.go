package stats

import "math"

// A line predicts a response's duration from its length. It is fitted by Huber's
// robust regression, so that a stalled response cannot pull it far. This takes
// linear time, and on recorded responses it agrees with the Theil-Sen slope,
// which needs every pair of them.
type line struct {
	wait, perToken float64 // seconds
	cutoff         float64 // the distance from the line beyond which a point is an outlier
}

// A point is a response that a line is fitted to.
type point struct {
	Timing
	precision float64 // the inverse of how far a response of this length usually lies from the line
}

func pointsOf(timings []Timing) []point {
	// In a short response, the variance is that of the wait. From about 200 tokens, the
	// small delays of writing add up to more. From about 2,000, the model's own changes
	// of speed come on top, which also keeps one huge response from deciding the slope.
	const short, long = 200, 2000

	points := make([]point, len(timings))
	for i, t := range timings {
		variance := (short + t.Output) * (long + t.Output)
		points[i] = point{Timing: t, precision: 1 / math.Sqrt(variance)}
	}
	return points
}

// fitLine needs points of at least two lengths.
func fitLine(points []point) line {
	const (
		mostRounds = 10
		tolerance  = 0.003 // a change in the slope that is far below its error
	)
	// The first guess is that a typical response spends half of its time waiting.
	duration := typical(points, func(p point) float64 { return p.Duration })
	output := typical(points, func(p point) float64 { return p.Output })
	fit := line{wait: duration / 2, perToken: duration / 2 / output}
	fit.cutoff = fit.cutoffFor(points)

	for round := range mostRounds {
		sums := fit.weightedSums(points)
		slope := sums.covariation() / sums.variation()
		change := math.Abs(slope/fit.perToken - 1)
		fit.perToken = slope
		fit.wait = (sums.y - slope*sums.x) / sums.weight
		fit.cutoff = fit.cutoffFor(points)
		// The first round may keep the guessed slope by chance, while the wait is still far off.
		if round > 0 && change < tolerance {
			break
		}
	}
	return fit
}

// typical returns the median of a figure, over enough evenly spaced points to get it roughly right.
func typical(points []point, figure func(point) float64) float64 {
	var buffer [31]float64
	values := buffer[:min(len(buffer), len(points))]
	for i := range values {
		values[i] = figure(points[i*len(points)/len(values)])
	}
	return median(values)
}

// expected returns the duration that the line predicts. It is always above zero.
func (l line) expected(output float64) float64 { return max(l.wait, 0) + max(l.perToken, 0)*output }

func (l line) residual(p point) float64 { return p.Duration - l.wait - l.perToken*p.Output }

func (l line) distance(p point) float64 { return math.Abs(l.residual(p)) * p.precision }

// cutoffFor returns twice the median distance, which is Huber's usual 1.345 standard
// deviations. It stays above zero even if the points lie exactly on the line.
func (l line) cutoffFor(points []point) float64 { return max(2*typical(points, l.distance), 1e-12) }

// trust is 1 for a point near the line, and falls with the distance of an outlier.
func (l line) trust(p point) float64 { return min(1, l.cutoff/l.distance(p)) }

func (l line) weight(p point) float64 { return l.trust(p) * p.precision * p.precision }

// sums are the weighted sums of a regression of duration (y) on length (x).
type sums struct{ weight, x, y, xx, xy float64 }

func (s sums) variation() float64   { return s.xx - s.x*s.x/s.weight }
func (s sums) covariation() float64 { return s.xy - s.x*s.y/s.weight }

func (l line) weightedSums(points []point) sums {
	var total, x, y, xx, xy float64
	for _, p := range points {
		weight := l.weight(p)
		total += weight
		x += weight * p.Output
		y += weight * p.Duration
		xx += weight * p.Output * p.Output
		xy += weight * p.Output * p.Duration
	}
	return sums{weight: total, x: x, y: y, xx: xx, xy: xy}
}

// slopeError returns the standard error of perToken. It is the "HC3" sandwich
// estimate, which still holds if the points' precisions are wrong.
func (l line) slopeError(points []point) float64 {
	s := l.weightedSums(points)
	meanOutput, variation := s.x/s.weight, s.variation()
	var squares, totalTrust float64
	var inliers int
	for _, p := range points {
		weight := l.weight(p)
		offset := p.Output - meanOutput
		leverage := weight * (1/s.weight + offset*offset/variation)
		influence := weight * offset * l.residual(p) / (1 - leverage)
		squares += influence * influence

		totalTrust += l.trust(p)
		if l.distance(p) <= l.cutoff {
			inliers++
		}
	}
	// Outliers have weight in the sums, but only the inliers hold the line in place.
	return math.Sqrt(squares) / variation * totalTrust / float64(inliers)
}
