// Package summary answers questions from the history: it picks tallies, groups
// them into rows and orders those. It knows nothing of how they are shown.
package summary

import (
	"maps"
	"slices"
	"time"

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

	// Here is the project in which the question is asked. It decides between sessions with the same id.
	Here string

	Sort *Order // nil for the default order
	Top  int    // if above 0, the most rows to keep
}

// Has reports whether q groups by d.
func (q Query) Has(d *Dimension) bool { return slices.Contains(q.By, d) }

func (q Query) hasSessions() bool { return q.Has(Session) || q.Has(Run) }

// Filtered reports whether q may leave any usage out.
func (q Query) Filtered() bool {
	return !q.Since.IsZero() || !q.Until.IsZero() || len(q.Models)+len(q.Providers)+len(q.Projects)+len(q.Sessions) > 0
}

// Midnight returns the time at which a date begins in loc, to bound a Query with.
func Midnight(date time.Time, loc *time.Location) time.Time {
	start := time.Date(date.Year(), date.Month(), date.Day(), 0, 0, 0, 0, loc)
	// Where the clocks go forward at midnight, that time does not exist.
	if start.Day() != date.Day() {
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

	Matched  Matched
	Unpriced []string // models that used tokens for which Pi had no price
	Notes    []string // on how the query was understood
}

// Of answers q.
func Of(h History, q Query) (*Summary, error) {
	all, err := OfEach(h, q)
	if err != nil {
		return nil, err
	}
	return all[0], nil
}

// OfEach answers q and, in the same pass, q with each other grouping in place of its own.
func OfEach(h History, q Query, others ...[]*Dimension) ([]*Summary, error) {
	f, err := filterOf(h, q)
	if err != nil {
		return nil, err
	}
	return f.summarize(q, others...)
}

func (f *filter) summarize(first Query, others ...[]*Dimension) ([]*Summary, error) {
	groupings := []*grouping{newGrouping(first)}
	for _, by := range others {
		q := first
		q.By = by
		groupings = append(groupings, newGrouping(q))
	}
	for _, g := range groupings {
		if err := f.prepareFor(g.Query); err != nil {
			return nil, err
		}
	}
	if err := groupings[0].findTopRuns(f); err != nil {
		return nil, err
	}

	total := &Row{Keys: []string{"total"}}
	unpriced := map[string]bool{}
	err := f.each(func(it *item) {
		total.add(it)
		if it.UnpricedTokens > 0 {
			unpriced[usage.ModelKey(it.model.Provider, it.model.Name)] = true
		}
		for _, g := range groupings {
			g.add(it)
		}
	})
	if err != nil {
		return nil, err
	}
	total.finish()

	var all []*Summary
	for _, g := range groupings {
		g.Total = total
		g.Matched = f.matched
		g.Unpriced = slices.Sorted(maps.Keys(unpriced))
		g.Notes = f.notes
		g.finish(f.ids)
		all = append(all, g.Summary)
	}
	return all, nil
}

// prepareFor has the filter work out what only some groupings need, since that takes time.
func (f *filter) prepareFor(q Query) (err error) {
	f.numberRuns = f.numberRuns || q.Has(Run)
	if q.hasSessions() && f.ids == nil {
		f.ids, err = IDsOf(f.history)
	}
	return err
}
