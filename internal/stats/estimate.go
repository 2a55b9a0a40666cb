// Package stats gives speeds and waiting times a 95% interval, and compares them.
// It calls two figures different only if they differ by more than their noise, and
// otherwise says that it cannot tell. It does no I/O and formats nothing.
package stats

import (
	"math"

	"gonum.org/v1/gonum/stat/distuv"
)

// An Estimate is a positive figure with its 95% interval.
type Estimate struct {
	Value float64
	// Margin is half the interval's width on a log scale, so 0.1 is about ±10%.
	// Speeds and waits vary by factors, and on this scale no interval reaches zero.
	Margin float64
}

// Between returns the estimate that has the given value and interval.
func Between(value, low, high float64) Estimate {
	return Estimate{Value: value, Margin: math.Log(high/low) / 2}
}

// Low returns the lower end of the interval.
func (e Estimate) Low() float64 { return e.Value / math.Exp(e.Margin) }

// High returns the upper end of the interval.
func (e Estimate) High() float64 { return e.Value * math.Exp(e.Margin) }

// Over returns the ratio of two independent estimates.
func (e Estimate) Over(other Estimate) Estimate {
	return Estimate{Value: e.Value / other.Value, Margin: math.Hypot(e.Margin, other.Margin)}
}

// ClearlyAbove reports whether e exceeds other by more than the noise in both.
func (e Estimate) ClearlyAbove(other Estimate) bool { return e.Over(other).Low() > 1 }

// widened adds an independent source of error to the interval.
func (e Estimate) widened(margin float64) Estimate {
	return Estimate{Value: e.Value, Margin: math.Hypot(e.Margin, margin)}
}

// marginOf turns a standard error into the margin of a 95% interval.
func marginOf(standardError, degreesOfFreedom float64) float64 {
	// The quantile takes as long to find as a whole fit, and from here on it changes by about 1%.
	const manyDegrees, quantileOfMany = 100, 1.984
	if degreesOfFreedom >= manyDegrees {
		return standardError * quantileOfMany
	}
	return standardError * distuv.StudentsT{Sigma: 1, Nu: degreesOfFreedom}.Quantile(0.975)
}
