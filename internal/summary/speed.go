package summary

import (
	"math"
	"slices"

	"pi-metrics/internal/speed"
	"pi-metrics/internal/stats"
	"pi-metrics/internal/tally"
)

// A Speed is a row's one figure for tokens per second.
type Speed struct {
	PerSecond float64
	Low, High float64 // its 95% interval, for the row's own responses
	Estimated bool    // some of it is from durations alone
}

// speedSamples gathers the responses of a row, to find its speed. The zero value is empty.
// Models are kept apart, because a slope through the responses of two would fit neither.
type speedSamples struct{ models []*modelSamples }

// modelSamples is what a row knows about the speed of one model.
type modelSamples struct {
	model     tally.Model
	measured  stats.MeasuredSum
	durations stats.Sample[stats.Timing] // of the responses that have a length and a duration
	output    float64                    // of all such responses
}

func (s *speedSamples) add(model tally.Model, samples []tally.Sample) {
	// This many responses fix the slope more precisely than the method itself is accurate.
	const sampleSize = 1024

	if len(samples) == 0 {
		return
	}
	i := slices.IndexFunc(s.models, func(m *modelSamples) bool { return m.model == model })
	if i < 0 {
		i = len(s.models)
		s.models = append(s.models, &modelSamples{model: model})
	}
	m := s.models[i]
	for i := range samples {
		sample := &samples[i]
		if sample.Rate.Basis == speed.Measured {
			m.measured.Add(responseOf(sample))
		}
		timing := timingOf(sample)
		if timing.IsKnown() {
			m.durations.Add(timing, sampleSize)
			m.output += timing.Output
		}
	}
}

func timingOf(sample *tally.Sample) stats.Timing {
	return stats.Timing{Output: float64(sample.Output), Duration: sample.Took.Seconds()}
}

func responseOf(sample *tally.Sample) stats.Response {
	response := stats.Response{Timing: timingOf(sample), TTFT: sample.TTFT.Seconds()}
	if sample.Rate.Basis == speed.Measured {
		response.MeasuredTokens = sample.Rate.Tokens
		response.MeasuredTime = sample.Rate.Time.Seconds()
	}
	return response
}

// speed returns the tokens of all models that have a speed over their time, or nil if none has.
func (s *speedSamples) speed() *Speed {
	var tokens, seconds, estimatedSeconds, squaredMargins float64
	for _, m := range s.models {
		own, ok := m.speed()
		if !ok {
			continue
		}
		ownSeconds := own.tokens / own.Value
		marginInSeconds := ownSeconds * own.Margin
		tokens += own.tokens
		seconds += ownSeconds
		squaredMargins += marginInSeconds * marginInSeconds
		if own.estimated {
			estimatedSeconds += ownSeconds
		}
	}
	if seconds == 0 {
		return nil
	}
	// The errors of chance partly cancel between models, but the method's own error does not.
	marginInSeconds := max(math.Sqrt(squaredMargins), estimatedSeconds*stats.MethodMargin)
	all := stats.Estimate{Value: tokens / seconds, Margin: marginInSeconds / seconds}
	return &Speed{PerSecond: all.Value, Low: all.Low(), High: all.High(), Estimated: estimatedSeconds > 0}
}

// shortage says why speed returned nil. Of several models, it speaks of the one that came closest.
func (s *speedSamples) shortage() stats.Shortage {
	closest := stats.TooFew
	for _, m := range s.models {
		_, shortage := stats.FromDurations(m.durations.Responses)
		closest = max(closest, shortage)
	}
	return closest
}

// A modelSpeed is one model's part of a row's speed.
type modelSpeed struct {
	stats.Estimate
	tokens    float64 // that it stands for
	estimated bool
}

// speed returns the measured speed, unless an estimate says more about the row's responses.
func (m *modelSamples) speed() (modelSpeed, bool) {
	measuredMargin := m.marginFromUnmeasured()
	// No estimate has a margin below the method's own error, so the fit can be saved.
	estimateMayWin := measuredMargin > stats.MethodMargin
	if estimateMayWin {
		estimate, shortage := stats.FromDurations(m.durations.Responses)
		estimate = stats.WithMethodError(estimate)
		if shortage == stats.NoShortage && estimate.Margin < measuredMargin {
			return modelSpeed{Estimate: estimate, tokens: m.output, estimated: true}, true
		}
	}
	if m.measured.Responses == 0 {
		return modelSpeed{}, false
	}
	return modelSpeed{Estimate: m.measured.Speed(), tokens: m.measured.Tokens}, true
}

// marginFromUnmeasured says how far the measured speed may be from that of all the
// responses, because some were not measured. It is zero if all were.
func (m *modelSamples) marginFromUnmeasured() float64 {
	if m.measured.Responses == 0 {
		return math.Inf(1)
	}
	count := float64(m.measured.Responses)
	shareOfResponses := count / float64(m.durations.Offered)
	shareOfTokens := m.measured.Tokens / m.output
	unmeasuredShare := max(0, 1-max(shareOfResponses, shareOfTokens))
	return 2 * stats.ResponseVariation * math.Sqrt(unmeasuredShare/count)
}
