// Package summary answers questions from the history: it picks tallies, groups
// them into rows and orders those. It knows nothing of how they are shown.
package summary

import (
	"cmp"
	"fmt"
	"slices"
	"sort"
	"time"

	"pi-metrics/internal/sessions"
	"pi-metrics/internal/tally"
	"pi-metrics/internal/usage"
)

// MostDimensions is how many a summary can have.
const MostDimensions = 2

// A Query picks usage and groups it. Empty fields pick everything.
type Query struct {
	By           []*Dimension
	Since, Until time.Time // Until is just after the end
	// Each list picks what any of its names matches.
	Models, Providers, Projects, Sessions []string

	Sort *Order // nil for periods by time, and the rest by cost
	Top  int    // if above 0, the most rows to keep
}

// Has reports whether q groups by d.
func (q Query) Has(d *Dimension) bool { return slices.Contains(q.By, d) }

// Filtered reports whether q may leave any usage out.
func (q Query) Filtered() bool {
	return !q.Since.IsZero() || !q.Until.IsZero() || len(q.Models)+len(q.Providers)+len(q.Projects)+len(q.Sessions) > 0
}

// Midnight returns the time at which a date begins in loc, to bound a Query with.
func Midnight(date time.Time, loc *time.Location) time.Time {
	start := time.Date(date.Year(), date.Month(), date.Day(), 0, 0, 0, 0, loc)
	if start.Day() != date.Day() { // the clocks went forward at midnight
		return start.Add(time.Hour)
	}
	return start
}

// A Summary answers a Query.
type Summary struct {
	Query Query
	Rows  []*Row
	More  int // rows that Top left out; they are in the total
	Total *Row

	IDLength int      // how much of a session's id tells it from all others, shown or not
	Unpriced []string // models that used tokens, at no cost
	Notes    []string // on how the query's names were taken
}

// Of answers q.
func Of(v History, q Query) (*Summary, error) {
	all, err := OfEach(v, q)
	if err != nil {
		return nil, err
	}
	return all[0], nil
}

// OfEach answers q and, in the same pass, q with each other grouping in place of its own.
func OfEach(v History, q Query, others ...[]*Dimension) ([]*Summary, error) {
	f, err := filterOf(v, q)
	if err != nil {
		return nil, err
	}
	return f.summarize(q, others...)
}

func (f *filter) summarize(q Query, others ...[]*Dimension) ([]*Summary, error) {
	var groupings []*grouping
	for _, q.By = range append([][]*Dimension{q.By}, others...) {
		groupings = append(groupings, &grouping{Summary: &Summary{Query: q, Notes: f.notes}, rows: map[keys]*Row{}, byTool: q.Has(Tool)})
		f.numberRuns = f.numberRuns || q.Has(Run)
	}
	if err := groupings[0].shortlist(f); err != nil {
		return nil, err
	}
	total, priced := &Row{Keys: []string{"total"}}, prices{}
	err := f.each(func(fact *fact) {
		total.add(fact)
		priced.add(fact)
		for _, g := range groupings {
			g.add(fact)
		}
	})
	if err != nil {
		return nil, err
	}
	total.close()

	var all []*Summary
	for _, g := range groupings {
		g.Total, g.Unpriced = total, priced.missing()
		g.close()
		if g.IDLength, err = idLength(f.view, g.Rows); err != nil {
			return nil, err
		}
		for _, r := range g.Rows {
			if r.Session != nil {
				r.ShortID = fmt.Sprintf("%.*s", g.IDLength, r.Session.ID)
			}
		}
		all = append(all, g.Summary)
	}
	return all, nil
}

// prices says of each model that used tokens whether they cost anything.
type prices map[tally.Model]bool

func (p prices) add(f *fact) {
	if m := (tally.Model{Provider: f.provider, Name: f.Model}); f.Counted() && m.Name != "" && !p[m] {
		p[m] = f.Cost > 0
	}
}

func (p prices) missing() (models []string) {
	for m, priced := range p {
		if !priced {
			models = append(models, usage.ModelKey(m.Provider, m.Name))
		}
	}
	slices.Sort(models)
	return models
}

// each visits the facts that pass the filter.
func (f *filter) each(visit func(*fact)) error {
	var (
		fact   fact
		runErr error
	)
	err := f.view.Tallies(f.scope, func(s *sessions.Info, t *tally.Tally) {
		fact.Tally, fact.session, fact.provider = t, f.topOf(s), f.providerOf(t)
		fact.delegated = fact.session != s || t.Role == tally.Delegated
		if !f.passes(&fact) {
			return
		}
		if f.numberRuns {
			runs, err := f.view.Runs(fact.session)
			runErr = cmp.Or(runErr, err)
			fact.number(runs, fact.session != s)
		}
		visit(&fact)
	})
	return cmp.Or(err, runErr)
}

// number finds the fact's run. A subagent's work is that of the run that its parent began last.
func (f *fact) number(runs []time.Time, inSubagent bool) {
	at := f.Run
	if inSubagent {
		at = cmp.Or(f.Run, f.At)
	}
	f.run, f.began = sort.Search(len(runs), func(i int) bool { return runs[i].After(at) }), time.Time{}
	if f.run > 0 {
		f.began = runs[f.run-1]
	}
}
