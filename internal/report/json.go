package report

import (
	"bufio"
	"cmp"
	"encoding/json"
	"fmt"
	"io"
	"strings"
	"time"

	"pi-metrics/internal/format"
	"pi-metrics/internal/run"
	"pi-metrics/internal/sessions"
	"pi-metrics/internal/speed"
	"pi-metrics/internal/summary"
	"pi-metrics/internal/usage"
)

// Users' scripts read these fields. Add to them; never rename or remove one.
type (
	// keysJSON has a field for each dimension.
	keysJSON struct {
		Key      string    `json:"key"`
		Model    string    `json:"model,omitempty"`
		Provider string    `json:"provider,omitempty"`
		Day      string    `json:"day,omitempty"`
		Week     string    `json:"week,omitempty"`
		Month    string    `json:"month,omitempty"`
		Hour     string    `json:"hour,omitempty"`
		Project  string    `json:"project,omitempty"`
		Session  string    `json:"session,omitempty"`
		Name     string    `json:"name,omitempty"`
		Run      *int      `json:"run,omitempty"`
		Began    time.Time `json:"began,omitzero"`
		Tool     string    `json:"tool,omitempty"`
	}
	rowJSON struct {
		keysJSON
		Responses int64 `json:"responses"`
		usage.Usage
		CacheHit      *float64                          `json:"cache_hit"`
		TPSP50        *float64                          `json:"tps_p50"`
		TTFTP50       *float64                          `json:"ttft_p50"`
		TTFTP95       *float64                          `json:"ttft_p95"`
		Timed         int                               `json:"timed"`
		TPS           *float64                          `json:"tps"`
		TPSEstimated  bool                              `json:"tps_estimated"`
		Failed        int64                             `json:"failed"`
		Failures      map[usage.Failure]int64           `json:"failures"`
		Unpriced      bool                              `json:"unpriced"`
		CostParts     usage.CostParts                   `json:"cost_parts"`
		OwnCost       float64                           `json:"own_cost"`
		SubagentCost  float64                           `json:"subagent_cost"`
		SummaryCost   float64                           `json:"summary_cost"`
		CacheMisses   int64                             `json:"cache_misses"`
		CacheMissCost float64                           `json:"cache_miss_cost"`
		MissCauses    map[sessions.MissCause]missesJSON `json:"cache_miss_causes"`
		Runs          int64                             `json:"runs"`
		Elapsed       float64                           `json:"elapsed"`
	}
	missesJSON struct {
		Count int64   `json:"count"`
		Cost  float64 `json:"cost"`
	}
	toolJSON struct {
		keysJSON
		Calls     int64   `json:"calls"`
		Failed    int64   `json:"failed"`
		Seconds   float64 `json:"seconds"`
		Estimated bool    `json:"seconds_estimated"`
	}
	timingJSON struct {
		Status       run.Stop `json:"status"`
		Elapsed      float64  `json:"elapsed"`
		TTFT         *float64 `json:"ttft"`
		TPS          *float64 `json:"tps"`
		TPSEstimated bool     `json:"tps_estimated"`
		TPSRaw       *float64 `json:"tps_raw"`
		Tools        int      `json:"tools"`
		Counted      bool     `json:"counted"`
	}
	turnJSON struct {
		Model string `json:"model"`
		timingJSON
		usage.Usage
		Failure usage.Failure `json:"failure,omitempty"`
	}
	runJSON struct {
		Finished time.Time `json:"finished"`
		Session  string    `json:"session"`
		Project  string    `json:"project"`
		Watched  bool      `json:"watched"`
		timingJSON
		usage.Usage
		TotalCost float64                  `json:"total_cost"`
		Time      map[run.Activity]float64 `json:"time"`
		Turns     []turnJSON               `json:"turns"`
		ByTool    []toolJSON               `json:"by_tool"`
		Retries   []retry                  `json:"retries"`
	}
	sessionJSON struct {
		ID      string    `json:"id"`
		Name    string    `json:"name"`
		Project string    `json:"project"`
		Began   time.Time `json:"began,omitzero"`
		Total   rowJSON   `json:"total"`
		Runs    []rowJSON `json:"runs"`
	}
)

func keysOf(r row, by []*summary.Dimension) keysJSON {
	k := keysJSON{Key: r.Key()}
	if r.Session != nil {
		k.Session, k.Name, k.Project, k.Began = r.Session.ID, r.Session.Name, r.Session.Project, r.Session.Began
	}
	fields := map[*summary.Dimension]*string{
		summary.Model: &k.Model, summary.Provider: &k.Provider, summary.Project: &k.Project, summary.Tool: &k.Tool,
		summary.Day: &k.Day, summary.Week: &k.Week, summary.Month: &k.Month, summary.Hour: &k.Hour,
	}
	for i, d := range by {
		if field := fields[d]; field != nil {
			*field = r.Keys[i]
		} else if d == summary.Run {
			k.Run, k.Began = &r.Run, r.Began
		}
	}
	return k
}

