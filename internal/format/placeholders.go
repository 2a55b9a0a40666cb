package format

import (
	"cmp"
	"fmt"
	"slices"
	"strconv"
	"time"

	"pi-metrics/internal/run"
	"pi-metrics/internal/usage"
)

// The templates of a user who has set none.
const (
	DefaultLine    = "Worked for {elapsed} · TPS {tps} tok/s · TTFT {ttft} · in {input} · out {output}"
	DefaultWorking = "Working ({elapsed})"
)

// Today is the one placeholder whose value must be read from the disk.
const Today = "{today}"

// A Placeholder is a name in a template and the value that it stands for.
type Placeholder struct {
	Name, Help string
	value      func(*run.Record) string
}

// Placeholders lists every placeholder.
var Placeholders = []Placeholder{
	{"{elapsed}", "time from the prompt to the end of the run", elapsed},
	{"{tps}", "tokens per second of generation; ≈ marks an estimate", func(r *run.Record) string { return Rate(r.Rate()) }},
	{"{tps_raw}", "tokens per second by the plain rule", func(r *run.Record) string { return Rate(r.PlainRate()) }},
	{"{ttft}", "time to the first token", ttft},
	{"{input}", "prompt tokens that were not cached", tokens(func(u usage.Usage) int64 { return u.Input })},
	{"{output}", "generated tokens", output},
	{"{prompt}", "all prompt tokens", tokens(usage.Usage.Prompt)},
	{"{cache_read}", "prompt tokens read from the cache", tokens(func(u usage.Usage) int64 { return u.CacheRead })},
	{"{cache_write}", "prompt tokens written to the cache", tokens(func(u usage.Usage) int64 { return u.CacheWrite })},
	{"{cache_hit}", "cache reads as a share of the prompt", cacheHit},
	{"{reasoning}", "generated tokens that were reasoning", reasoning},
	{"{model}", "the model that answered last", func(r *run.Record) string { return cmp.Or(Printable(r.Model()), Unknown) }},
	{"{turns}", "model responses", func(r *run.Record) string { return strconv.Itoa(len(r.Turns)) }},
	{"{tools}", "tool calls", func(r *run.Record) string { return strconv.Itoa(r.ToolCalls()) }},
	{"{model_time}", "time spent on requests", func(r *run.Record) string { return duration(r, r.ModelTime()) }},
	{"{tool_time}", "time spent in tools", func(r *run.Record) string { return duration(r, r.Spent(run.Tools)) }},
	{"{wait_time}", "time spent waiting for your answer to a dialog", func(r *run.Record) string { return duration(r, r.Spent(run.Dialog)) }},
	{"{total_cost}", "the run's cost, with compaction and subagents", totalCost},
	{Today, "today's cost in all sessions, this run included", today},
	{"{finished}", "local time of day when the run ended", finished},
	{"{phase}", "what a run in progress is doing", phase},
}

// lookup returns nil if there is no placeholder of that name.
func lookup(name string) func(*run.Record) string {
	for _, p := range Placeholders {
		if p.Name == name {
			return p.value
		}
	}
	return nil
}

// duration gives whole seconds while the run goes on, so that the indicator changes only once a second.
func duration(r *run.Record, d time.Duration) string {
	if r.Live != nil {
		return Timer(d)
	}
	return Duration(d)
}

func elapsed(r *run.Record) string { return duration(r, r.Elapsed) }

func ttft(r *run.Record) string {
	if !r.Streamed {
		return Unknown
	}
	return Duration(r.TTFT)
}

func tokens(pick func(usage.Usage) int64) func(*run.Record) string {
	return func(r *run.Record) string {
		u, known := r.Usage()
		if !known {
			return Unknown
		}
		return Tokens(pick(u))
	}
}

func output(r *run.Record) string {
	n, known := r.Output()
	if !known {
		return Unknown
	}
	return Tokens(n)
}

func cacheHit(r *run.Record) string {
	u, _ := r.Usage()
	return CacheHit(u)
}

func reasoning(r *run.Record) string {
	u, _ := r.Usage()
	_, known := r.Output()
	thought := slices.ContainsFunc(r.Turns, func(t run.Turn) bool { return t.Thought })
	// A provider that does not count reasoning reports 0, even if the model thought.
	isUncounted := thought && u.Reasoning == 0
	if !known || isUncounted {
		return Unknown
	}
	return Tokens(u.Reasoning)
}

func totalCost(r *run.Record) string {
	awaitsFirstUsage := r.Live != nil && len(r.Turns)+len(r.Extras) == 0
	if awaitsFirstUsage {
		return Unknown
	}
	return Cost(r.TotalCost())
}

func today(r *run.Record) string {
	if r.Today == nil {
		return Unknown
	}
	text := fmt.Sprintf("$%.2f", r.Today.Dollars)
	if r.Today.LacksPrices {
		return "≥" + text
	}
	return text
}

func finished(r *run.Record) string {
	if r.Live != nil {
		return Unknown
	}
	return r.Finished.Local().Format(time.TimeOnly)
}

func phase(r *run.Record) string {
	if r.Live == nil {
		return Unknown
	}
	switch r.Live.Doing {
	case run.Thinking, run.Writing:
		return string(r.Live.Doing)
	case run.Tools:
		return "running tools"
	default:
		return "waiting"
	}
}
