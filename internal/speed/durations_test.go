package speed_test

import (
	"fmt"
	"math"
	"math/rand/v2"
	"slices"
	"testing"
	"time"

	"pi-metrics/internal/speed"
)

// requests returns n responses made at 80 tokens a second. Most are short, the
// latency varies widely, and one in twenty stalls.
func requests(n int, seed uint64) []speed.Timing {
	r := rand.New(rand.NewPCG(seed, 0))
	samples := make([]speed.Timing, n)
	for i := range samples {
		tokens := 20 + 200*math.Exp(r.NormFloat64())
		took := 2*math.Exp(r.NormFloat64()/2) + tokens/80*math.Exp(r.NormFloat64()/10)
		if r.IntN(20) == 0 {
			took += 60 * r.Float64()
		}
		samples[i] = speed.Timing{Output: int64(tokens), Took: time.Duration(took * float64(time.Second))}
	}
	return samples
}

// exact returns responses of the given lengths at 100 tokens a second, after 2 s each.
func exact(lengths ...int64) (samples []speed.Timing) {
	for _, n := range lengths {
		samples = append(samples, speed.Timing{Output: n, Took: 2*time.Second + time.Duration(n)*10*time.Millisecond})
	}
	return samples
}

func TestFromDurations(t *testing.T) {
	instant := exact(1, 2, 3, 700, 800, 900)
	for i := range instant {
		instant[i].Took = time.Second
	}
	for name, c := range map[string]struct {
		samples []speed.Timing
		want    float64
	}{
		"none":                   {},
		"too few":                {exact(50, 60, 700, 800, 900), 0},
		"just enough":            {exact(50, 900, 60, 700, 70, 800), 100},
		"too alike":              {exact(500, 510, 520, 530, 540, 550, 560, 570), 0},
		"uncounted and untimed":  {append(exact(0, 0, 0, 700, 800, 900), speed.Timing{Output: 1}, speed.Timing{Output: 2}, speed.Timing{Output: 3}), 0},
		"longer takes no longer": {instant, 0},
		"one huge reply stalls":  {append(exact(10, 20, 30, 40, 1500, 1600, 1700), speed.Timing{Output: 30_000, Took: time.Hour}), 100},
	} {
		before := slices.Clone(c.samples)
		fit, ok := speed.FromDurations(c.samples)
		if ok != (c.want > 0) || math.Abs(fit.PerSecond-c.want) > 1e-6 {
			t.Errorf("%s: %+v, %v; want %v", name, fit, ok, c.want)
		}
		if !slices.Equal(before, c.samples) {
			t.Errorf("%s: the samples were modified", name)
		}
	}
}

func TestTheErrorOfAFitIsAStandardError(t *testing.T) {
	const trials = 200
	for _, n := range []int{12, 40, 500} {
		var fits, withinOne, withinTwo int
		for seed := range uint64(trials) {
			fit, ok := speed.FromDurations(requests(n, seed))
			if !ok {
				continue
			}
			fits++
			errors := math.Abs(80/fit.PerSecond-1) / (fit.RelativeError * 80 / fit.PerSecond)
			if errors <= 1 {
				withinOne++
			}
			if errors <= 2 {
				withinTwo++
			}
		}
		if fits < trials*9/10 || withinOne < fits*60/100 || withinOne > fits*90/100 || withinTwo < fits*90/100 {
			t.Errorf("%d samples: of %d fits, %d are within one error and %d within two", n, fits, withinOne, withinTwo)
		}
	}
}

func BenchmarkFromDurations(b *testing.B) {
	for _, n := range []int{5, 500} {
		samples := requests(n, 1)
		b.Run(fmt.Sprint(n), func(b *testing.B) {
			for b.Loop() {
				speed.FromDurations(samples)
			}
		})
	}
}
