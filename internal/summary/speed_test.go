package summary

import (
	"math"
	"slices"
	"testing"
	"time"

	"pi-metrics/internal/speed"
	"pi-metrics/internal/stats"
	"pi-metrics/internal/tally"
)

// unwatchedAt returns n responses of 100 to 1,000 tokens at a speed, each after a wait of 2 s.
func unwatchedAt(perSecond float64, n int) []tally.Sample {
	var samples []tally.Sample
	for i := range n {
		tokens := 100 * (1 + i%10)
		writing := time.Duration(float64(tokens) / perSecond * float64(time.Second))
		samples = append(samples, tally.Sample{Output: int64(tokens), Took: 2*time.Second + writing})
	}
	return samples
}

func measuredAt(perSecond float64, n int) []tally.Sample {
	samples := unwatchedAt(perSecond, n)
	for i, s := range samples {
		samples[i].Rate = speed.Rate{Tokens: float64(s.Output), Time: s.Took - 2*time.Second, Basis: speed.Measured}
	}
	return samples
}

// samplesOfModels takes each list for the responses of another model.
func samplesOfModels(lists ...[]tally.Sample) *speedSamples {
	var s speedSamples
	for i, samples := range lists {
		s.add(tally.Model{Name: string(rune('a' + i))}, samples)
	}
	return &s
}

func TestRowSpeedAndItsInterval(t *testing.T) {
	for name, c := range map[string]struct {
		samples           *speedSamples
		want              float64
		estimated         bool
		narrowest, widest float64 // high ÷ low
	}{
		"one measured response":        {samplesOfModels(measuredAt(50, 1)), 50, false, 2, 6},
		"many measured responses":      {samplesOfModels(measuredAt(50, 400)), 50, false, 1, 1.02},
		"unwatched responses":          {samplesOfModels(unwatchedAt(100, 5000)), 100, true, 1.2, 1.25},
		"one measured among 400":       {samplesOfModels(slices.Concat(measuredAt(300, 1), unwatchedAt(100, 400))), 100, true, 1.2, 1.25},
		"forty measured among 400":     {samplesOfModels(slices.Concat(measuredAt(110, 40), unwatchedAt(100, 400))), 110, false, 1, 1.1},
		"one measured among too few":   {samplesOfModels(slices.Concat(measuredAt(300, 1), unwatchedAt(100, 3))), 300, false, 2, 6},
		"two models, tokens over time": {samplesOfModels(unwatchedAt(150, 400), measuredAt(50, 400)), 75, true, 1.04, 1.07},
		"two estimates are no better":  {samplesOfModels(unwatchedAt(100, 400), unwatchedAt(100, 400)), 100, true, 1.2, 1.25},
		"a second model without speed": {samplesOfModels(unwatchedAt(500, 3), measuredAt(50, 400)), 50, false, 1, 1.02},
	} {
		got := c.samples.speed()
		width := got.High / got.Low
		isInside := got.Low < got.PerSecond && got.PerSecond < got.High
		if math.Abs(got.PerSecond-c.want) > 0.1 || got.Estimated != c.estimated || !isInside || width < c.narrowest || width > c.widest {
			t.Errorf("%s: %+v", name, got)
		}
	}
}

func TestWhyARowHasNoSpeed(t *testing.T) {
	few := unwatchedAt(100, 9)
	alike := slices.Repeat(few[:1], 96)
	varied := unwatchedAt(100, 96)
	for i := range varied {
		varied[i].Took = time.Duration(1+i%7*10) * time.Second
	}
	for name, c := range map[string]struct {
		samples *speedSamples
		want    stats.Shortage
	}{
		"none":           {samplesOfModels(), stats.TooFew},
		"nine":           {samplesOfModels(few), stats.TooFew},
		"no durations":   {samplesOfModels(make([]tally.Sample, 50)), stats.TooFew},
		"one length":     {samplesOfModels(alike), stats.TooAlike},
		"varied":         {samplesOfModels(varied), stats.TooVaried},
		"several models": {samplesOfModels(alike, varied, few), stats.TooVaried},
	} {
		if c.samples.speed() != nil || c.samples.shortage() != c.want {
			t.Errorf("%s: %+v, with shortage %d", name, c.samples.speed(), c.samples.shortage())
		}
	}
}
