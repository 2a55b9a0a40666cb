package report_test

import (
	"encoding/csv"
	"encoding/json"
	"flag"
	"os"
	"path/filepath"
	"slices"
	"strings"
	"testing"
	"time"

	"github.com/google/go-cmp/cmp"

	"pi-metrics/internal/report"
	"pi-metrics/internal/run"
	"pi-metrics/internal/sessions"
	"pi-metrics/internal/speed"
	"pi-metrics/internal/summary"
	"pi-metrics/internal/tally"
	"pi-metrics/internal/testkit/memory"
	"pi-metrics/internal/usage"
)

var update = flag.Bool("update", false, "rewrite the expected text in testdata")

func TestMain(m *testing.M) {
	time.Local = time.UTC
	m.Run()
}

func at(day, hour int) time.Time { return time.Date(2027, 1, day, hour, 0, 0, 0, time.UTC) }

func timed(count int, ttft time.Duration, tps float64) []tally.Sample {
	var samples []tally.Sample
	for i := range count {
		rate := speed.Rate{Tokens: tps + float64(i), Time: time.Second, Basis: speed.Measured}
		samples = append(samples, tally.Sample{TTFT: ttft + time.Duration(i)*time.Second/10, Rate: rate})
	}
	return samples
}

// history has no two figures alike, so that a report which takes one for another differs from its golden file.
func history() (*memory.History, *sessions.Info) {
	large := tally.Tally{
		At: at(1, 9), Run: at(1, 9), Provider: "a-provider-with-a-long-name", Model: "large", Thinking: "high", Context: tally.ContextSizeOf(250_000),
		Responses: 40, Input: 1000, Output: 9000, CacheRead: 8_000_000, CacheWrite: 300_000, Reasoning: 2700, Cost: 30,
		Parts: usage.CostParts{Input: 0.1, Output: 5, CacheRead: 14, CacheWrite: 10.9}, LargestPrompt: 260_000, Completed: 36, RequestTime: 288 * time.Second,
		Elapsed: 2 * time.Hour, Dialogs: 110 * time.Minute,
		Tools:   []tally.Tool{{Name: "bash", Calls: 30, Failed: 3, Nested: 2, Took: 90 * time.Second}, {Name: "read", Calls: 4, Failed: 2, Took: time.Second, Estimated: true}},
		Samples: timed(5, 2*time.Second, 50),
	}
	large.Failed[0], large.Failed[2] = 3, 1
	large.Misses[0], large.Misses[3] = tally.Misses{Count: 5, Cost: 2}, tally.Misses{Count: 2, Cost: 6}
	small := tally.Tally{
		At: at(2, 14), Run: at(2, 14), Provider: "p", Model: "small", Thinking: "off", Context: tally.ContextSizeOf(1),
		Responses: 6, Input: 70_000, Output: 12_000, Cost: 1.5, BilledCost: 1.5, UnpricedTokens: 20_000,
		LargestPrompt: 13_000, Completed: 4, RequestTime: 6 * time.Second, Elapsed: 20 * time.Minute,
		Tools:   []tally.Tool{{Name: "=edit", Calls: 50, Took: 5 * time.Second}},
		Samples: timed(3, time.Second/2, 150),
	}
	small.Failed[3] = 2
	subagent := tally.Tally{At: at(2, 15), Run: at(2, 14), Provider: "p", Model: "scout", Role: tally.ForSubagents, Responses: 60, Reported: 60, Output: 700, Cost: 4}
	compaction := tally.Tally{At: at(2, 16), Role: tally.ForSummaries, Output: 80, Cost: 0.004}
	free := tally.Tally{At: at(3, 9), Run: at(3, 9), Provider: "local", Model: "free", Responses: 2, Output: 5, UnpricedTokens: 5}
	refused := func(model string) tally.Tally {
		t := tally.Tally{At: at(3, 10), Run: at(3, 9), Provider: "p", Model: model, Responses: 1}
		t.Failed[4] = 1
		return t
	}

	h := new(memory.History)
	s := &sessions.Info{ID: "0190aaaa-1", Name: "Fix the cart", Project: "/work/shop", Began: at(1, 8)}
	h.Add(s, compaction, large, small, subagent)
	h.Add(&sessions.Info{ID: "0190bbbb-2", Project: "/work/blog", Began: at(3, 8)}, free, refused("typo"), refused("gone"))
	return h, s
}

