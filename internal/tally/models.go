package tally

import (
	"pi-metrics/internal/sessions"
	"pi-metrics/internal/usage"
)

// ownModels is what a session's own responses show about the names of models.
type ownModels struct {
	providers  map[string]bool
	providerOf usage.UniqueNames[string] // by the name of a model
}

func ownModelsOf(entries []*sessions.Entry) ownModels {
	own := ownModels{providers: map[string]bool{}, providerOf: usage.UniqueNames[string]{}}
	var previous *sessions.Entry
	for _, e := range entries {
		repeatsModel := previous != nil && previous.Provider == e.Provider && previous.Requested == e.Requested
		if e.Source != usage.Response || e.Requested == "" || repeatsModel {
			continue
		}
		own.providers[e.Provider] = true
		own.providerOf.Add(e.Requested, e.Provider)
		previous = e
	}
	return own
}

// withProvider adds the provider to a subagent's model, if its report left that out and the session
// uses the model itself. For example, in a session that uses only OpenRouter, "anthropic/claude"
// is the name of a model at OpenRouter, and not the model "claude" at the provider Anthropic.
func (own ownModels) withProvider(provider, model string) (string, string) {
	if model == "" || own.providers[provider] {
		return provider, model
	}
	asTyped := usage.ModelKey(provider, model)
	if own.providerOf[asTyped] == "" {
		return provider, model
	}
	return own.providerOf[asTyped], asTyped
}
