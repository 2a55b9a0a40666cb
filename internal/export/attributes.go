package export

import (
	"cmp"
	"slices"

	"go.opentelemetry.io/otel/attribute"
	"go.opentelemetry.io/otel/metric"

	"pi-metrics/internal/run"
	"pi-metrics/internal/usage"
)

var (
	chatOperation = attribute.String("gen_ai.operation.name", "chat")
	agentName     = attribute.String("gen_ai.agent.name", "pi")
)

// wellKnownProviders has the conventions' name for each provider that Pi calls something else.
var wellKnownProviders = map[string]string{
	"amazon-bedrock":         "aws.bedrock",
	"azure":                  "azure.ai.openai",
	"azure-openai-responses": "azure.ai.openai",
	"google":                 "gcp.gemini",
	"google-vertex":          "gcp.vertex_ai",
	"mistral":                "mistral_ai",
	"moonshotai":             "moonshot_ai",
	"xai":                    "x_ai",
}

func modelAttributes(provider, requested, served string) []attribute.KeyValue {
	providerName := cmp.Or(wellKnownProviders[provider], provider, "unknown")
	attrs := []attribute.KeyValue{attribute.String("gen_ai.provider.name", providerName)}
	if served != "" {
		attrs = append(attrs,
			attribute.String("gen_ai.request.model", usage.WithoutPath(requested)),
			attribute.String("gen_ai.response.model", usage.WithoutPath(served)))
	}
	return attrs
}

func toolAttributes(call run.ToolCall) []attribute.KeyValue {
	name := usage.ToolName(call.Name)
	// The conventions use _OTHER for a value that is not known.
	if name == usage.InvalidTool || name == "" {
		name = "_OTHER"
	}
	attrs := []attribute.KeyValue{attribute.String("gen_ai.tool.name", name), agentName}
	if call.Nested {
		attrs = append(attrs, attribute.Bool("pi_metrics.tool.nested", true))
	}
	if call.Failed {
		attrs = append(attrs, errorAttributes(run.Failed)...)
	}
	return attrs
}

func errorAttributes(stop run.Stop) []attribute.KeyValue {
	if stop == run.Completed {
		return nil
	}
	return []attribute.KeyValue{attribute.String("error.type", string(stop))}
}

func withAttributes(attrs []attribute.KeyValue, more ...attribute.KeyValue) metric.MeasurementOption {
	return metric.WithAttributes(slices.Concat(attrs, more)...)
}

// servedNames remembers which model has answered the requests for each model. A refused
// request does not say which model served it. Without this, all of a model's failures
// would be in a series of their own.
type servedNames struct{ usage.UniqueNames[string] }

func (s servedNames) learn(c *usage.Charge) {
	wasServed := c.Model != c.Requested || c.HasTokens()
	if wasServed {
		s.Add(usage.ModelKey(c.Provider, c.Requested), c.Model)
	}
}

// of returns the model that served a response. If the response names only the requested
// model, and one model has served all such requests, it returns that one.
func (s servedNames) of(c *usage.Charge) string {
	if c.Model != c.Requested {
		return c.Model
	}
	return cmp.Or(s.UniqueNames[usage.ModelKey(c.Provider, c.Requested)], c.Model)
}
