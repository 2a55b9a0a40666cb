package history_test

import (
	"bytes"
	"database/sql"
	"fmt"
	"os"
	"path/filepath"
	"slices"
	"strings"
	"sync"
	"testing"
	"time"

	"pgregory.net/rapid"

	"pi-metrics/internal/format"
	"pi-metrics/internal/history"
	"pi-metrics/internal/run"
	"pi-metrics/internal/sessions"
	"pi-metrics/internal/speed"
	_ "pi-metrics/internal/testkit/seeded"
)

var start = time.Date(2026, 6, 1, 12, 0, 0, 0, time.UTC)

func date(second int) string {
	return start.Add(time.Duration(second) * time.Second).Format(time.RFC3339)
}

func header(name string, second int) string {
	return fmt.Sprintf(`{"type":"session","id":%q,"cwd":"/p","timestamp":%q}`+"\n", name, date(second))
}

func used(output int) string {
	return fmt.Sprintf(`"usage":{"input":0,"output":%d,"cost":{"total":%[1]d}}`, output)
}

func response(second, output int) string {
	return fmt.Sprintf(`{"type":"message","message":{"role":"assistant","provider":"p","model":"m","durationMs":10000,"timestamp":%d,%s}}`+"\n",
		start.UnixMilli()+int64(second)*1000, used(output))
}

func reported(second int, model string, output int) string {
	return fmt.Sprintf(`{"type":"usage","kind":"subagent","provider":"p","model":%q,"timestamp":%q,%s}`+"\n", model, date(second), used(output))
}

func toolResult(second, output int) string {
	return fmt.Sprintf(`{"type":"message","timestamp":%q,"message":{"role":"toolResult",%s}}`+"\n", date(second), used(output))
}

