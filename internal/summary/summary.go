// Package summary answers questions from the history: it picks tallies, groups
// them into rows and orders those. It knows nothing of how they are shown.
package summary

import (
	"cmp"
	"maps"
	"runtime"
	"slices"
	"sort"
	"sync"
	"time"

	"pi-metrics/internal/history"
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

// A Summary answers a Query.
type Summary struct {
	Query Query
	Rows  []*Row
	More  int // rows that Top left out; they are in the total
	Total *Row

	Unpriced []string // models that used tokens, at no cost
	Notes    []string // on how the query's names were taken
}

// Of answers q.
func Of(v *history.View, q Query) (*Summary, error) {
	all, err := OfEach(v, q)
	if err != nil {
		return nil, err
	}
	return all[0], nil
}

// OfEach answers q and, in the same pass, q with each other grouping in place of its own.
func OfEach(v *history.View, q Query, others ...[]*Dimension) ([]*Summary, error) {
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
	total.close()

	var all []*Summary
	for _, g := range groupings {
		g.Total, g.Unpriced = total, priced.missing()
		g.close()
		all = append(all, g.Summary)
	}
	return all, err
}

type keys [MostDimensions]key

// A grouping is a Summary on its way.
type grouping struct {
	*Summary
	rows   map[keys]*Row
	last   *Row // neighbours mostly share their row
	byTool bool

	// If sizes is set, only keys that come to the least size get a row.
	sizes map[keys]float64
	least float64
}

// shortlist finds the top runs in a pass of its own. There may be a hundred thousand
// runs, and a row for each would take more time and memory than the second pass does.
func (g *grouping) shortlist(f *filter) error {
	order := cmp.Or(g.Query.Sort, ByCost)
	if !g.Query.Has(Run) || g.Query.Top == 0 || g.byTool || order.value == nil || order.needsSpeed {
		return nil
	}
	g.sizes = map[keys]float64{}
	var one Row
	err := f.each(func(fact *fact) {
		one = Row{}
		one.add(fact)
		g.sizes[g.keysOf(fact)] += order.value(&one, false)
	})
	if sizes := slices.Sorted(maps.Values(g.sizes)); len(sizes) > g.Query.Top {
		g.least = sizes[len(sizes)-g.Query.Top] * (1 - 1e-9) // sums in another order may differ in the last digit
	}
	return err
}

func (g *grouping) keysOf(f *fact) (ks keys) {
	for i, d := range g.Query.By {
		ks[i] = d.key(f)
	}
	return ks
}

func (g *grouping) add(f *fact) {
	if g.sizes != nil && g.sizes[g.keysOf(f)] < g.least {
		return
	}
	if !g.byTool {
		row := g.rowFor(f)
		row.add(f)
		row.paceOf(f).add(f.Tally)
		return
	}
	for _, f.tool = range f.Tools {
		g.rowFor(f).Tools.Add(f.tool)
	}
}

func (g *grouping) rowFor(f *fact) *Row {
	ks := g.keysOf(f)
	if g.last != nil && g.last.keys == ks {
		return g.last
	}
	if g.last = g.rows[ks]; g.last == nil {
		g.last = &Row{keys: ks}
		if g.Query.Has(Model) {
			g.last.Model = history.Model{Provider: f.provider, Name: f.Model}
		}
		if g.Query.Has(Session) || g.Query.Has(Run) {
			g.last.Session = f.session
		}
		if g.Query.Has(Run) {
			g.last.Run, g.last.Began = f.run, f.began
		}
		g.rows[ks], g.Rows = g.last, append(g.Rows, g.last)
	}
	return g.last
}

func (g *grouping) close() {
	q := g.Query
	if q.Sort != nil && q.Sort.needsSpeed {
		closeAll(g.Rows)
	}
	slices.SortFunc(g.Rows, q.comparison(g.Rows))
	if all := max(len(g.Rows), len(g.sizes)); q.Top > 0 && all > q.Top {
		g.Rows, g.More = g.Rows[:q.Top], all-q.Top
	}
	closeAll(g.Rows)
	for _, r := range g.Rows {
		for i, d := range q.By {
			r.Keys = append(r.Keys, d.text(r.keys[i]))
		}
	}
}

// closeAll uses every processor, since finding speeds is half the work of a long table.
func closeAll(rows []*Row) {
	var all sync.WaitGroup
	for part := range slices.Chunk(rows, len(rows)/runtime.GOMAXPROCS(0)+1) {
		all.Go(func() {
			for _, r := range part {
				r.close()
			}
		})
	}
	all.Wait()
}

// prices says of each model that used tokens whether they cost anything.
type prices map[history.Model]bool

func (p prices) add(f *fact) {
	if m := (history.Model{Provider: f.provider, Name: f.Model}); f.Counted() && m.Name != "" && !p[m] {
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
	err := f.view.Tallies(f.scope, func(s *history.Session, t *history.Tally) {
		fact.Tally, fact.session, fact.provider = t, f.topOf(s), f.providerOf(t)
		fact.delegated = fact.session != s || t.Role == history.Delegated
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
