package synth

import "pi-metrics/internal/speed"

// A Result is a run and what pi-metrics measures in it.
type Result struct {
	Run
	Ours     speed.Rate // the run's {tps}
	Measured int64      // the output of the responses that reports count as measured
}

// Measure returns the results of the runs whose rate is known. What is learned
// of a model carries over to the later runs of the same session.
func Measure(runs ...Run) (results []Result) {
	type modelKey struct{ session, model string }
	models := map[modelKey]*speed.Model{}
	for _, run := range runs {
		key := modelKey{run.Session, run.Model}
		if models[key] == nil || run.Session == "" {
			models[key] = new(speed.Model)
		}
		var readings []speed.Reading
		for _, s := range run.Responses {
			readings = append(readings, models[key].Measure(s))
		}
		result := Result{Run: run}
		for i, rate := range speed.Judge(readings) {
			result.Ours = result.Ours.AddBest(rate)
			if rate.Basis == speed.Measured {
				result.Measured += run.Responses[i].Output
			}
		}
		if run.Low > 0 {
			results = append(results, result)
		}
	}
	return results
}

// Error returns how far a figure lies outside the run's bounds, as a fraction of the nearer bound.
func (r Run) Error(perSecond float64) float64 { return max(0, 1-perSecond/r.Low, perSecond/r.High-1) }

// Formulas are the usual other ways to find a response's rate.
var Formulas = [...]struct {
	Name string
	Rate func(speed.Stream) speed.Rate
}{
	{"Plain rule", speed.Plain},
	{"After first token", afterFirstToken},
	{"Whole request", wholeRequest},
}

func afterFirstToken(s speed.Stream) speed.Rate {
	if len(s.Deltas) == 0 || s.End <= s.Deltas[0].At {
		return wholeRequest(s)
	}
	return speed.Rate{Tokens: float64(s.Output - 1), Time: s.End - s.Deltas[0].At, Basis: speed.Estimated}
}

func wholeRequest(s speed.Stream) speed.Rate {
	return speed.Rate{Tokens: float64(s.Output), Time: s.End, Basis: speed.Floor}
}

// A Score gathers the errors of runs.
type Score struct {
	Runs   int
	Marked int     // figures with ≈
	Within int     // figures within 10%
	Broken int     // figures without ≈ that are not within 10%
	Worst  float64 // our largest error

	Output, Measured int64 // tokens in all responses, and in those that count as measured

	ourErrorSum      float64
	formulaErrorSums [len(Formulas)]float64
}

// Add scores one run.
func (s *Score) Add(r Result) {
	ourError := r.Error(r.Ours.PerSecond())
	s.Measured += r.Measured
	for _, stream := range r.Responses {
		s.Output += stream.Output
	}
	s.Runs++
	s.ourErrorSum += ourError
	s.Worst = max(s.Worst, ourError)
	if r.Ours.Basis < speed.Measured {
		s.Marked++
	}
	if ourError <= 0.10 {
		s.Within++
	} else if r.Ours.Basis == speed.Measured {
		s.Broken++
	}
	for i, f := range Formulas {
		var sum speed.Rate
		for _, stream := range r.Responses {
			sum = sum.Add(f.Rate(stream))
		}
		s.formulaErrorSums[i] += r.Error(sum.PerSecond())
	}
}

// Mean returns our mean error and that of each of the Formulas.
func (s *Score) Mean() (ours float64, others []float64) {
	for _, sum := range s.formulaErrorSums {
		others = append(others, sum/float64(s.Runs))
	}
	return s.ourErrorSum / float64(s.Runs), others
}
