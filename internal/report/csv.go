package report

import (
	"encoding/csv"
	"io"
	"strconv"
	"strings"

	"pi-metrics/internal/format"
	"pi-metrics/internal/summary"
)

type csvColumn struct {
	name string
	cell func(*rowJSON) string
}

// Users' scripts may go by a column's place. Add only to the end.
var csvColumns = []csvColumn{
	{"responses", func(r *rowJSON) string { return whole(r.Responses) }},
	{"input", func(r *rowJSON) string { return whole(r.Input) }},
	{"output", func(r *rowJSON) string { return whole(r.Output) }},
	{"cache_read", func(r *rowJSON) string { return whole(r.CacheRead) }},
	{"cache_write", func(r *rowJSON) string { return whole(r.CacheWrite) }},
	{"cost", func(r *rowJSON) string { return decimal(&r.Cost) }},
	{"tps_p50", func(r *rowJSON) string { return decimal(r.TPSP50) }},
	{"ttft_p50", func(r *rowJSON) string { return decimal(r.TTFTP50) }},
	{"ttft_p95", func(r *rowJSON) string { return decimal(r.TTFTP95) }},
	{"timed", func(r *rowJSON) string { return strconv.Itoa(r.Timed) }},
	{"cache_hit", func(r *rowJSON) string { return decimal(r.CacheHit) }},
	{"reasoning", func(r *rowJSON) string { return whole(r.Reasoning) }},
	{"tps", func(r *rowJSON) string { return decimal(r.TPS) }},
	{"tps_estimated", func(r *rowJSON) string { return strconv.FormatBool(r.TPSEstimated) }},
	{"failed", func(r *rowJSON) string { return whole(r.Failed) }},
	{"cache_misses", func(r *rowJSON) string { return whole(r.CacheMisses) }},
	{"cache_miss_cost", func(r *rowJSON) string { return decimal(&r.CacheMissCost) }},
	{"subagent_cost", func(r *rowJSON) string { return decimal(&r.SubagentCost) }},
	{"runs", func(r *rowJSON) string { return whole(r.Runs) }},
	{"elapsed", func(r *rowJSON) string { return decimal(&r.Elapsed) }},
}

// SummaryCSV writes a summary's rows. It has no total, which a spreadsheet
// would add to the sum of a column.
func SummaryCSV(w io.Writer, s *summary.Summary) error {
	byTool, by := s.Query.Has(summary.Tool), s.Query.By
	heading := []string{"key", "calls", "failed", "seconds", "seconds_estimated"}
	if !byTool {
		heading = heading[:1]
		for _, c := range csvColumns {
			heading = append(heading, c.name)
		}
	}
	for i := 0; len(by) > 1 && i < len(by); i++ {
		heading = append(heading, by[i].Name)
	}

	records := [][]string{heading}
	for _, r := range s.Rows {
		record := []string{spreadsheetText(r.Key())}
		if t := r.Tools; byTool {
			record = append(record, whole(t.Calls), whole(t.Failed), decimal(new(t.Took.Seconds())), strconv.FormatBool(t.Estimated))
		} else {
			figures := rowOf(r, nil)
			for _, c := range csvColumns {
				record = append(record, c.cell(&figures))
			}
		}
		for i := 0; len(by) > 1 && i < len(by); i++ {
			record = append(record, spreadsheetText(r.Keys[i]))
		}
		records = append(records, record)
	}
	return csv.NewWriter(w).WriteAll(records)
}

func whole(n int64) string { return strconv.FormatInt(n, 10) }

func decimal(v *float64) string {
	if v == nil {
		return ""
	}
	return strconv.FormatFloat(*v, 'f', -1, 64)
}

// spreadsheetText keeps a name from being taken for a formula.
func spreadsheetText(name string) string {
	name = format.Printable(name)
	if strings.IndexAny(strings.TrimSpace(name), "=+-@") == 0 {
		return "'" + name
	}
	return name
}
