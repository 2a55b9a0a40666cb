package summary

import (
	"cmp"
	"fmt"
	"maps"
	"slices"
	"strings"

	"pi-metrics/internal/format"
	"pi-metrics/internal/sessions"
	"pi-metrics/internal/tally"
	"pi-metrics/internal/usage"
)

// Matched has the full names that a query's filters stand for.
type Matched struct{ Models, Providers, Projects []string }

// A filter is a query's names, looked up in a history.
type filter struct {
	history History
	scope   tally.Scope
	modelOf map[modelName]tally.Model

	// Each of these is nil if the query picks all.
	models    map[modelName]bool
	providers map[string]bool
	projects  map[string]bool

	matched Matched
	notes   []string

	ids        *SessionIDs // set if items need their session's id
	numberRuns bool
}

func filterOf(h History, q Query) (*filter, error) {
	uses, err := h.Models()
	if err != nil {
		return nil, err
	}
	f := &filter{history: h, scope: tally.Scope{From: q.Since, To: q.Until}, modelOf: resolveModels(uses)}
	f.pickModels(q)
	if err := f.pickProjects(q); err != nil {
		return nil, err
	}
	for _, id := range q.Sessions {
		s, err := FindSession(h, id, q.Here)
		if err != nil {
			return nil, err
		}
		if !slices.Contains(f.scope.Sessions, s) {
			f.scope.Sessions = append(f.scope.Sessions, s)
		}
	}
	return f, nil
}

func (f *filter) pickModels(q Query) {
	var models []choice[modelName]
	var providers []choice[string]
	for name, model := range f.modelOf {
		asked := name.asked().Name
		otherNames := []string{model.Name, usage.ModelKey(model.Provider, asked), asked}
		models = append(models, choice[modelName]{name, usage.ModelKey(model.Provider, model.Name), otherNames})
		providers = append(providers, choice[string]{value: model.Provider, name: model.Provider})
	}
	f.models, f.matched.Models = pick(f, "model", q.Models, models)
	f.providers, f.matched.Providers = pick(f, "provider", q.Providers, providers)
}

func (f *filter) pickProjects(q Query) error {
	if len(q.Projects) == 0 {
		return nil
	}
	all, err := f.history.Sessions()
	if err != nil {
		return err
	}
	var projects []choice[string]
	for _, s := range all {
		// A subagent's work counts under its parent's project.
		project := s.Project
		if len(q.Sessions) == 0 {
			project = s.Root().Project
		}
		lastName := project[strings.LastIndexAny(project, `/\`)+1:]
		projects = append(projects, choice[string]{project, project, []string{lastName}})
	}
	f.projects, f.matched.Projects = pick(f, "project", q.Projects, projects)
	return nil
}

// A choice is something that a filter can pick, and the names that it goes by.
type choice[T comparable] struct {
	value      T
	name       string
	otherNames []string
}

func (c choice[T]) isCalled(typed string) bool {
	isTyped := func(name string) bool { return strings.EqualFold(name, typed) }
	return isTyped(c.name) || slices.ContainsFunc(c.otherNames, isTyped)
}

func (c choice[T]) hasInName(typed string) bool {
	hasTyped := func(name string) bool { return strings.Contains(strings.ToLower(name), strings.ToLower(typed)) }
	return hasTyped(c.name) || slices.ContainsFunc(c.otherNames, hasTyped)
}

// pick returns the values that the typed names stand for, and their full names. It
// returns nil if none was typed. A name stands for the choices that are called so
// or, if none is, for those of whose name it is a part.
func pick[T comparable](f *filter, kind string, typed []string, choices []choice[T]) (map[T]bool, []string) {
	if len(typed) == 0 {
		return nil, nil
	}
	picked := map[T]bool{}
	names := map[string]bool{}
	for _, text := range typed {
		matches := func(c choice[T]) bool { return c.isCalled(text) }
		if !slices.ContainsFunc(choices, matches) {
			matches = func(c choice[T]) bool { return c.hasInName(text) }
		}
		if !slices.ContainsFunc(choices, matches) {
			f.notes = append(f.notes, fmt.Sprintf("No %s is called %q. To see them all: --by %[1]s", kind, text))
		}
		for _, c := range choices {
			if matches(c) {
				picked[c.value] = true
				names[c.name] = true
			}
		}
	}

	for _, text := range typed {
		leftOut := map[string]bool{}
		for _, c := range choices {
			if c.hasInName(text) && !names[c.name] {
				leftOut[c.name] = true
			}
		}
		if len(leftOut) > 0 {
			list := format.Names(slices.Sorted(maps.Keys(leftOut)))
			f.notes = append(f.notes, fmt.Sprintf("A %s is called exactly %q, so these similar ones are left out: %s.", kind, text, list))
		}
	}
	return picked, slices.Sorted(maps.Keys(names))
}

// each visits the items that pass the filter. An item is valid only until visit returns.
func (f *filter) each(visit func(*item)) error {
	var it item
	var name modelName
	var runsErr error
	err := f.history.Tallies(f.scope, func(owner *sessions.Info, t *tally.Tally) {
		// Neighbouring tallies are mostly of one model, which saves looking it up.
		if next := (modelName{tally.Model{Provider: t.Provider, Name: t.Model}, t.Requested}); next != name {
			name = next
			it.model = f.modelOf[name]
		}
		it.Tally = t
		it.session = f.topOf(owner)
		it.isDelegated = it.session != owner || t.Role == tally.ForSubagents
		if !allows(f.models, name) || !allows(f.providers, it.model.Provider) || !allows(f.projects, it.session.Project) {
			return
		}
		if f.ids != nil {
			it.sessionID = f.ids.Full(it.session)
		}
		if f.numberRuns {
			runs, err := f.history.Runs(it.session)
			runsErr = cmp.Or(runsErr, err)
			it.setRun(runs, owner)
		}
		visit(&it)
	})
	return cmp.Or(err, runsErr)
}

func allows[T comparable](picked map[T]bool, value T) bool { return picked == nil || picked[value] }

// topOf returns the session that s counts under. A subagent that was asked for stands by itself.
func (f *filter) topOf(s *sessions.Info) *sessions.Info {
	if f.scope.Sessions == nil {
		return s.Root()
	}
	top := s
	for ; s != nil; s = s.Parent {
		if slices.Contains(f.scope.Sessions, s) {
			top = s
		}
	}
	return top
}
