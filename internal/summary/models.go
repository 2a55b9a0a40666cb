package summary

import (
	"cmp"

	"pi-metrics/internal/tally"
	"pi-metrics/internal/usage"
)

// A modelName is how a tally names its model.
type modelName struct {
	tally.Model
	requested string
}

// asked returns the name under which the model was asked for.
func (n modelName) asked() tally.Model {
	return tally.Model{Provider: n.Provider, Name: cmp.Or(n.requested, n.Name)}
}

// resolveModels returns the model that each name counts under.
//
// A server may answer under another name than was asked for, and its refusals have
// no such name. They join the model that served that request's name, if only one
// ever did. A report on a subagent may name no provider. If its own session does not tell
// which it was, it gets the only provider in the history that has a model of that name.
func resolveModels(uses []tally.ModelUse) map[modelName]tally.Model {
	servedBy := usage.UniqueNames[tally.Model]{}
	providerOf := usage.UniqueNames[string]{}
	for _, use := range uses {
		asked := modelName{use.Model, use.Requested}.asked()
		// Pi leaves out the served name when it is the one that was asked for.
		if use.Requested != "" || use.Answered {
			servedBy.Add(asked, use.Name)
		}
		if use.Provider != "" && use.Name != "" {
			providerOf.Add(use.Name, use.Provider)
			providerOf.Add(asked.Name, use.Provider)
		}
	}

	resolved := map[modelName]tally.Model{}
	for _, use := range uses {
		model := use.Model
		model.Provider = cmp.Or(model.Provider, providerOf[model.Name])
		if use.Requested == "" {
			model.Name = cmp.Or(servedBy[model], model.Name)
		}
		resolved[modelName{use.Model, use.Requested}] = model
	}
	return resolved
}
