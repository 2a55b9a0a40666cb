package history_test

import (
	"flag"
	"fmt"
	"os"
	"path/filepath"
	"slices"
	"strings"
	"sync"
	"sync/atomic"
	"testing"
	"time"

	"github.com/ncruces/go-sqlite3"
	"pgregory.net/rapid"

	"pi-metrics/internal/history"
	"pi-metrics/internal/run"
	"pi-metrics/internal/sessions"
	"pi-metrics/internal/speed"
	"pi-metrics/internal/summary"
	_ "pi-metrics/internal/testkit/seeded"
	"pi-metrics/internal/usage"
)

// Entries are timed in seconds from start. Each token of output costs a dollar.
var start = time.Date(2026, 6, 1, 12, 0, 0, 0, time.UTC)

func date(second int) string {
	return start.Add(time.Duration(second) * time.Second).Format(time.RFC3339)
}

func header(name string, second int) string { return headerUnder("", name, second) }

func headerUnder(parent, name string, second int) string {
	return fmt.Sprintf(`{"type":"session","id":%q,"cwd":"/p","timestamp":%q,"parentSession":%q}`+"\n", name, date(second), parent)
}

func used(output int) string {
	return fmt.Sprintf(`"usage":{"input":0,"output":%d,"cost":{"total":%[1]d}}`, output)
}

// response lasts two seconds.
func response(second, output int) string {
	return fmt.Sprintf(`{"type":"message","message":{"role":"assistant","provider":"p","model":"m","responseId":"r%d","durationMs":2000,"timestamp":%d,%s}}`+"\n",
		second, start.UnixMilli()+int64(second)*1000, used(output))
}

func reported(second int, model string, output int) string {
	return fmt.Sprintf(`{"type":"usage","kind":"subagent","provider":"p","model":%q,"timestamp":%q,%s}`+"\n", model, date(second), used(output))
}

// result is a tool's, with any more fields of its message.
func result(second int, fields ...string) string {
	return fmt.Sprintf(`{"type":"message","timestamp":%q,"message":{%s}}`+"\n", date(second),
		strings.Join(append([]string{`"role":"toolResult","toolName":"subagent"`}, fields...), ","))
}

func results(children ...string) string {
	return `"details":{"results":[` + strings.Join(children, ",") + `]}`
}

func commandResult(second int, children ...string) string {
	return fmt.Sprintf(`{"type":"custom_message","timestamp":%q,"details":{"result":{%s}}}`+"\n", date(second), results(children...))
}

func named(second int, name string) string {
	return fmt.Sprintf(`{"type":"session_info","timestamp":%q,"name":%q}`+"\n", date(second), name)
}

func child(file string, output int) string {
	return fmt.Sprintf(`{"model":"p/small:high","sessionFile":%q,"usage":{"output":%d,"cost":%[2]d,"turns":1}}`, file, output)
}

// Each case of a property test makes histories on disk.
func TestMain(m *testing.M) {
	_ = flag.Set("rapid.checks", "60")
	_ = flag.Set("rapid.steps", "15")
	m.Run()
}

type fixture struct {
	history.Store
	t      rapid.TB
	writes atomic.Int64

	mu       sync.Mutex
	warnings []string
}

func newFixture(t rapid.TB, dir string) *fixture {
	f := &fixture{t: t}
	f.Store = history.Store{AgentDir: dir, Warn: func(w string) {
		f.mu.Lock()
		defer f.mu.Unlock()
		f.warnings = append(f.warnings, w)
	}}
	return f
}

func (f *fixture) must(err error) {
	f.t.Helper()
	if err != nil {
		f.t.Fatal(err)
	}
}

func (f *fixture) path(name string) string { return filepath.Join(f.AgentDir, "sessions", name) }

// write gives each file a later time than the one before, as two writes may come within one tick of the clock.
func (f *fixture) write(name string, lines ...string) {
	path := f.path(name)
	modified := start.Add(time.Duration(f.writes.Add(1)) * time.Second)
	f.must(os.MkdirAll(filepath.Dir(path), 0o700))
	f.must(os.WriteFile(path, []byte(strings.Join(lines, "")), 0o600))
	f.must(os.Chtimes(path, modified, modified))
}

func (f *fixture) deleteSessions() { f.must(os.RemoveAll(f.path(""))) }

func (f *fixture) by(d *summary.Dimension) (s *summary.Summary, err error) {
	err = f.Query(history.Sources{Paths: []string{f.path("")}}, func(v *history.View) (err error) {
		s, err = summary.Of(v, summary.Query{By: []*summary.Dimension{d}})
		return err
	})
	return s, err
}

// rows returns each row as key:responses/output/timed.
func (f *fixture) rows(d *summary.Dimension) string {
	f.t.Helper()
	s, err := f.by(d)
	f.must(err)
	var rows []string
	for _, r := range s.Rows {
		rows = append(rows, fmt.Sprintf("%s:%d/%d/%d", r.Key(), r.Responses, r.Output, len(r.Rates)))
		if r.Cost != float64(r.Output) && r.Input == 0 {
			f.t.Errorf("%s costs %v for %d tokens", r.Key(), r.Cost, r.Output)
		}
	}
	slices.Sort(rows)
	return strings.Join(rows, " ")
}

func (f *fixture) expect(want string) {
	f.t.Helper()
	if got := f.rows(summary.Session); got != want {
		f.t.Fatalf("got %s, want %s", got, want)
	}
}

func (f *fixture) warned(about ...string) {
	f.t.Helper()
	if !slices.EqualFunc(f.warnings, about, strings.Contains) {
		f.t.Errorf("warnings %q, want %q", f.warnings, about)
	}
	f.warnings = nil
}

// watch records all of a file's entries as one run, at 100 tokens a second.
func (f *fixture) watch(name string, lines ...string) error {
	s, err := new(sessions.Reader).Read(strings.NewReader(strings.Join(lines, "")))
	f.must(err)
	record := &run.Record{Finished: s.Entries[len(s.Entries)-1].End(), Stop: run.Completed}
	for _, e := range s.Entries {
		if e.Source != usage.Response {
			record.Extras = append(record.Extras, e.Charge)
			continue
		}
		record.Turns = append(record.Turns, run.Turn{
			Charge: e.Charge, Stop: run.Completed, Calls: e.Calls, ToolTime: e.ToolTime,
			Rate: speed.Rate{Tokens: 100, Time: time.Second, Basis: speed.Measured},
		})
	}
	return f.Record([]sessions.WatchedRun{{Session: s.Header, File: f.path(name), Record: record}})
}

func (f *fixture) sql(statements string) {
	f.t.Helper()
	f.must(os.MkdirAll(filepath.Dir(f.Path()), 0o700))
	db, err := sqlite3.Open(f.Path())
	f.must(err)
	defer db.Close()
	f.must(db.Exec(statements))
}

func (f *fixture) bytes() []byte {
	data, err := os.ReadFile(f.Path())
	f.must(err)
	return data
}