type fixture struct {
	history.Store
	t rapid.TB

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

func (f *fixture) write(name string, lines ...string) {
	path := filepath.Join(f.AgentDir, name)
	f.must(os.MkdirAll(filepath.Dir(path), 0o700))
	f.must(os.WriteFile(path, []byte(strings.Join(lines, "")), 0o600))
}

func (f *fixture) summarize() (*history.Summary, error) {
	return f.Summarize(history.Sources{Dirs: []string{f.AgentDir}}, history.Query{By: history.BySession})
}

// expect compares the rows, each as session:responses/output/timed.
func (f *fixture) expect(want string) {
	f.t.Helper()
	s, err := f.summarize()
	f.must(err)
	var rows []string
	for _, r := range s.Rows {
		rows = append(rows, fmt.Sprintf("%s:%d/%d/%d", r.Key, r.Responses, r.Output, len(r.TPS)))
	}
	slices.Sort(rows)
	if got := strings.Join(rows, " "); got != want {
		f.t.Fatalf("got %s, want %s", got, want)
	}
}

func (f *fixture) watch(session, line string) error {
	charge, _ := sessions.ParseEntry([]byte(line))
	turn := run.Turn{Reply: run.Reply{Charge: charge, Stop: run.Completed}, Rate: speed.Rate{Tokens: 1, Time: time.Second, Basis: speed.Measured}}
	return f.Record([]history.Run{{
		Session: sessions.Header{ID: session, Project: "/p"},
		File:    filepath.Join(f.AgentDir, session+".jsonl"),
		Record:  &run.Record{Finished: start, Turns: []run.Turn{turn}},
	}})
}

func (f *fixture) open() *sql.DB {
	db, err := sql.Open("sqlite", f.Path())
	f.must(err)
	db.SetMaxOpenConns(1)
	return db
}

func TestAForkAddsOnlyWhatIsNew(t *testing.T) {
	f := newFixture(t, t.TempDir())
	shared := response(1, 10) + reported(20, "other", 5)
	f.write("a.jsonl", header("fork", 100), shared, response(101, 1))
	f.expect("fork:2/16/0")
	// The parent takes its own back, in whichever order they are found.
	f.write("b.jsonl", header("parent", 0), shared, response(30, 100))
	f.expect("fork:1/1/0 parent:2/115/0")
}

func TestAFileReplacedByAnotherSession(t *testing.T) {
	f := newFixture(t, t.TempDir())
	f.write("s.jsonl", header("old", 0), response(1, 10), response(2, 10))
	f.expect("old:2/20/0")
	f.write("s.jsonl", header("new", 50), response(51, 1))
	f.expect("new:1/1/0 old:2/20/0")
}

func TestResponsesThatAreAlikeAndWereBothWatched(t *testing.T) {
	f := newFixture(t, t.TempDir())
	for _, name := range []string{"a", "b"} {
		f.write(name+".jsonl", header(name, 0), response(1, 10))
		f.must(f.watch(name, response(1, 10)))
	}
	f.expect("a:1/10/1 b:1/10/1")
}

func TestSubagents(t *testing.T) {
	for name, c := range map[string]struct{ parent, child, want string }{
		"one response":        {reported(12, "m", 7), response(1, 7), "child:1/7/0"},
		"a tool's result":     {toolResult(12, 7), response(1, 7), "child:1/7/0"},
		"the sum of them all": {reported(512, "m", 12), response(1, 7) + response(500, 5), "child:2/12/0"},
		"reported twice":      {reported(12, "m", 7) + reported(13, "m", 7), response(1, 7), "child:1/7/0 parent:0/7/0"},
		"another model":       {reported(12, "n", 7), response(1, 7), "child:1/7/0 parent:0/7/0"},
		"other counts":        {reported(12, "m", 8), response(1, 7), "child:1/7/0 parent:0/8/0"},
		"much later":          {reported(600, "m", 7), response(1, 7), "child:1/7/0 parent:0/7/0"},
		"earlier":             {reported(12, "m", 7), response(60, 7), "child:1/7/0 parent:0/7/0"},
		"in the same session": {response(1, 7) + reported(12, "m", 7), "", "parent:1/14/0"},
	} {
		t.Run(name, func(t *testing.T) {
			f := newFixture(t, t.TempDir())
			f.write("parent.jsonl", header("parent", 0), c.parent)
			f.write("child.jsonl", header("child", 1), c.child)
			f.expect(c.want)
		})
	}
}

// Whatever happens to the files between reports, each response counts once.
func TestEachResponseCountsOnce(outer *testing.T) {
	rapid.Check(outer, func(t *rapid.T) {
		f := newFixture(t, outer.TempDir())
		files := []string{header("0", 0)}
		var made int
		for step := range rapid.IntRange(1, 6).Draw(t, "steps") {
			i := rapid.IntRange(0, len(files)-1).Draw(t, "file")
			switch rapid.SampledFrom([]string{"respond", "watch", "fork", "rewrite", "report"}).Draw(t, "action") {
			case "watch":
				f.must(f.watch(fmt.Sprint(i), response(step, 1)))
				fallthrough
			case "respond":
				files[i] += response(step, 1)
				made++
			case "fork":
				_, entries, _ := strings.Cut(files[i], "\n")
				files, i = append(files, header(fmt.Sprint(len(files)), step)+entries), len(files)
			case "rewrite":
				files[i] = strings.ReplaceAll(files[i], `{"type":"message"`, `{"type":"message","id":"x"`)
			case "report":
				_, err := f.summarize()
				f.must(err)
			}
			f.write(fmt.Sprint(i, ".jsonl"), files[i])
		}
		if s, err := f.summarize(); err != nil || s.Total.Responses != made {
			t.Fatalf("%d responses were made: %+v, %v", made, s, err)
		}
	})
}

func TestManyAtOnceOnADamagedHistory(t *testing.T) {
	f := newFixture(t, t.TempDir())
	junk := strings.Repeat("not a database\n", 1000)
	f.write("pi-metrics/history.db", junk)
	var (
		wg   sync.WaitGroup
		want []string
	)
	for i := range 8 {
		name := fmt.Sprint(i)
		want = append(want, name+":1/10/1")
		f.write(name+".jsonl", header(name, 0), response(i, 10))
		wg.Go(func() {
			if err := f.watch(name, response(i, 10)); err != nil {
				t.Error(err)
			}
			if _, err := f.summarize(); err != nil {
				t.Error(err)
			}
		})
	}
	wg.Wait()
	f.expect(strings.Join(want, " "))

	aside, _ := filepath.Glob(f.Path() + ".damaged-*")
	if len(aside) != 1 || len(f.warnings) != 1 || !strings.Contains(f.warnings[0], aside[0]) {
		t.Fatalf("set aside %q, with warnings %q", aside, f.warnings)
	}
	if kept, _ := os.ReadFile(aside[0]); string(kept) != junk {
		t.Error("the damaged file was changed")
	}
}

func TestDamageInsideTheHistory(t *testing.T) {
	for name, damage := range map[string]func(*fixture){
		"cut short": func(f *fixture) { f.must(os.Truncate(f.Path(), 5000)) },
		"bad charges": func(f *fixture) {
			db := f.open()
			defer db.Close()
			_, err := db.Exec("UPDATE batches SET charges = x'ff'")
			f.must(err)
		},
	} {
		t.Run(name, func(t *testing.T) {
			f := newFixture(t, t.TempDir())
			f.write("s.jsonl", header("s", 0), response(1, 10))
			f.expect("s:1/10/0")
			damage(f)
			f.expect("s:1/10/0")
			if len(f.warnings) != 1 {
				t.Errorf("warnings: %q", f.warnings)
			}
		})
	}
}

func TestANewerHistoryIsLeftUntouched(t *testing.T) {
	f := newFixture(t, t.TempDir())
	f.expect("")
	db := f.open()
	defer db.Close()
	_, err := db.Exec("PRAGMA user_version = 99")
	f.must(err)
	before, _ := os.ReadFile(f.Path())

	f.write("s.jsonl", header("s", 0), response(1, 10))
	_, reportErr := f.summarize()
	_, lastErr := f.Last()
	for _, err := range []error{reportErr, lastErr, f.watch("s", response(1, 10))} {
		if !strings.Contains(fmt.Sprint(err), "newer pi-metrics") {
			t.Errorf("error: %v", err)
		}
	}
	if after, _ := os.ReadFile(f.Path()); !bytes.Equal(before, after) {
		t.Error("the file was changed")
	}
}

func TestAHistoryThatCannotBeWrittenStillAnswers(t *testing.T) {
	f := newFixture(t, t.TempDir())
	f.must(f.watch("gone", response(1, 10)))
	// A write version that SQLite does not know makes a file read-only, even for root.
	data, _ := os.ReadFile(f.Path())
	data[18] = 9
	f.write("pi-metrics/history.db", string(data))
	f.write("s.jsonl", header("s", 0), response(2, 5))
	f.expect("gone:1/10/1 s:1/5/0")
	if len(f.warnings) != 1 {
		t.Errorf("warnings: %q", f.warnings)
	}

	f = newFixture(t, t.TempDir())
	f.write("pi-metrics", "a file in the directory's place")
	f.write("s.jsonl", header("s", 0), response(2, 5))
	f.expect("s:1/5/0")
}

// testdata holds a dump of a history as each released version wrote it.
func TestReleasedHistoriesOpen(t *testing.T) {
	dumps, _ := filepath.Glob("testdata/v*.sql")
	if len(dumps) == 0 {
		t.Fatal("no dumps")
	}
	for _, name := range dumps {
		f := newFixture(t, t.TempDir())
		f.write("pi-metrics/history.db")
		dump, _ := os.ReadFile(name)
		db := f.open()
		_, err := db.Exec(string(dump))
		f.must(err)
		f.must(db.Close())

		f.expect("live:4/903/2 play:1/4/0 work:2/720/0")
		s, _ := f.summarize()
		if got := fmt.Sprintf("%v %.0f %v", s.Total.Usage, s.Total.TPS, s.Total.TTFT); got != "{9046 1627 9900 8000 300 5.405} [100 201] [0.5 1]" {
			t.Errorf("%s: %s", name, got)
		}
		last, err := f.Last()
		f.must(err)
		if got := fmt.Sprintln(last.Elapsed, last.Stop, last.TTFT, format.Rate(last.Rate()), last.Spent(run.Tools), last.TotalCost(), last.Model(), last.ToolCalls()); got != "20s aborted 1s 152.9 3.25s 0.03 large 1\n" {
			t.Errorf("%s: %s", name, got)
		}
	}
}

func TestOneBadRowCostsNoOther(t *testing.T) {
	f := newFixture(t, t.TempDir())
	f.must(f.watch("s", response(1, 10)))
	f.write("s.jsonl", header("s", 0), response(1, 10))
	db := f.open()
	defer db.Close()
	_, err := db.Exec("UPDATE runs SET record = '{'; UPDATE files SET progress = '{'")
	f.must(err)
	if _, err := f.Last(); err == nil {
		t.Error("a bad run is no error")
	}
	f.expect("s:1/10/1")
}
