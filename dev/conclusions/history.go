package main

import (
	"fmt"
	"math"
	"math/rand/v2"
	"slices"
	"time"

	"pi-metrics/internal/sessions"
	"pi-metrics/internal/tally"
	"pi-metrics/internal/testkit/memory"
)

var now = time.Date(2026, 11, 30, 20, 0, 0, 0, time.UTC)

// A plan describes histories that end at now.
type plan struct {
	pools        []pool
	days, perDay int
	slowDays     int     // the last days, on which the first model's durations are doubled
	dayVariation float64 // the standard deviation of a day's durations, on a log scale
	sameModels   bool    // two models from one pool, in place of three from different pools
	watched      bool
}

func (p plan) history(random *rand.Rand) *memory.History {
	pools := slices.Clone(p.pools)
	random.Shuffle(len(pools), func(i, j int) { pools[i], pools[j] = pools[j], pools[i] })
	pools = pools[:min(len(pools), 3)]
	if p.sameModels {
		pools = []pool{pools[0], pools[0]}
	}

	var tallies []tally.Tally
	for daysAgo := p.days - 1; daysAgo >= 0; daysAgo-- {
		for i, pool := range pools {
			factor := math.Exp(p.dayVariation * random.NormFloat64())
			if i == 0 && daysAgo < p.slowDays {
				factor *= 2
			}
			samples := slowed(pool.draw(random, p.perDay), factor)
			if !p.watched {
				samples = unwatched(samples)
			}
			tallies = append(tallies, tallyOf(fmt.Sprint("model-", i), now.AddDate(0, 0, -daysAgo), samples))
		}
	}
	return historyOf(tallies...)
}

func slowed(samples []tally.Sample, factor float64) []tally.Sample {
	changed := slices.Clone(samples)
	for i := range changed {
		for _, d := range []*time.Duration{&changed[i].Took, &changed[i].TTFT, &changed[i].Rate.Time} {
			*d = time.Duration(float64(*d) * factor)
		}
	}
	return changed
}

func unwatched(samples []tally.Sample) []tally.Sample {
	var changed []tally.Sample
	for _, s := range samples {
		changed = append(changed, tally.Sample{Output: s.Output, Took: s.Took})
	}
	return changed
}

func tallyOf(model string, at time.Time, samples []tally.Sample) tally.Tally {
	t := tally.Tally{At: at, Provider: "recorded", Model: model, Role: tally.ForResponses, Samples: samples}
	for _, s := range samples {
		t.Responses++
		t.Output += s.Output
	}
	return t
}

func historyOf(tallies ...tally.Tally) *memory.History {
	var h memory.History
	h.Add(&sessions.Info{ID: "trial", Began: tallies[0].At}, tallies...)
	return &h
}
