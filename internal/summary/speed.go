package summary

import (
	"math"
	"math/rand/v2"
	"slices"
	"time"

	"pi-metrics/internal/speed"
	"pi-metrics/internal/tally"
)

// A Speed is a row's one figure for tokens per second.
type Speed struct {
	PerSecond float64
	Estimated bool // some of it is from durations alone
}

// A pace is what a row knows of one model's speed. Models are kept apart, since
// a slope through the responses of two would be that of neither.
type pace struct {
	model     tally.Model
	completed int
	output    float64        // of those
	durations []speed.Sample // a fair draw from those
	draw      rand.PCG
	measured  int
	tokens    float64 // of the measured
	time      time.Duration
}

// speedSamples gathers the responses of a row, to find its speed. The zero value is empty.
type speedSamples struct{ paces []*pace }

func (s *speedSamples) add(model tally.Model, samples []tally.Sample) {
	i := slices.IndexFunc(s.paces, func(p *pace) bool { return p.model == model })
	if i < 0 {
		i = len(s.paces)
		s.paces = append(s.paces, &pace{model: model})
	}
	s.paces[i].add(samples)
}

func (p *pace) add(samples []tally.Sample) {
	const most = 1024 // which gives a fit to a percent or two
	for _, sample := range samples {
		if sample.Rate.Basis == speed.Measured {
			p.measured++
			p.tokens += sample.Rate.Tokens
			p.time += sample.Rate.Time
		}
		if sample.Output == 0 || sample.Took == 0 {
			continue
		}
		s := speed.Sample{Output: sample.Output, Took: sample.Took}
		if p.completed, p.output = p.completed+1, p.output+float64(s.Output); p.completed <= most {
			p.durations = append(p.durations, s)
		} else if i := p.draw.Uint64() % uint64(p.completed); i < most {
			p.durations[i] = s
		}
	}
}

// best returns the surer of the two rates, as tokens and the seconds that they took.
func (p *pace) best() (tokens, seconds float64, estimated bool) {
	const (
		variation = 0.3  // of the rate, from one response to the next
		bias      = 0.05 // of a fit, which takes stalls for generation
		mostDoubt = 0.15
		fewest    = 10 // responses, below which a fit's own doubt is a guess
	)
	doubt := math.Inf(1)
	if p.measured > 0 {
		// The measured responses are a sample of the row's, or all of them.
		share := min(1, max(float64(p.measured)/float64(p.completed), p.tokens/p.output))
		doubt = variation * math.Sqrt((1-share)/float64(p.measured))
	}
	if doubt > bias && len(p.durations) >= fewest {
		if fit, ok := speed.FromDurations(p.durations); ok && fit.Doubt <= mostDoubt && math.Hypot(fit.Doubt, bias) < doubt {
			return p.output, p.output / fit.PerSecond, true
		}
	}
	return p.tokens, p.time.Seconds(), false
}

func (samples *speedSamples) speed() *Speed {
	var (
		s               Speed
		tokens, seconds float64
	)
	for _, p := range samples.paces {
		n, took, estimated := p.best()
		tokens, seconds, s.Estimated = tokens+n, seconds+took, s.Estimated || estimated
	}
	if seconds <= 0 {
		return nil
	}
	return &Speed{tokens / seconds, s.Estimated}
}