func summarize(t *testing.T, by, sort string, top int) *summary.Summary {
	t.Helper()
	q := summary.Query{Top: top}
	for name := range strings.SplitSeq(by, ",") {
		q.By = append(q.By, summary.DimensionNamed(name))
	}
	q.Sort = report.OrderNamed(sort, q)
	h, _ := history()
	s, err := summary.Of(h, q)
	if err != nil {
		t.Fatal(err)
	}
	return s
}

// summarizeOne sums a history of one tally in one project.
func summarizeOne(t *testing.T, by *summary.Dimension, project string, used tally.Tally) *summary.Summary {
	t.Helper()
	h := new(memory.History)
	h.Add(&sessions.Info{Project: project}, used)
	s, err := summary.Of(h, summary.Query{By: []*summary.Dimension{by}})
	if err != nil {
		t.Fatal(err)
	}
	return s
}

func golden(t *testing.T, name, got string) {
	t.Helper()
	path := filepath.Join("testdata", name)
	if *update {
		if err := os.WriteFile(path, []byte(got), 0o600); err != nil {
			t.Fatal(err)
		}
	}
	want, _ := os.ReadFile(path)
	if diff := cmp.Diff(string(want), got); diff != "" {
		t.Errorf("%s:\n%s", name, diff)
	}
}

func TestTables(t *testing.T) {
	var all []string
	for _, c := range []struct {
		by, sort   string
		top, width int
	}{
		{"model", "", 0, 80}, {"model", "", 0, 120}, {"model", "", 0, 40}, {"model", "failed", 0, 80}, {"model", "misses", 2, 80},
		{"day", "", 0, 80}, {"day,provider", "", 0, 80}, {"hour", "", 0, 80}, {"sessions", "", 0, 80}, {"runs", "", 0, 100},
		{"context", "", 0, 80}, {"model,thinking", "", 0, 100}, {"tool", "", 0, 80}, {"tool", "cost", 0, 80},
	} {
		all = append(all, report.NewScreen(c.width, nil).Summary(summarize(t, c.by, c.sort, c.top)).String())
	}
	h, s := history()
	session, _ := summary.OfSession(h, s)
	inPi := report.NewScreen(80, nil).FromTop()
	all = append(all, report.NewScreen(80, nil).Session(session).String(), inPi.Session(session).String(), inPi.Summary(summarize(t, "day", "", 0)).String())
	golden(t, "tables.txt", strings.Join(all, "\n----\n"))
}

func TestOnlyARowOfTheSummaryCanBeOpened(t *testing.T) {
	for _, listed := range report.NewScreen(120, nil).Summary(summarize(t, "model", "", 0)).Rows {
		name, _, _ := strings.Cut(listed.Text, " ")
		if isOneModel := strings.Contains(name, "/"); isOneModel != (listed.Row != nil) {
			t.Errorf("%q has a row: %v", listed.Text, listed.Row != nil)
		}
	}
}

func TestOnlyAPathInTheHomeIsShortened(t *testing.T) {
	t.Setenv("HOME", "/home/ann")
	t.Setenv("USERPROFILE", "/home/ann")
	for project, want := range map[string]string{"/home/ann": "~", "/home/ann/shop": "~/shop", "/home/anna/shop": "/home/anna/shop"} {
		s := summarizeOne(t, summary.Project, project, tally.Tally{Responses: 1})
		if got := report.NewScreen(80, nil).Summary(s).Rows[0].Text; !strings.HasPrefix(got, want+" ") {
			t.Errorf("%s: %q, want %s", project, got, want)
		}
	}
}

func TestCacheMissesOfOneCauseHaveOneCost(t *testing.T) {
	used := tally.Tally{Responses: 9, Output: 1, Cost: 8}
	used.Misses[0] = tally.Misses{Count: 3, Cost: 2}
	const want = "3 cache misses: $2.0000 (25% of the total) · all after a"
	if text := report.NewScreen(80, nil).Summary(summarizeOne(t, summary.Model, "", used)).String(); !strings.Contains(text, want) {
		t.Errorf("want %q in\n%s", want, text)
	}
}

