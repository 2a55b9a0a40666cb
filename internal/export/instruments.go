package export

import (
	"cmp"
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

// Names that begin with gen_ai, and their units and buckets, are those of
// OpenTelemetry's semantic conventions for generative AI.
type instruments struct {
	tokens                             metric.Int64Histogram
	request, first, rate, length, tool metric.Float64Histogram
	cached, reasoning                  metric.Int64Counter
	cost                               metric.Float64Counter
}

func newInstruments(m metric.Meter) (in instruments, err error) {
	histogram := func(name, unit, help string, buckets metric.HistogramOption) metric.Float64Histogram {
		h, failure := m.Float64Histogram(name, metric.WithUnit(unit), metric.WithDescription(help), buckets)
		err = errors.Join(err, failure)
		return h
	}
	in.request = histogram("gen_ai.client.operation.duration", "s", "GenAI operation duration.", geometric(0.01, 2, 14))
	in.first = histogram("gen_ai.client.operation.time_to_first_chunk", "s", "Time from the request to its first token.", geometric(0.01, 2, 14))
	in.length = histogram("gen_ai.invoke_agent.duration", "s", "Time from a prompt to the end of its run.", geometric(0.1, 2, 13))
	in.tool = histogram("gen_ai.execute_tool.duration", "s", "The duration of a single tool execution.", geometric(0.01, 2, 14))
	// Steps of a tenth, so that a median is as good as the rates under it.
	in.rate = histogram("pi_metrics.tps", "{token}/s", "Measured speed of generation.", geometric(1, 1.1, 90))

	var errs [4]error
	in.tokens, errs[0] = m.Int64Histogram("gen_ai.client.token.usage", metric.WithUnit("{token}"),
		metric.WithDescription("Number of input and output tokens used."), geometric(1, 4, 14))
	in.cached, errs[1] = m.Int64Counter("pi_metrics.cache.tokens", metric.WithUnit("{token}"),
		metric.WithDescription("Input tokens read from or written to the prompt cache."))
	in.cost, errs[2] = m.Float64Counter("pi_metrics.cost", metric.WithUnit("{USD}"),
		metric.WithDescription("Cost in US dollars, as Pi counts it."))
	in.reasoning, errs[3] = m.Int64Counter("pi_metrics.reasoning.tokens", metric.WithUnit("{token}"),
		metric.WithDescription("Output tokens that were reasoning."))
	return in, errors.Join(err, errors.Join(errs[:]...))
}

func geometric(first, factor float64, n int) metric.HistogramOption {
	bounds := make([]float64, n)
	for i := range bounds {
		bounds[i] = math.Round(first*math.Pow(factor, float64(i))*100) / 100
	}
	return metric.WithExplicitBucketBoundaries(bounds...)
}

// AddRun adds a run and its responses, but not its extra charges.
func (in *instruments) AddRun(ctx context.Context, r *run.Record) {
	var model []attribute.KeyValue
	for _, t := range r.Turns {
		model = modelOf(t.Provider, t.Requested, t.Model)
		response := with(model, chat)
		in.request.Record(ctx, t.Duration.Seconds(), with(model, append(failure(t.Stop), chat)...))
		if t.Streamed {
			in.first.Record(ctx, t.TTFT.Seconds(), response)
		}
		if t.Rate.Basis == speed.Measured {
			in.rate.Record(ctx, t.Rate.PerSecond(), response)
		}
		in.addUsage(ctx, t.Usage, append(model, chat))
		for _, call := range t.Calls {
			in.tool.Record(ctx, call.Took.Seconds(), with(toolOf(call)))
		}
	}
	in.length.Record(ctx, r.Elapsed.Seconds(), with(model, failure(r.Stop)...))
}

// AddCharge adds usage that is not a response.
func (in *instruments) AddCharge(ctx context.Context, c usage.Charge) {
	source := attribute.String("pi_metrics.source", string(c.Source))
	in.addUsage(ctx, c.Usage, append(modelOf(c.Provider, c.Model, c.Model), chat, source))
}

func (in *instruments) addUsage(ctx context.Context, u usage.Usage, attrs []attribute.KeyValue) {
	in.cost.Add(ctx, u.Cost, with(attrs))
	if !u.Counted() {
		return
	}
	// By the conventions, and unlike in Pi, input includes cached tokens.
	in.tokens.Record(ctx, u.Prompt(), with(attrs, attribute.String("gen_ai.token.type", "input")))
	in.tokens.Record(ctx, u.Output, with(attrs, attribute.String("gen_ai.token.type", "output")))
	in.cached.Add(ctx, u.CacheRead, with(attrs, attribute.String("pi_metrics.cache.type", "read")))
	in.cached.Add(ctx, u.CacheWrite, with(attrs, attribute.String("pi_metrics.cache.type", "write")))
	if u.Reasoning > 0 { // providers that do not count it say 0
		in.reasoning.Add(ctx, u.Reasoning, with(attrs))
	}
}

// wellKnown holds the providers that the conventions name otherwise than Pi.
var wellKnown = map[string]string{
	"amazon-bedrock":         "aws.bedrock",
	"azure":                  "azure.ai.openai",
	"azure-openai-responses": "azure.ai.openai",
	"google":                 "gcp.gemini",
	"google-vertex":          "gcp.vertex_ai",
	"mistral":                "mistral_ai",
	"moonshotai":             "moonshot_ai",
	"xai":                    "x_ai",
}

func modelOf(provider, requested, answered string) []attribute.KeyValue {
	attrs := []attribute.KeyValue{attribute.String("gen_ai.provider.name", cmp.Or(wellKnown[provider], provider, "unknown"))}
	if answered != "" {
		attrs = append(attrs,
			attribute.String("gen_ai.request.model", usage.WithoutPath(requested)),
			attribute.String("gen_ai.response.model", usage.WithoutPath(answered)))
	}
	return attrs
}

// toolOf names a tool. The conventions have _OTHER for a value that is not known.
func toolOf(call run.ToolCall) []attribute.KeyValue {
	name := usage.ToolName(call.Name)
	if name == usage.InvalidTool || name == "" {
		name = "_OTHER"
	}
	attrs := []attribute.KeyValue{attribute.String("gen_ai.tool.name", name)}
	if call.Nested {
		attrs = append(attrs, attribute.Bool("pi_metrics.tool.nested", true))
	}
	if call.Failed {
		attrs = append(attrs, failure(run.Failed)...)
	}
	return attrs
}

var chat = attribute.String("gen_ai.operation.name", "chat")

func failure(stop run.Stop) []attribute.KeyValue {
	if stop == run.Completed {
		return nil
	}
	return []attribute.KeyValue{attribute.String("error.type", string(stop))}
}

func with(attrs []attribute.KeyValue, more ...attribute.KeyValue) metric.MeasurementOption {
	return metric.WithAttributes(slices.Concat(attrs, more)...)
}
