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
		need := f.column.need(q)
		if q.Sort != nil && f.order != nil && q.Sort.Name == f.order.name {
			need = vital
		}
		if need != hidden {
			columns = append(columns, column[row]{f.column.heading, func(r row) string { return f.column.cell(r, total) }, need})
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

func always(n need) func(summary.Query) need { return func(summary.Query) need { return n } }

func needIf(condition func(summary.Query) bool, then, otherwise need) func(summary.Query) need {
	return func(q summary.Query) need {
		if condition(q) {
			return then
		}
		return otherwise
	}
}

func timeNeed(q summary.Query) need {
	switch {
	case q.Has(summary.Run):
		return vital
	case q.Has(summary.Session):
		return useful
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
		return "≥" + format.Money(r.Cost, total)
	}
	return moneyIfAny(r.Cost, total)
}

func costPerResponseCell(r, _ row) string {
	each := r.CostPerResponse()
	if each == nil {
		return ""
	}
	// Most responses cost less than ten cents, so these always get four decimals.
	text := format.Money(*each, 0)
	if r.UnpricedTokens > 0 {
		return "≥" + text
	}
	return text
}

// speedCell has the interval only in a row of one model, where people compare it.
func speedCell(r row) string {
	if r.Model != (tally.Model{}) {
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

func timePerCall(t tally.Tool) time.Duration { return t.Took / time.Duration(max(1, t.Calls)) }