func TestJSONAndCSV(t *testing.T) {
	var all strings.Builder
	h, s := history()
	session, _ := summary.OfSession(h, s)
	for _, err := range []error{
		report.SummaryJSON(&all, summarize(t, "run", "", 1)), report.SummaryJSON(&all, summarize(t, "tool", "", 1)),
		report.SummaryCSV(&all, summarize(t, "model", "", 0)), report.SummaryCSV(&all, summarize(t, "project,session", "", 0)),
		report.SummaryCSV(&all, summarize(t, "tool,day", "", 0)), report.SessionCSV(&all, session), report.SessionCSV(&all, nil),
	} {
		if err != nil {
			t.Fatal(err)
		}
	}
	golden(t, "data.txt", all.String())
}

func TestNoNameInCSVIsAFormula(t *testing.T) {
	for _, name := range []string{"=1", "+1", "-1", "@a", " =1"} {
		var text strings.Builder
		err := report.SummaryCSV(&text, summarizeOne(t, summary.Project, name, tally.Tally{}))
		if err != nil || !strings.Contains(text.String(), "\n'"+name+",") {
			t.Errorf("%q: %v: %s", name, err, &text)
		}
	}
}

// Scripts go by these places.
func TestTheFirstColumnsOfCSVNeverMove(t *testing.T) {
	for by, want := range map[string]string{
		"day,model": "key,responses,input,output,cache_read,cache_write,cost,tps_p50,ttft_p50,ttft_p95,timed,cache_hit,reasoning,tps," +
			"tps_estimated,failed,cache_misses,cache_miss_cost,subagent_cost,runs,elapsed,day,model,",
		"tool,day": "key,calls,failed,seconds,seconds_estimated,tool,day,",
	} {
		var text strings.Builder
		err := report.SummaryCSV(&text, summarize(t, by, "", 0))
		if _, readErr := csv.NewReader(strings.NewReader(text.String())).ReadAll(); err != nil || readErr != nil || !strings.HasPrefix(text.String(), want) {
			t.Errorf("%v, %v: %s", err, readErr, &text)
		}
	}
}

func TestTheDocsNameEveryFieldGroupingAndOrder(t *testing.T) {
	var names []string
	for _, d := range summary.Dimensions {
		var text strings.Builder
		var parsed struct{ Rows []map[string]any }
		if err := report.SummaryJSON(&text, summarize(t, d.Name, "", 0)); err != nil || json.Unmarshal([]byte(text.String()), &parsed) != nil {
			t.Fatal(err, &text)
		}
		if parsed.Rows[0][d.Name] == nil {
			t.Errorf("a row by %s has no field of that name", d.Name)
		}
		for name := range parsed.Rows[0] {
			names = append(names, name)
		}
	}
	for _, order := range report.OrderChoices() {
		names = append(names, order.Name)
	}
	docs, _ := os.ReadFile("../../docs/reports.md")
	slices.Sort(names)
	for _, name := range slices.Compact(names) {
		if !strings.Contains(string(docs), "`"+name+"`") {
			t.Errorf("docs/reports.md lacks %s", name)
		}
	}
}

func TestOrders(t *testing.T) {
	for _, c := range []struct{ by, sort, want string }{
		{"model", "cost", "large scout small"},
		{"model", "Speed", "small large scout"},
		{"model", "ttft", "small large scout"},
		{"model", "time", "small large scout"},
		{"model", "responses", "scout large small"},
		{"model", "prompt", "large small scout"},
		{"model", "output", "small large scout"},
		{"model", "context", "large small scout"},
		{"model", "calls", "small large scout"},
		{"model", "misses", "large scout small"},
		{"model", "failed", "gone typo small"},
		{"model", "name", "summaries large free"},
		{"tool", "", "bash =edit read"},
		{"tool", "seconds", "bash =edit read"},
		{"tool", "calls", "=edit bash read"},
		{"tool", "errors", "read bash =edit"},
	} {
		var names []string
		for _, r := range summarize(t, c.by, c.sort, 3).Rows {
			names = append(names, filepath.Base(r.Key()))
		}
		if got := strings.Join(names, " "); got != c.want {
			t.Errorf("%s by %s: %s, want %s", c.by, c.sort, got, c.want)
		}
	}
	if report.OrderNamed("size", summary.Query{}) != nil {
		t.Error("an unknown order is taken")
	}
}