func rowOf(r row, by []*summary.Dimension) rowJSON {
	misses := r.AllMisses()
	out := rowJSON{
		keysJSON: keysOf(r, by), Responses: r.Responses, Usage: r.Usage,
		CacheHit: known(float64(r.CacheRead)/float64(r.Prompt()), r.Prompt() > 0),
		TPSP50:   r.Rates.Quantile(0.5), TTFTP50: r.TTFT.Quantile(0.5), TTFTP95: r.TTFT.Quantile(0.95), Timed: len(r.Rates),
		Failed: r.Failures(), Failures: map[usage.Failure]int64{}, Unpriced: r.Unpriced(),
		CostParts: r.Parts, OwnCost: r.OwnCost(), SubagentCost: r.SubagentCost, SummaryCost: r.SummaryCost,
		CacheMisses: misses.Count, CacheMissCost: misses.Cost, MissCauses: map[sessions.MissCause]missesJSON{},
		Runs: r.Runs, Elapsed: r.Elapsed.Seconds(),
	}
	if r.Speed != nil {
		out.TPS, out.TPSEstimated = &r.Speed.PerSecond, r.Speed.Estimated
	}
	for i, n := range r.Failed {
		if n > 0 {
			out.Failures[usage.Failures[i]] = n
		}
	}
	for i, m := range r.Misses {
		if m.Count > 0 {
			out.MissCauses[sessions.MissCauses[i]] = missesJSON(m)
		}
	}
	return out
}

func toolOf(keys keysJSON, t tool) toolJSON {
	return toolJSON{keys, t.Calls, t.Failed, t.Took.Seconds(), t.Estimated}
}

func timingOf(t run.Turn) timingJSON {
	return timingJSON{
		Status:       t.Stop,
		Elapsed:      t.Duration.Seconds(),
		TTFT:         known(t.TTFT.Seconds(), t.Streamed),
		TPS:          known(t.Rate.PerSecond(), t.Rate.Basis != speed.Absent),
		TPSEstimated: t.Rate.Basis == speed.Floor || t.Rate.Basis == speed.Estimated,
		TPSRaw:       known(t.Plain.PerSecond(), t.Plain.Basis != speed.Absent),
		Tools:        t.Tools,
		Counted:      t.Counted(),
	}
}

func known(v float64, ok bool) *float64 {
	if !ok {
		return nil
	}
	return &v
}

// SummaryJSON writes a summary's rows and total.
func SummaryJSON(w io.Writer, s *summary.Summary) error {
	convert := func(r row, by []*summary.Dimension) any {
		if s.Query.Has(summary.Tool) {
			return toolOf(keysOf(r, by), r.Tools)
		}
		return rowOf(r, by)
	}
	// A row at a time, since there may be a hundred thousand.
	out := bufio.NewWriter(w)
	write := func(before, indent string, v any) error {
		text, err := marshal(v, indent)
		_, _ = out.WriteString(before + text) // Flush tells of any error
		return err
	}
	_, _ = out.WriteString("{\n  \"rows\": [")
	before, end := "\n    ", "]"
	for _, r := range s.Rows {
		if err := write(before, "    ", convert(r, s.Query.By)); err != nil {
			return err
		}
		before, end = ",\n    ", "\n  ]"
	}
	err := write(end+",\n  \"total\": ", "  ", convert(s.Total, nil))
	_, _ = out.WriteString("\n}\n")
	return cmp.Or(err, out.Flush())
}

// SessionJSON writes a session's total and runs, or null if it is nil.
func SessionJSON(w io.Writer, s *sessions.Info, runs *summary.Summary) error {
	if s == nil {
		return writeJSON(w, nil)
	}
	out := sessionJSON{s.ID, s.Name, s.Project, s.Began, rowOf(runs.Total, nil), []rowJSON{}}
	for _, r := range runs.Rows {
		if r.Run > 0 {
			out.Runs = append(out.Runs, rowOf(r, runs.Query.By))
		}
	}
	return writeJSON(w, out)
}

// RunJSON writes a run, or null if it is nil.
func RunJSON(w io.Writer, a *summary.Account) error {
	if a == nil {
		return writeJSON(w, nil)
	}
	whole := run.Turn{
		Reply:    run.Reply{Stop: a.Stop, Tools: a.ToolCalls()},
		Duration: a.Elapsed, Streamed: a.Streamed, TTFT: a.TTFT, Rate: a.Rate(), Plain: a.PlainRate(),
	}
	whole.Usage, _ = a.Usage()
	out := runJSON{
		Finished: a.Finished.Local(), Session: a.Session, Project: a.Dir, Watched: a.Watched,
		timingJSON: timingOf(whole), Usage: whole.Usage, TotalCost: a.TotalCost(),
		Time: map[run.Activity]float64{}, Turns: []turnJSON{}, ByTool: []toolJSON{}, Retries: retriesOf(a.Record),
	}
	for _, l := range looks {
		out.Time[l.activity] = a.Spent(l.activity).Seconds()
	}
	for _, t := range a.Turns {
		out.Turns = append(out.Turns, turnJSON{usage.ModelKey(t.Provider, t.Model), timingOf(t), t.Usage, t.Failure})
	}
	for _, t := range toolsOf(a.Record) {
		out.ByTool = append(out.ByTool, toolOf(keysJSON{Key: t.Name, Tool: t.Name}, t))
	}
	return writeJSON(w, out)
}

func writeJSON(w io.Writer, v any) error {
	text, err := marshal(v, "")
	if err == nil {
		_, err = fmt.Fprintln(w, text)
	}
	return err
}

// marshal also escapes the controls from DEL up, which encoding/json leaves for a terminal to obey.
func marshal(v any, indent string) (string, error) {
	data, err := json.MarshalIndent(v, indent, "  ")
	var text strings.Builder
	text.Grow(len(data))
	for _, r := range string(data) {
		if r > '~' && format.Obeyed(r) {
			fmt.Fprintf(&text, `\u%04x`, r)
		} else {
			text.WriteRune(r)
		}
	}
	return text.String(), err
}
