package summary

import (
	"cmp"
	"maps"
	"runtime"
	"slices"
	"sync"

	"pi-metrics/internal/tally"
)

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
		row.speeds.add(f.model(), f.Samples)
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
			g.last.Model = tally.Model{Provider: f.provider, Name: f.Model}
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
