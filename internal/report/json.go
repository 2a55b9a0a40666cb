package report

import (
	"cmp"
	"io"
	"slices"

	"pi-metrics/internal/run"
	"pi-metrics/internal/speed"
	"pi-metrics/internal/summary"
	"pi-metrics/internal/tally"
	"pi-metrics/internal/usage"
)

// Users' scripts read these fields. Add to them, and never rename or remove one.

// keyFields returns a row's key, and a field for each of its dimensions.
func keyFields(r row, by []*summary.Dimension) object {
	fields := object{{"key", r.Key()}}
	for i, d := range by {
		isInSessionFields := d == summary.Session || d == summary.Run || d == summary.Project && r.Session != nil
		if !isInSessionFields {
			fields = append(fields, field{d.Name, r.Keys[i]})
		}
	}
	return append(fields, slices.DeleteFunc(sessionFields(r, by), func(f field) bool { return f.value == "" })...)
}

// sessionFields says which session or run a row is of, if it is of one.
func sessionFields(r row, by []*summary.Dimension) object {
	if r.Session == nil {
		return nil
	}
	fields := object{{"project", r.Session.Project}, {"session", r.Session.ID}, {"name", r.Session.Name}}
	if slices.Contains(by, summary.Run) {
		return append(fields, field{"run", int64(r.Run)}, field{"began", timeText(r.Began)})
	}
	return append(fields, field{"began", timeText(r.Session.Began)})
}

func rowObject(r row, by []*summary.Dimension, figures []figure) object {
	fields := slices.Grow(keyFields(r, by), len(figures))
	for _, f := range figures {
		fields = append(fields, field{f.name, f.value(r)})
	}
	return fields
}

// SummaryJSON writes a summary's rows and total.
func SummaryJSON(w io.Writer, s *summary.Summary) error {
	figures := figuresOf(s.Query)
	rows := listOf(s.Rows, func(r row) object { return rowObject(r, s.Query.By, figures) })
	total := rowObject(s.Total, nil, figures)
	if s.Query.Has(summary.Tool) {
		total = append(total, field{"waiting", s.Total.Dialogs.Seconds()})
	}
	return writeJSON(w, object{{"rows", rows}, {"total", total}})
}

// SessionJSON writes a session's total and runs, or null if it is nil.
func SessionJSON(w io.Writer, s *summary.SessionSummary) error {
	if s == nil {
		return writeJSON(w, nil)
	}
	fields := object{{"id", s.Session.ID}, {"name", s.Session.Name}, {"project", s.Session.Project}}
	if !s.Session.Began.IsZero() {
		fields = append(fields, field{"began", timeText(s.Session.Began)})
	}
	runs := slices.DeleteFunc(slices.Clone(s.Rows), func(r row) bool { return r.Run == 0 })
	return writeJSON(w, append(fields,
		field{"total", rowObject(s.Total, nil, usageFigures)},
		field{"runs", listOf(runs, func(r row) object { return rowObject(r, s.Query.By, usageFigures) })},
	))
}

// RunJSON writes a run, or null if it is nil.
func RunJSON(w io.Writer, r *summary.RunDetail) error {
	if r == nil {
		return writeJSON(w, nil)
	}
	asOneTurn := run.Turn{
		Stop: r.Stop, Tools: r.ToolCalls(),
		Duration: r.Elapsed, Streamed: r.Streamed, TTFT: r.TTFT, Rate: r.Rate(), Plain: r.PlainRate(),
	}
	asOneTurn.Usage, _ = r.Usage()
	var times object
	for _, look := range looks {
		times = append(times, field{string(look.activity), r.Spent(look.activity).Seconds()})
	}
	return writeJSON(w, slices.Concat(
		object{{"finished", timeText(r.Finished)}, {"session", r.Session}, {"project", r.Dir}, {"watched", r.Watched}},
		turnFields(asOneTurn),
		object{
			{"active", r.Active().Seconds()},
			{"total_cost", r.TotalCost()},
			{"time", times},
			{"turns", listOf(r.Turns, turnObject)},
			{"by_tool", listOf(toolsOf(r.Record), toolObject)},
			{"retries", listOf(retriesOf(r.Record), retryObject)},
		},
	))
}

// turnFields returns the fields that a turn and a whole run both have.
func turnFields(t run.Turn) object {
	return object{
		{"status", string(t.Stop)},
		{"elapsed", t.Duration.Seconds()},
		{"ttft", onlyIf(t.Streamed, t.TTFT.Seconds())},
		{"tps", onlyIf(t.Rate.Basis != speed.Absent, t.Rate.PerSecond())},
		{"tps_estimated", t.Rate.Basis == speed.Floor || t.Rate.Basis == speed.Estimated},
		{"tps_raw", onlyIf(t.Plain.Basis != speed.Absent, t.Plain.PerSecond())},
		{"tools", int64(t.Tools)},
		{"counted", t.HasTokens()},
		{"input", t.Input},
		{"output", t.Output},
		{"cache_read", t.CacheRead},
		{"cache_write", t.CacheWrite},
		{"reasoning", t.Reasoning},
		{"cost", t.Cost},
	}
}

func onlyIf(isKnown bool, value float64) *float64 {
	if !isKnown {
		return nil
	}
	return &value
}

func turnObject(t run.Turn) object {
	fields := append(object{{"model", usage.ModelKey(t.Provider, t.Model)}}, turnFields(t)...)
	if t.Failure != "" {
		fields = append(fields, field{"failure", string(t.Failure)})
	}
	return fields
}

func toolRow(t tally.Tool) row {
	return &summary.Row{Keys: []string{cmp.Or(t.Name, summary.Unknown)}, Tools: t}
}

func toolObject(t tally.Tool) object {
	return rowObject(toolRow(t), []*summary.Dimension{summary.Tool}, toolFigures)
}

func retryObject(r retry) object {
	return object{{"turn", int64(r.turn)}, {"cause", string(r.cause)}, {"wait", r.wait.Seconds()}}
}
