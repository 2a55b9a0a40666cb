package main

import (
	"errors"
	"maps"
	"math/rand/v2"
	"slices"

	"pi-metrics/internal/speed"
	"pi-metrics/internal/tally"
	"pi-metrics/internal/testkit/synth"
)

// A pool is one model's recorded responses, as the history would hold them had they been watched.
type pool struct {
	model   string
	samples []tally.Sample
}

func readPools(file string) ([]pool, error) {
	const fewestInPool = 40

	runs, err := synth.ReadRecordings(file)
	if err != nil {
		return nil, err
	}
	learned := map[string]*speed.Model{}
	samples := map[string][]tally.Sample{}
	for _, run := range runs {
		key := run.Session + " " + run.Model
		if learned[key] == nil {
			learned[key] = new(speed.Model)
		}
		samples[run.Model] = append(samples[run.Model], measure(learned[key], run.Responses)...)
	}

	var pools []pool
	for _, model := range slices.Sorted(maps.Keys(samples)) {
		if len(samples[model]) >= fewestInPool {
			pools = append(pools, pool{model: model, samples: samples[model]})
		}
	}
	if len(pools) == 0 {
		return nil, errors.New("no model has enough responses to draw from")
	}
	return pools, nil
}

func measure(model *speed.Model, streams []speed.Stream) []tally.Sample {
	var readings []speed.Reading
	for _, stream := range streams {
		readings = append(readings, model.Measure(stream))
	}
	var samples []tally.Sample
	for i, rate := range speed.Judge(readings) {
		sample := tally.Sample{Output: streams[i].Output, Took: streams[i].End}
		if len(streams[i].Deltas) > 0 {
			sample.TTFT = streams[i].Deltas[0].At
		}
		if rate.Basis == speed.Measured {
			sample.Rate = rate
		}
		samples = append(samples, sample)
	}
	return samples
}

func (p pool) draw(random *rand.Rand, n int) []tally.Sample {
	drawn := make([]tally.Sample, n)
	for i := range drawn {
		drawn[i] = p.samples[random.IntN(len(p.samples))]
	}
	return drawn
}
