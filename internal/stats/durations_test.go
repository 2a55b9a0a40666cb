package stats

import (
	"fmt"
	"math"
	"math/rand/v2"
	"slices"
	"testing"
)

// drawn returns n watched responses that were written at about the given speed. Most
// are short, the wait varies widely, and one in twenty stalls.
func drawn(random *rand.Rand, n int, speed float64) []Response {
	responses := make([]Response, n)
	for i := range responses {
		tokens := math.Round(20 + 300*math.Exp(random.NormFloat64()))
		wait := 2 * math.Exp(random.NormFloat64()/3)
		writing := tokens / speed * (1 + random.NormFloat64()/8)
		responses[i] = Response{Output: tokens, Duration: wait + writing, TTFT: wait, MeasuredTokens: tokens, MeasuredTime: writing}
		if random.IntN(20) == 0 {
			responses[i].Duration += 60 * random.Float64()
		}
	}
	return responses
}

// exact returns responses of the given lengths at 100 tokens a second, after a wait of 2 s.
func exact(lengths ...float64) []Response {
	var responses []Response
	for _, tokens := range lengths {
		responses = append(responses, Response{Output: tokens, Duration: 2 + tokens/100})
	}
	return responses
}

func withDurations(responses []Response, duration func(i int) float64) []Response {
	changed := slices.Clone(responses)
	for i := range changed {
		changed[i].Duration = duration(i)
	}
	return changed
}

func TestFromDurations(t *testing.T) {
	ten := exact(10, 20, 30, 40, 50, 600, 700, 800, 900, 1000)
	twenty := slices.Repeat(ten, 2)
	for name, c := range map[string]struct {
		responses []Response
		want      Shortage
	}{
		"none":                        {nil, TooFew},
		"nine":                        {ten[1:], TooFew},
		"ten":                         {ten, NoShortage},
		"lengths within 100 tokens":   {exact(500, 500, 500, 510, 520, 530, 540, 599, 599, 599), TooAlike},
		"lengths 100 tokens apart":    {exact(500, 500, 500, 510, 520, 530, 540, 600, 600, 600), NoShortage},
		"only two long ones":          {exact(10, 10, 10, 10, 10, 10, 10, 10, 900, 900), TooAlike},
		"only two short ones":         {exact(10, 10, 900, 900, 900, 900, 900, 900, 900, 900), TooAlike},
		"longer ones take less time":  {withDurations(ten, func(i int) float64 { return 20 - float64(i) }), TooVaried},
		"noise hides the slope":       {withDurations(ten, func(i int) float64 { return ten[i].Duration + float64(i%2*20) }), TooVaried},
		"one stalls overnight":        {slices.Concat(twenty, []Response{{Output: 900, Duration: 30_000}}), NoShortage},
		"a huge one stalls":           {slices.Concat(twenty, []Response{{Output: 30_000, Duration: 3600}}), NoShortage},
		"a huge one comes in no time": {slices.Concat(twenty, []Response{{Output: 30_000, Duration: 1}}), NoShortage},
	} {
		got, shortage := FromDurations(timingsOf(c.responses))
		isRight := shortage != NoShortage || math.Abs(got.Value-100) < 2
		if shortage != c.want || !isRight {
			t.Errorf("%s: %+v with shortage %d; want shortage %d", name, got, shortage, c.want)
		}
	}
}

// An interval that always held the true figure would be too wide, so both ends are checked.
func TestIntervalsHoldTheTrueFigureAbout95TimesIn100(t *testing.T) {
	const trials = 400
	for _, c := range []struct {
		name   string
		metric *Metric
		truth  float64
	}{{"estimated", EstimatedSpeed, 80}, {"measured", MeasuredSpeed, 80}, {"TTFT", TTFT, 2}} {
		for _, n := range []int{30, 300} {
			random := rand.New(rand.NewPCG(1, 2))
			var estimates, held int
			for range trials {
				got, ok := c.metric.estimate(drawn(random, n, 80))
				if !ok {
					continue
				}
				estimates++
				if got.Low() <= c.truth && c.truth <= got.High() {
					held++
				}
			}
			share := float64(held) / float64(estimates)
			tooWide := n == 300 && share > 0.99
			if estimates < 0.9*trials || share < 0.85 || tooWide {
				t.Errorf("%s, %d responses: %d of %d intervals hold the true figure", c.name, n, held, estimates)
			}
		}
	}
}

func TestSampleKeepsEarlyAndLateResponsesAlike(t *testing.T) {
	var sample Sample[Timing]
	for i := range 10_000 {
		sample.Add(Timing{Output: float64(i)}, 200)
	}
	var early int
	for _, r := range sample.Responses {
		if r.Output < 5000 {
			early++
		}
	}
	if len(sample.Responses) != 200 || sample.Offered != 10_000 || early < 80 || early > 120 {
		t.Errorf("kept %d of %d, and %d from the first half", len(sample.Responses), sample.Offered, early)
	}
}

func BenchmarkFromDurations(b *testing.B) {
	for _, n := range []int{30, 1000} {
		responses := timingsOf(drawn(rand.New(rand.NewPCG(1, 2)), n, 80))
		b.Run(fmt.Sprint(n), func(b *testing.B) {
			for b.Loop() {
				FromDurations(responses)
			}
		})
	}
}
