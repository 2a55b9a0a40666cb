package summary

import (
	"cmp"
	"fmt"
	"math"
	"slices"
)

// An Order is a way to sort rows. Those that a user can ask for come from the figures in package report.
type Order struct {
	Name string
	// Value returns what a row is sorted by, the greatest first, and whether the row has it. It is nil in ByKey.
	Value func(*Row) (value float64, known bool)
	// IsSum says that a row's value is the sum of its tallies' values.
	IsSum bool
}

// The default orders, and the order of the keys.
var (
	ByCost     = &Order{Name: "cost", IsSum: true, Value: func(r *Row) (float64, bool) { return r.Cost, true }}
	byToolTime = &Order{Name: "time", IsSum: true, Value: func(r *Row) (float64, bool) { return r.Tools.Took.Seconds(), true }}
	ByKey      = &Order{Name: "key"}
)

// order returns the order that was asked for, or else the default.
func (q Query) order() *Order {
	if q.Has(Tool) {
		return cmp.Or(q.Sort, byToolTime)
	}
	return cmp.Or(q.Sort, ByCost)
}

// values returns what each row is sorted by, and whether any row has it.
func (g *grouping) values(order *Order) (values map[*Row]float64, anyKnown bool) {
	if order == ByKey || len(g.Rows) == 0 {
		return nil, true
	}
	values = make(map[*Row]float64, len(g.Rows))
	for _, r := range g.Rows {
		value, known := order.Value(r)
		if !known {
			value = math.Inf(-1)
		}
		values[r] = value
		anyKnown = anyKnown || known
	}
	return values, anyKnown
}

func (g *grouping) sort() {
	values, anyKnown := g.values(g.Query.order())
	if !anyKnown {
		note := fmt.Sprintf("No row has a figure for --sort %s, so the rows are in their usual order.", g.Query.Sort.Name)
		g.Notes = append(slices.Clone(g.Notes), note)
		g.Query.Sort = nil
		values, _ = g.values(g.Query.order())
	}

	q := g.Query
	byGroup := g.groupOrder(values)
	slices.SortFunc(g.Rows, func(a, b *Row) int {
		if c := byGroup(a, b); c != 0 {
			return c
		}
		if q.Sort != ByKey {
			if c := cmp.Or(cmp.Compare(values[b], values[a]), cmp.Compare(b.Cost, a.Cost), cmp.Compare(b.Output, a.Output)); c != 0 {
				return c
			}
		}
		return cmp.Or(q.compareKeys(a, b, 0), q.compareKeys(a, b, 1))
	})
}

// groupOrder returns the part of the default order that comes before a row's own
// size. Rows stay together by their first key, the largest group first, and keys
// that have an order of their own follow it. With --sort or --top there is no such part.
func (g *grouping) groupOrder(values map[*Row]float64) func(a, b *Row) int {
	q := g.Query
	if q.Sort != nil || q.Top > 0 {
		return func(_, _ *Row) int { return 0 }
	}
	groupSizes := map[key]float64{}
	if len(q.By) > 1 {
		for _, r := range g.Rows {
			groupSizes[r.keys[0]] += values[r]
		}
	}
	return func(a, b *Row) int {
		for i, d := range q.By {
			order := 0
			if d.IsOrdered {
				order = q.compareKeys(a, b, i)
			} else if i < len(q.By)-1 {
				order = cmp.Or(cmp.Compare(groupSizes[b.keys[0]], groupSizes[a.keys[0]]), q.compareKeys(a, b, i))
			}
			if order != 0 {
				return order
			}
		}
		return 0
	}
}

// compareKeys orders two rows by their ith key: names by the alphabet, and all else from the earliest or least.
func (q Query) compareKeys(a, b *Row, i int) int {
	if i >= len(q.By) {
		return 0
	}
	keyA, keyB := a.keys[i], b.keys[i]
	byName := cmp.Or(cmp.Compare(keyA.name, keyB.name), cmp.Compare(keyA.detail, keyB.detail))
	byNumber := cmp.Compare(keyA.number, keyB.number)
	if q.By[i] == Session || q.By[i] == Run {
		return cmp.Or(a.Session.Began.Compare(b.Session.Began), byName, byNumber)
	}
	return cmp.Or(byNumber, byName)
}
