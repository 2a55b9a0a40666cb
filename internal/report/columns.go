package report

import (
	"cmp"
	"slices"
	"strconv"
	"time"

	"pi-metrics/internal/format"
	"pi-metrics/internal/summary"
	"pi-metrics/internal/tally"
	"pi-metrics/internal/usage"
)

// columnsOf returns the table's columns for a query, from left to right.
func columnsOf(q summary.Query, total row) []column[row] {
	shown := slices.DeleteFunc(slices.Clone(figuresOf(q)), func(f figure) bool { return f.column == nil })
	slices.SortFunc(shown, func(a, b figure) int { return cmp.Compare(a.column.place, b.column.place) })
	var columns []column[row]
	for _, f := range shown {
		priority := f.column.priority(q)
		if q.Sort != nil && f.order != nil && q.Sort.Name == f.order.name {
			priority = required
		}
		if priority != hidden {
			columns = append(columns, column[row]{f.column.heading, func(r row) string { return f.column.cell(r, total) }, priority})
		}
	}
	return columns
}

// What the rows are grouped by says what was asked, and so which columns matter.

func groupsBy(dimensions ...*summary.Dimension) func(summary.Query) bool {
	return func(q summary.Query) bool { return slices.ContainsFunc(dimensions, q.Has) }
}

// comparesModels is false beside a grouping that brings columns of its own.
func comparesModels(q summary.Query) bool {
	return groupsBy(summary.Model, summary.Provider)(q) && !groupsBy(summary.Context, summary.Thinking)(q)
}

func comparesSpeed(q summary.Query) bool { return comparesModels(q) || q.Has(summary.Hour) }

func always(n priority) func(summary.Query) priority {
	return func(summary.Query) priority { return n }
}

func priorityIf(condition func(summary.Query) bool, then, otherwise priority) func(summary.Query) priority {
	return func(q summary.Query) priority {
		if condition(q) {
			return then
		}
		return otherwise
	}
}

func timePriority(q summary.Query) priority {
	switch {
	case q.Has(summary.Run):
		return required
	case q.Has(summary.Session):
		return high
	}
	return hidden
}

// Each cell is empty where there is nothing to say.

func count(n int64) string {
	if n == 0 {
		return ""
	}
	return strconv.FormatInt(n, 10)
}

func tokens(n int64) string {
	if n == 0 {
		return ""
	}
	return format.Tokens(n)
}

func cached(u usage.Usage) string {
	if u.CacheRead == 0 {
		return ""
	}
	return format.CacheHit(u)
}

func moneyIfAny(dollars, total float64) string {
	if dollars == 0 {
		return ""
	}
	return format.Money(dollars, total)
}

// Cost formats what a row cost. It says "no price" if Pi had none, and puts ≥ before
// a cost that lacks the price of some tokens.
func Cost(r *summary.Row, total float64) string {
	switch {
	case r.Unpriced():
		return "no price"
	case r.UnpricedTokens > 0:
		return atLeast(r.Cost, total)
	}
	return moneyIfAny(r.Cost, total)
}

func costPerResponseCell(r, _ row) string {
	each := r.CostPerResponse()
	if each == nil {
		return ""
	}
	// Most responses cost less than ten cents, so these always get four decimals.
	if r.UnpricedTokens > 0 {
		return atLeast(*each, 0)
	}
	return format.Money(*each, 0)
}

// atLeast formats a cost that lacks the price of some tokens.
func atLeast(dollars, total float64) string {
	// Money would write <$0.01, and ≥<$0.01 says nothing.
	if format.RoundsToZero(dollars, total) {
		dollars = 0
	}
	return "≥" + format.Money(dollars, total)
}

// speedCell has the interval where people compare speeds: in a row of one model, and
// for an estimate. A table of sessions or runs needs the room for other columns.
func speedCell(r row) string {
	isEstimate := r.Speed != nil && r.Speed.Estimated
	if r.Model != (tally.Model{}) || isEstimate && r.Session == nil {
		return RateWithInterval(r.Speed)
	}
	return Rate(r.Speed)
}

// ttftCell leaves the total empty, as it is for TPS: a median over all models describes none.
func ttftCell(r, total row) string {
	if r == total {
		return ""
	}
	return format.Seconds(r.TTFT.Quantile(0.5))
}

func reasoningCell(r, _ row) string {
	share := r.ReasoningShare()
	if share == nil {
		return ""
	}
	return format.Percent(*share, 1)
}

// ToolTime formats a time of a tool's, marked if it is an estimate.
func ToolTime(t tally.Tool, d time.Duration) string {
	if t.Estimated && d > 0 {
		return "≈" + format.Length(d)
	}
	return format.Length(d)
}
