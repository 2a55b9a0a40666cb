package report

import (
	"pi-metrics/internal/format"
	"pi-metrics/internal/sessions"
	"pi-metrics/internal/summary"
	"pi-metrics/internal/usage"
)

type row = *summary.Row

// A figure is one thing that a report says about a row. It is a field of JSON and,
// unless it is nested, a column of CSV. It may also be a column of the table, and an order for --sort.
type figure struct {
	name string
	// value returns an int64, a float64, a *float64 that is nil for unknown, a bool or, if the figure is nested, an object.
	value  func(row) any
	column *figureColumn
	order  *figureOrder
}

// A figureColumn says how a figure stands in the table.
type figureColumn struct {
	place    int // counted from the left
	heading  string
	cell     func(r, total row) string
	priority func(summary.Query) priority
}

// A figureOrder says how to sort by a figure. The greatest comes first.
type figureOrder struct {
	name, help string
	aliases    []string
	value      func(row) *float64 // if that is not the figure's own value
	isSum      bool               // as in summary.Order
}

// csvBeforeKeys is the number of usageFigures that come before the columns of the keys in CSV.
const csvBeforeKeys = 20

// usageFigures are those of every row but a tool's. Users' scripts go by their
// names and, in CSV, by their places. So add only to the end, and rename none.
var usageFigures = []figure{
	{
		name: "responses", value: func(r row) any { return r.Responses },
		column: &figureColumn{20, "resp", func(r, _ row) string { return count(r.Responses) }, always(high)},
		order:  &figureOrder{name: "responses", help: "most first", aliases: []string{"resp"}, isSum: true},
	},
	{name: "input", value: func(r row) any { return r.Input }},
	{
		name: "output", value: func(r row) any { return r.Output },
		column: &figureColumn{60, "out", func(r, _ row) string { return tokens(r.Output) }, always(high)},
		order:  &figureOrder{name: "output", help: "most output tokens first", aliases: []string{"out"}, isSum: true},
	},
	{name: "cache_read", value: func(r row) any { return r.CacheRead }},
	{name: "cache_write", value: func(r row) any { return r.CacheWrite }},
	{
		name: "cost", value: func(r row) any { return r.Cost },
		column: &figureColumn{120, "cost", func(r, total row) string { return Cost(r, total.Cost) }, always(required)},
		order:  &figureOrder{name: "cost", help: "most expensive first", aliases: []string{"price", "money"}, isSum: true},
	},
	{name: "tps_p50", value: func(r row) any { return r.Rates.Quantile(0.5) }},
	{
		name: "ttft_p50", value: func(r row) any { return r.TTFT.Quantile(0.5) },
		column: &figureColumn{90, "TTFT", ttftCell, priorityIf(comparesSpeed, high, lowest)},
		order:  &figureOrder{name: "ttft", help: "quickest to begin first", aliases: []string{"ttft_p50"}, value: quickness},
	},
	{name: "ttft_p95", value: func(r row) any { return r.TTFT.Quantile(0.95) }},
	{name: "timed", value: func(r row) any { return int64(len(r.Rates)) }},
	{
		name: "cache_hit", value: func(r row) any { return ratio(r.CacheRead, r.Prompt()) },
		column: &figureColumn{50, "cached", func(r, _ row) string { return cached(r.Usage) }, always(lowest)},
	},
	{name: "reasoning", value: func(r row) any { return r.Reasoning }},
	{
		name: "tps", value: speedFigure(func(s *summary.Speed) float64 { return s.PerSecond }),
		column: &figureColumn{80, "TPS", func(r, _ row) string { return speedCell(r) }, priorityIf(comparesSpeed, required, low)},
		order:  &figureOrder{name: "tps", help: "fastest first", aliases: []string{"speed"}},
	},
	{name: "tps_estimated", value: func(r row) any { return r.Speed != nil && r.Speed.Estimated }},
	{
		name: "failed", value: func(r row) any { return r.Failures() },
		column: &figureColumn{30, "failed", func(r, _ row) string { return format.Failures(r.Failures(), r.Responses) }, priorityIf(comparesModels, required, low)},
		order: &figureOrder{
			name: "failed", help: "largest share of failures first", aliases: []string{"failures", "errors"},
			value: func(r row) *float64 { return ratio(r.Failures(), r.Responses) },
		},
	},
	{name: "cache_misses", value: func(r row) any { return r.AllMisses().Count }},
	{
		name: "cache_miss_cost", value: func(r row) any { return r.AllMisses().Cost },
		column: &figureColumn{100, "misses", func(r, total row) string { return moneyIfAny(r.AllMisses().Cost, total.Cost) }, priorityIf(comparesSpeed, hidden, low)},
		order: &figureOrder{
			name: "misses", help: "most expensive cache misses first", aliases: []string{"missed", "cache_misses", "cache_miss_cost"}, isSum: true,
		},
	},
	{name: "subagent_cost", value: func(r row) any { return r.SubagentCost }},
	{name: "runs", value: func(r row) any { return r.Runs }},
	{name: "elapsed", value: func(r row) any { return r.Elapsed.Seconds() }},

	{
		name: "active", value: func(r row) any { return r.Active().Seconds() },
		column: &figureColumn{10, "time", func(r, _ row) string { return format.Length(r.Active()) }, timePriority},
		order:  &figureOrder{name: "time", help: "longest first", aliases: timeAliases, isSum: true},
	},
	{name: "tps_low", value: speedFigure(func(s *summary.Speed) float64 { return s.Low })},
	{name: "tps_high", value: speedFigure(func(s *summary.Speed) float64 { return s.High })},
	{
		name: "prompt", value: func(r row) any { return r.Prompt() },
		column: &figureColumn{40, "prompt", func(r, _ row) string { return tokens(r.Prompt()) }, priorityIf(groupsBy(summary.Thinking), lowest, high)},
		order:  &figureOrder{name: "prompt", help: "most prompt tokens first", aliases: []string{"input", "in", "tokens"}, isSum: true},
	},
	{
		name: "largest_prompt", value: func(r row) any { return r.LargestPrompt },
		column: &figureColumn{45, "context", func(r, _ row) string { return tokens(r.LargestPrompt) }, priorityIf(groupsBy(summary.Run), high, hidden)},
		order:  &figureOrder{name: "context", help: "largest single prompt first", aliases: []string{"largest_prompt"}},
	},
	{name: "reported", value: func(r row) any { return r.Reported }},
	{
		name: "tool_calls", value: func(r row) any { return r.Tools.Calls },
		column: &figureColumn{35, "calls", func(r, _ row) string { return count(r.Tools.Calls) }, always(hidden)},
		order:  &figureOrder{name: "calls", help: "most tool calls first", isSum: true},
	},
	{name: "unpriced", value: func(r row) any { return r.Unpriced() }},
	{name: "unpriced_tokens", value: func(r row) any { return r.UnpricedTokens }},
	{name: "billed_cost", value: func(r row) any { return r.BilledCost }},
	{name: "own_cost", value: func(r row) any { return r.OwnCost() }},
	{name: "summary_cost", value: func(r row) any { return r.SummaryCost }},
	{
		name: "cost_per_response", value: func(r row) any { return r.CostPerResponse() },
		column: &figureColumn{110, "cost/resp", costPerResponseCell, priorityIf(groupsBy(summary.Context, summary.Thinking), required, hidden)},
	},
	{
		name: "seconds_per_response", value: func(r row) any { return r.SecondsPerResponse() },
		column: &figureColumn{105, "time/resp", func(r, _ row) string { return format.Seconds(r.SecondsPerResponse()) }, priorityIf(groupsBy(summary.Thinking), required, hidden)},
	},
	{
		name: "reasoning_share", value: func(r row) any { return r.ReasoningShare() },
		column: &figureColumn{70, "reasoning", reasoningCell, priorityIf(groupsBy(summary.Thinking), required, hidden)},
	},
	{name: "failures", value: failuresObject},
	{name: "cost_parts", value: costPartsObject},
	{name: "cache_miss_causes", value: missCausesObject},
}

