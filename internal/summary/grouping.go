package summary

import (
	"maps"
	"runtime"
	"slices"
	"sync"
)

type keys [MostDimensions]key

// A grouping gathers items into the rows of one Summary.
type grouping struct {
	*Summary
	byTool  bool
	rows    map[keys]*Row
	lastRow *Row // Neighbouring items mostly share their row.

	// If sizes is set, only keys whose size is at least leastSize get a row.
	sizes     map[keys]float64
	leastSize float64
}

func newGrouping(q Query) *grouping {
	return &grouping{Summary: &Summary{Query: q}, byTool: q.Has(Tool), rows: map[keys]*Row{}}
}

// findTopRuns finds the top runs in a pass of its own. There may be a hundred thousand
// runs, and a row for each would take more time and memory than the second pass does.
func (g *grouping) findTopRuns(f *filter) error {
	order := g.Query.order()
	if !g.Query.Has(Run) || g.Query.Top == 0 || g.byTool || !order.IsSum {
		return nil
	}
	g.sizes = map[keys]float64{}
	var one Row
	err := f.each(func(it *item) {
		one = Row{}
		one.addSums(it)
		size, _ := order.Value(&one)
		g.sizes[g.keysOf(it)] += size
	})
	if len(g.sizes) > g.Query.Top {
		// A sum that is added up in another order may differ in the last digit.
		const rounding = 1e-9
		sizes := slices.Sorted(maps.Values(g.sizes))
		g.leastSize = sizes[len(sizes)-g.Query.Top] * (1 - rounding)
	}
	return err
}

func (g *grouping) keysOf(it *item) (ks keys) {
	for i, d := range g.Query.By {
		ks[i] = d.keyOf(it)
	}
	return ks
}

func (g *grouping) add(it *item) {
	if g.sizes != nil && g.sizes[g.keysOf(it)] < g.leastSize {
		return
	}
	if !g.byTool {
		row := g.rowFor(it)
		row.add(it)
		row.speeds.add(it.model, it.Samples)
		return
	}
	for _, tool := range it.Tools {
		it.tool = tool
		g.rowFor(it).Tools.Add(tool)
	}
}

func (g *grouping) rowFor(it *item) *Row {
	ks := g.keysOf(it)
	if g.lastRow == nil || g.lastRow.keys != ks {
		g.lastRow = g.rows[ks]
	}
	if g.lastRow != nil {
		return g.lastRow
	}

	row := &Row{keys: ks}
	if g.Query.Has(Model) {
		row.Model = it.model
	}
	if g.Query.hasSessions() {
		row.Session = it.session
	}
	if g.Query.Has(Run) {
		row.Run = it.run
		row.Began = it.runBegan
	}
	g.rows[ks] = row
	g.Rows = append(g.Rows, row)
	g.lastRow = row
	return row
}

// finish sorts the rows, keeps the top ones, and gives those their speeds and names.
func (g *grouping) finish(ids *SessionIDs) {
	q := g.Query
	if !q.order().IsSum {
		finishAll(g.Rows)
	}
	g.sort()
	all := max(len(g.Rows), len(g.sizes))
	if q.Top > 0 && all > q.Top {
		g.Rows = g.Rows[:q.Top]
		g.More = all - q.Top
	}
	finishAll(g.Rows)
	for _, r := range g.Rows {
		for i, d := range q.By {
			r.Keys = append(r.Keys, d.textOf(r.keys[i]))
		}
		if r.Session != nil {
			r.ShortID = ids.Short(r.Session)
		}
	}
}

// finishAll uses every processor, since finding speeds is half the work of a long table.
func finishAll(rows []*Row) {
	var all sync.WaitGroup
	for part := range slices.Chunk(rows, len(rows)/runtime.GOMAXPROCS(0)+1) {
		all.Go(func() {
			for _, r := range part {
				r.finish()
			}
		})
	}
	all.Wait()
}