func TestTheTrueReasonForNoTPS(t *testing.T) {
	for want, sample := range map[string]func(i int) tally.Sample{
		"fewer than ten": func(int) tally.Sample { return tally.Sample{} },
		"too alike":      func(int) tally.Sample { return tally.Sample{Output: 100, Took: time.Second} },
		"vary too much": func(i int) tally.Sample {
			return tally.Sample{Output: int64(100 + 10*i), Took: time.Duration(1+i*37%50) * time.Second}
		},
	} {
		used := tally.Tally{Provider: "p", Model: "m", Responses: 96, Output: 1, Cost: 1}
		for i := range 96 {
			used.Samples = append(used.Samples, sample(i))
		}
		h := new(memory.History)
		h.Add(new(sessions.Info), used, tally.Tally{Provider: "p", Model: "rare", Responses: 1, Cost: 2})
		s, _ := summary.Of(h, summary.Query{By: []*summary.Dimension{summary.Model}})
		if text := report.NewScreen(200, nil).Summary(s).String(); !strings.Contains(text, "No TPS for p/m, because") || !strings.Contains(text, want) {
			t.Errorf("want %q in\n%s", want, text)
		}
	}
}

func TestPeriods(t *testing.T) {
	for want, q := range map[string]summary.Query{
		"all time":                             {},
		"since 2027-01-02 09:00":               {Since: at(2, 9)},
		"until 2027-01-01":                     {Until: at(2, 0)},
		"2027-01-02 18:00 to 2027-01-02 24:00": {Since: at(2, 18), Until: at(3, 0)},
		"2027-01-02":                           {Since: at(2, 0), Until: at(3, 0)},
		"2027-01-02 to 2027-01-03 14:00":       {Since: at(2, 0), Until: at(3, 14)},
	} {
		if got := report.Period(q); got != want {
			t.Errorf("%s, want %s", got, want)
		}
	}
}

func TestARun(t *testing.T) {
	record := &run.Record{Stop: run.Failed, Finished: at(1, 9), Extras: []usage.Charge{
		{Source: usage.Summary, Output: 5, Cost: 0.5}, {Source: usage.Summary, Output: 6, Cost: 0.25},
		{Source: usage.Tool, Subagents: []usage.Subagent{{Model: "p/scout", Output: 7, Cost: 2}}},
	}}
	for i := range 14 {
		turn := run.Turn{Duration: time.Duration(i+1) * time.Second}
		turn.Model, turn.Stop, turn.Usage = "m", run.Completed, usage.Usage{Input: 100, CacheRead: 300, Output: 10, Cost: float64(14-i) / 100}
		record.Turns = append(record.Turns, turn)
		record.Spans = append(record.Spans, run.Span{Activity: run.Responding, Length: turn.Duration}, run.Span{Activity: run.Other, Length: time.Second / 4})
	}
	asking, retried, last := &record.Turns[5], &record.Turns[6], &record.Turns[13]
	asking.Calls, asking.ToolTime, asking.Tools = []run.ToolCall{{Name: "ask", Took: 20 * time.Second}, {Name: "bash", Took: 9 * time.Second, Failed: true}}, 30*time.Second, 2
	retried.Stop, retried.Failure, retried.Backoff = run.Failed, usage.RateLimit, 16*time.Second
	last.Stop, last.Failure = run.Failed, usage.Network
	record.Spans = append(record.Spans, run.Span{Activity: run.Dialog, Length: 20 * time.Second}, run.Span{Activity: run.Compacting, Length: time.Millisecond})
	for _, span := range record.Spans {
		record.Elapsed += span.Length
	}

	detail := &summary.RunDetail{Record: record, Session: "0190aaaa-1", Dir: "/work/shop", ShortID: "0190aaaa", Number: 3}
	var text strings.Builder
	text.WriteString(report.NewScreen(80, nil).Run(detail))
	record.Turns = record.Turns[5:7]
	if err := report.RunJSON(&text, detail); err != nil {
		t.Fatal(err)
	}
	golden(t, "run.txt", text.String())
}
