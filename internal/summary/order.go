package summary

import (
	"cmp"
	"math"
)

// An Order is a way to sort rows.
type Order struct {
	Name, Help string

	aliases    []string
	value      func(r *Row, byTool bool) float64 // the greatest comes first; nil for the keys' order
	needsSpeed bool
}

// The orders that other packages name.
var (
	ByCost = &Order{Name: "cost", Help: "dearest first", aliases: []string{"price", "money"}, value: func(r *Row, _ bool) float64 { return r.Cost }}
	ByTime = &Order{Name: "time", Help: "longest first", aliases: []string{"seconds", "elapsed", "duration"}, value: func(r *Row, byTool bool) float64 {
		if byTool {
			return r.Tools.Took.Seconds()
		}
		return r.Elapsed.Seconds()
	}}
	ByKey = &Order{Name: "key", Help: "by name, or oldest first", aliases: []string{"name", "date"}}
)

// Orders feeds --sort, the help and the completions.
var Orders = []*Order{
	ByCost,
	{Name: "tps", Help: "fastest first", aliases: []string{"speed"}, needsSpeed: true, value: func(r *Row, _ bool) float64 {
		return cmp.Or(r.Speed, &Speed{}).PerSecond
	}},
	{Name: "ttft", Help: "quickest to begin first", aliases: []string{"ttft_p50"}, needsSpeed: true, value: func(r *Row, _ bool) float64 {
		return -*cmp.Or(r.TTFT.Quantile(0.5), new(math.Inf(1)))
	}},
	ByTime,
	{Name: "responses", Help: "most first", aliases: []string{"resp"}, value: func(r *Row, _ bool) float64 { return float64(r.Responses) }},
	{Name: "prompt", Help: "most prompt tokens first", aliases: []string{"input", "in", "tokens"}, value: func(r *Row, _ bool) float64 { return float64(r.Prompt()) }},
	{Name: "output", Help: "most output tokens first", aliases: []string{"out"}, value: func(r *Row, _ bool) float64 { return float64(r.Output) }},
	{Name: "failed", Help: "most failures first", aliases: []string{"failures", "errors"}, value: func(r *Row, byTool bool) float64 {
		if byTool {
			return float64(r.Tools.Failed)
		}
		return float64(r.Failures())
	}},
	{Name: "misses", Help: "dearest cache misses first", aliases: []string{"missed", "cache_misses", "cache_miss_cost"}, value: func(r *Row, _ bool) float64 { return r.AllMisses().Cost }},
	{Name: "calls", Help: "most tool calls first", value: func(r *Row, _ bool) float64 { return float64(r.Tools.Calls) }},
	ByKey,
}

// OrderNamed takes a name in any letter case. It returns nil for none.
func OrderNamed(name string) *Order {
	for _, o := range Orders {
		if answersTo(name, o.Name, o.aliases) {
			return o
		}
	}
	return nil
}

// comparison orders rows by q's Sort. With none, rows stay together by their first
// key; periods go by time, unless only the top is wanted, and all else by size.
func (q Query) comparison(rows []*Row) func(a, b *Row) int {
	byTool, size := q.Has(Tool), ByCost
	if byTool {
		size = ByTime
	}
	order := cmp.Or(q.Sort, size)
	bySize := func(a, b *Row) int {
		if order.value == nil {
			return 0
		}
		if c := cmp.Compare(order.value(b, byTool), order.value(a, byTool)); c != 0 {
			return c
		}
		return cmp.Or(cmp.Compare(b.Cost, a.Cost), cmp.Compare(b.Output, a.Output))
	}
	byKey := func(a, b *Row, i int) int {
		ka, kb := a.keys[i], b.keys[i]
		var began int
		if i < len(q.By) && (q.By[i] == Session || q.By[i] == Run) {
			began = a.Session.Began.Compare(b.Session.Began)
		}
		return cmp.Or(began, cmp.Compare(ka.name, kb.name), cmp.Compare(ka.detail, kb.detail), cmp.Compare(ka.number, kb.number))
	}

	nested := q.Sort == nil && q.Top == 0
	sizes := map[key]float64{}
	for i := 0; nested && len(q.By) > 1 && i < len(rows); i++ {
		sizes[rows[i].keys[0]] += size.value(rows[i], byTool)
	}
	return func(a, b *Row) int {
		for i := 0; nested && i < len(q.By); i++ {
			var c int
			switch {
			case q.By[i].InTime:
				c = byKey(a, b, i)
			case i < len(q.By)-1:
				c = cmp.Or(cmp.Compare(sizes[b.keys[0]], sizes[a.keys[0]]), byKey(a, b, i))
			}
			if c != 0 {
				return c
			}
		}
		if c := bySize(a, b); c != 0 {
			return c
		}
		return cmp.Or(byKey(a, b, 0), byKey(a, b, 1))
	}
}