var timeAliases = []string{"seconds", "elapsed", "duration", "active"}

// toolCSVBeforeKeys is as csvBeforeKeys, for toolFigures.
const toolCSVBeforeKeys = 4

// toolFigures are those of a row by tool. The rule for usageFigures holds here too.
var toolFigures = []figure{
	{
		name: "calls", value: func(r row) any { return r.Tools.Calls },
		column: &figureColumn{10, "calls", func(r, _ row) string { return count(r.Tools.Calls) }, always(required)},
		order:  &figureOrder{name: "calls"},
	},
	{
		name: "failed", value: func(r row) any { return r.Tools.Failed },
		column: &figureColumn{20, "failed", func(r, _ row) string { return format.Failures(r.Tools.Failed, r.Tools.Calls) }, always(high)},
		order: &figureOrder{
			name: "failed", aliases: []string{"failures", "errors"},
			value: func(r row) *float64 { return ratio(r.Tools.Failed, r.Tools.Calls) },
		},
	},
	{
		name: "seconds", value: func(r row) any { return r.Tools.Took.Seconds() },
		column: &figureColumn{40, "time", func(r, _ row) string { return ToolTime(r.Tools, r.Tools.Took) }, always(required)},
		order:  &figureOrder{name: "time", aliases: timeAliases},
	},
	{name: "seconds_estimated", value: func(r row) any { return r.Tools.Estimated }},

	{name: "nested", value: func(r row) any { return r.Tools.Nested }},
	{
		name: "seconds_per_call", value: func(r row) any { return r.Tools.TimePerCall().Seconds() },
		column: &figureColumn{30, "each", func(r, _ row) string { return ToolTime(r.Tools, r.Tools.TimePerCall()) }, always(low)},
	},
}

func figuresOf(q summary.Query) []figure {
	if q.Has(summary.Tool) {
		return toolFigures
	}
	return usageFigures
}

// ratio returns nil where there is nothing to divide by.
func ratio(part, whole int64) *float64 {
	if whole == 0 {
		return nil
	}
	return new(float64(part) / float64(whole))
}

func speedFigure(of func(*summary.Speed) float64) func(row) any {
	return func(r row) any {
		if r.Speed == nil {
			return (*float64)(nil)
		}
		return new(of(r.Speed))
	}
}

// quickness is greatest for the shortest TTFT.
func quickness(r row) *float64 {
	ttft := r.TTFT.Quantile(0.5)
	if ttft == nil {
		return nil
	}
	return new(-*ttft)
}

func failuresObject(r row) any {
	kinds := object{}
	for i, n := range r.Failed {
		if n > 0 {
			kinds = append(kinds, field{string(usage.Failures[i]), n})
		}
	}
	return kinds
}

func costPartsObject(r row) any {
	return object{{"input", r.Parts.Input}, {"output", r.Parts.Output}, {"cache_read", r.Parts.CacheRead}, {"cache_write", r.Parts.CacheWrite}}
}

func missCausesObject(r row) any {
	causes := object{}
	for i, m := range r.Misses {
		if m.Count > 0 {
			causes = append(causes, field{string(sessions.MissCauses[i]), object{{"count", m.Count}, {"cost", m.Cost}}})
		}
	}
	return causes
}
