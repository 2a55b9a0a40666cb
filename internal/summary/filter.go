package summary

import (
	"fmt"
	"slices"
	"strings"

	"pi-metrics/internal/format"
	"pi-metrics/internal/sessions"
	"pi-metrics/internal/tally"
	"pi-metrics/internal/usage"
)

// A filter is a query's names, looked up in a history.
type filter struct {
	view         History
	scope        tally.Scope
	models       map[tally.Model]bool // nil for all
	projects     map[string]bool
	providers    map[string]bool
	soleProvider map[string]string // of each model that only one provider has
	notes        []string

	numberRuns bool
}

func filterOf(v History, q Query) (*filter, error) {
	f := &filter{view: v, scope: tally.Scope{From: q.Since, To: q.Until}, soleProvider: map[string]string{}}
	models, err := v.Models()
	if err != nil {
		return nil, err
	}
	for _, m := range models {
		if _, another := f.soleProvider[m.Name]; another {
			f.soleProvider[m.Name] = ""
		} else if m.Provider != "" && m.Name != "" {
			f.soleProvider[m.Name] = m.Provider
		}
	}
	models = slices.DeleteFunc(models, func(m tally.Model) bool { return m.Provider == "" && f.soleProvider[m.Name] != "" })
	f.models = pick(f, "model", q.Models, models, func(m tally.Model) (string, string) { return usage.ModelKey(m.Provider, m.Name), m.Name })

	var providers []string
	for _, m := range models {
		providers = append(providers, m.Provider)
	}
	f.providers = pick(f, "provider", q.Providers, slices.Compact(providers), func(p string) (string, string) { return p, p })

	if len(q.Projects) > 0 {
		all, err := v.Sessions()
		if err != nil {
			return nil, err
		}
		var projects []string
		for _, s := range all {
			projects = append(projects, s.Project)
		}
		slices.Sort(projects)
		projects = slices.Compact(projects)
		f.projects = pick(f, "project", q.Projects, projects, func(p string) (string, string) { return p, p[strings.LastIndexAny(p, `/\`)+1:] })
	}
	for _, id := range q.Sessions {
		s, err := FindSession(v, id)
		if err != nil {
			return nil, err
		}
		if !slices.Contains(f.scope.Sessions, s) {
			f.scope.Sessions = append(f.scope.Sessions, s)
		}
	}
	return f, nil
}

// pick returns the things that the given names stand for, or nil if none is given.
// A name stands for those whose full or short name it is; failing that, for those
// of whose name it is a part.
func pick[T comparable](f *filter, what string, given []string, things []T, names func(T) (full, short string)) map[T]bool {
	if len(given) == 0 {
		return nil
	}
	picked, passedOver := map[T]bool{}, map[string][]T{}
	for _, name := range given {
		var exact, partial []T
		for _, thing := range things {
			if full, short := names(thing); strings.EqualFold(name, full) || strings.EqualFold(name, short) {
				exact = append(exact, thing)
			} else if strings.Contains(strings.ToLower(full), strings.ToLower(name)) {
				partial = append(partial, thing)
			}
		}
		if len(exact) > 0 {
			passedOver[name] = partial
		} else if exact = partial; len(exact) == 0 {
			f.notes = append(f.notes, fmt.Sprintf("No %s is called %q. To see them all: --by %[1]s", what, name))
		}
		for _, thing := range exact {
			picked[thing] = true
		}
	}
	for _, name := range given {
		var others []string
		for _, thing := range passedOver[name] {
			if full, _ := names(thing); !picked[thing] {
				others = append(others, full)
			}
		}
		if len(others) > 0 {
			f.notes = append(f.notes, fmt.Sprintf("%q is a %s's whole name, so these are left out: %s.", name, what, format.Names(others)))
		}
	}
	return picked
}

// providerOf makes up for a report on a subagent that names only its model.
func (f *filter) providerOf(t *tally.Tally) string {
	if t.Provider != "" {
		return t.Provider
	}
	return f.soleProvider[t.Model]
}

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

func (f *filter) passes(fact *fact) bool {
	return (f.models == nil || f.models[tally.Model{Provider: fact.provider, Name: fact.Model}]) &&
		(f.providers == nil || f.providers[fact.provider]) && (f.projects == nil || f.projects[fact.session.Project])
}
