package export

import (
	"context"
	"errors"
	"math"
	"slices"

	"go.opentelemetry.io/otel/attribute"
	"go.opentelemetry.io/otel/metric"

	"pi-metrics/internal/run"
	"pi-metrics/internal/speed"
	"pi-metrics/internal/usage"
)

// instruments are the metrics that are sent. Names that begin with gen_ai, and their
// units and buckets, are those of OpenTelemetry's semantic conventions for generative AI.
type instruments struct {
	requestDuration, ttft, tps   metric.Float64Histogram
	runDuration, toolDuration    metric.Float64Histogram
	tokens                       metric.Int64Histogram
	cacheTokens, reasoningTokens metric.Int64Counter
	cost                         metric.Float64Counter

	servedAs servedNames
}

func newInstruments(m metric.Meter) (instruments, error) {
	in := instruments{servedAs: servedNames{usage.UniqueNames[string]{}}}
	var errs [9]error
	in.requestDuration, errs[0] = m.Float64Histogram("gen_ai.client.operation.duration", metric.WithUnit("s"),
		metric.WithDescription("GenAI operation duration."), geometricBuckets(0.01, 2, 14))
	in.ttft, errs[1] = m.Float64Histogram("gen_ai.client.operation.time_to_first_chunk", metric.WithUnit("s"),
		metric.WithDescription("Time from the request to its first token."), geometricBuckets(0.01, 2, 14))
	in.runDuration, errs[2] = m.Float64Histogram("gen_ai.invoke_agent.duration", metric.WithUnit("s"),
		metric.WithDescription("Time from a prompt to the end of its run."), geometricBuckets(0.1, 2, 13))
	in.toolDuration, errs[3] = m.Float64Histogram("gen_ai.execute_tool.duration", metric.WithUnit("s"),
		metric.WithDescription("The duration of a single tool execution."), geometricBuckets(0.01, 2, 14))
	// The buckets are 10% apart, so that a median is as exact as the rates that it comes from.
	in.tps, errs[4] = m.Float64Histogram("pi_metrics.tps", metric.WithUnit("{token}/s"),
		metric.WithDescription("Measured speed of generation."), geometricBuckets(1, 1.1, 90))
	in.tokens, errs[5] = m.Int64Histogram("gen_ai.client.token.usage", metric.WithUnit("{token}"),
		metric.WithDescription("Number of input and output tokens used."), geometricBuckets(1, 4, 14))
	in.cacheTokens, errs[6] = m.Int64Counter("pi_metrics.cache.tokens", metric.WithUnit("{token}"),
		metric.WithDescription("Input tokens read from or written to the prompt cache."))
	in.reasoningTokens, errs[7] = m.Int64Counter("pi_metrics.reasoning.tokens", metric.WithUnit("{token}"),
		metric.WithDescription("Output tokens that were reasoning."))
	in.cost, errs[8] = m.Float64Counter("pi_metrics.cost", metric.WithUnit("{USD}"),
		metric.WithDescription("Cost in US dollars, as Pi counts it."))
	return in, errors.Join(errs[:]...)
}

// geometricBuckets returns count bucket bounds, of which each is factor times the one before.
func geometricBuckets(first, factor float64, count int) metric.HistogramOption {
	bounds := make([]float64, count)
	for i := range bounds {
		bounds[i] = math.Round(first*math.Pow(factor, float64(i))*100) / 100
	}
	return metric.WithExplicitBucketBoundaries(bounds...)
}

// AddRun adds a run and its responses, but not its extra charges.
func (in *instruments) AddRun(ctx context.Context, r *run.Record) {
	for i := range r.Turns {
		in.servedAs.learn(&r.Turns[i].Charge)
	}
	var runModel []attribute.KeyValue
	hasOneModel := true
	for i := range r.Turns {
		t := &r.Turns[i]
		model := modelAttributes(t.Provider, t.Requested, in.servedAs.of(&t.Charge))
		in.addTurn(ctx, t, model)
		if i > 0 && !slices.Equal(model, runModel) {
			hasOneModel = false
		}
		runModel = model
	}
	// The time of a run in which several models answered is not that of any one of them.
	if !hasOneModel {
		runModel = nil
	}
	in.runDuration.Record(ctx, r.Elapsed.Seconds(), withAttributes(runModel, append(errorAttributes(r.Stop), agentName)...))
}

func (in *instruments) addTurn(ctx context.Context, t *run.Turn, model []attribute.KeyValue) {
	response := slices.Concat(model, []attribute.KeyValue{chatOperation})
	in.requestDuration.Record(ctx, t.Duration.Seconds(), withAttributes(response, errorAttributes(t.Stop)...))
	if t.Streamed {
		in.ttft.Record(ctx, t.TTFT.Seconds(), withAttributes(response))
	}
	if t.Rate.Basis == speed.Measured {
		in.tps.Record(ctx, t.Rate.PerSecond(), withAttributes(response))
	}
	in.addUsage(ctx, t.Usage, response)
	for _, call := range t.Calls {
		// As in reports, the wait for the user's answer is not a tool's time.
		if call.AsksUser() {
			call.Took = 0
		}
		in.toolDuration.Record(ctx, call.Took.Seconds(), withAttributes(toolAttributes(call)))
	}
}

// AddCharge adds usage that is not a response.
func (in *instruments) AddCharge(ctx context.Context, c usage.Charge) {
	source := attribute.String("pi_metrics.source", string(c.Source))
	in.addUsage(ctx, c.Usage, append(modelAttributes(c.Provider, c.Model, c.Model), chatOperation, source))
}

func (in *instruments) addUsage(ctx context.Context, u usage.Usage, attrs []attribute.KeyValue) {
	in.cost.Add(ctx, u.Cost, withAttributes(attrs))
	if !u.HasTokens() {
		return
	}
	// By the conventions, and unlike in Pi, input includes cached tokens.
	in.tokens.Record(ctx, u.Prompt(), withAttributes(attrs, attribute.String("gen_ai.token.type", "input")))
	in.tokens.Record(ctx, u.Output, withAttributes(attrs, attribute.String("gen_ai.token.type", "output")))
	in.cacheTokens.Add(ctx, u.CacheRead, withAttributes(attrs, attribute.String("pi_metrics.cache.type", "read")))
	in.cacheTokens.Add(ctx, u.CacheWrite, withAttributes(attrs, attribute.String("pi_metrics.cache.type", "write")))
	// Providers that do not count reasoning report 0, which would wrongly say that there was none.
	if u.Reasoning > 0 {
		in.reasoningTokens.Add(ctx, u.Reasoning, withAttributes(attrs))
	}
}
