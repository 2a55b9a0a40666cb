package synth

import (
	"math"

	"pi-metrics/internal/speed"
)

// Ours returns the run's {tps}, for a model not seen before.
func (r Run) Ours() speed.Rate {
	var (
		model speed.Model
		pool  speed.Pool
	)
	for _, s := range r.Responses {
		var rate speed.Rate
		rate, model = model.Measure(s)
		pool.Add(rate)
	}
	return pool.Rate()
}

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

// A Score gathers errors, each as a fraction of the true rate.
type Score struct {
	Runs   int
	Marked int     // figures with ≈
	Within int     // figures within 10%
	Broken int     // figures without ≈ that are not within 10%
	Worst  float64 // our largest error

	ours   float64
	others [len(Formulas)]float64
}

// Add scores one run.
func (s *Score) Add(r Run) {
	errorOf := func(rate speed.Rate) float64 { return math.Abs(rate.PerSecond()/r.Rate - 1) }
	ours := r.Ours()
	miss := errorOf(ours)
	s.Runs++
	s.ours += miss
	s.Worst = max(s.Worst, miss)
	if ours.Basis < speed.Measured {
		s.Marked++
	}
	if miss <= 0.10 {
		s.Within++
	} else if ours.Basis == speed.Measured {
		s.Broken++
	}
	for i, f := range Formulas {
		var sum speed.Rate
		for _, stream := range r.Responses {
			sum = sum.Add(f.Rate(stream))
		}
		s.others[i] += errorOf(sum)
	}
}

// Mean returns our mean error and that of each of the Formulas.
func (s *Score) Mean() (ours float64, others []float64) {
	for _, sum := range s.others {
		others = append(others, sum/float64(s.Runs))
	}
	return s.ours / float64(s.Runs), others
}
