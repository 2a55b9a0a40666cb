package e2e

import (
	"database/sql"
	"encoding/json"
	"fmt"
	"io/fs"
	"math"
	"os"
	"path/filepath"
	"strings"
	"sync"
	"testing"
	"time"

	_ "github.com/ncruces/go-sqlite3/driver"

	"pi-metrics/internal/testkit/fakemodel"
	"pi-metrics/internal/testkit/pitest"
)

// pisOwnTotals returns what /session shows for the latest session.
func (w *world) pisOwnTotals() totals {
	w.Helper()
	var answer struct {
		Data struct {
			AssistantMessages int
			Tokens            struct{ Input, Output, CacheRead int }
			Cost              float64
		}
	}
	out := w.rpc(w.Pi("--mode", "rpc", "--continue"), pitest.Object{"type": "get_session_stats"}, "get_session_stats")
	w.must(json.Unmarshal([]byte(out), &answer))
	s := answer.Data
	return totals{Responses: s.AssistantMessages, Input: s.Tokens.Input, Output: s.Tokens.Output, CacheRead: s.Tokens.CacheRead, Cost: math.Round(s.Cost*1e6) / 1e6}
}

func TestTotalsArePisOwn(t *testing.T) {
	w := newWorld(t, fakemodel.After(0, 100).Call("subagent", "{}").WithInput(190_000), plain.WithCache(5000), plain)
	w.configure(`{"format": "total {total_cost}, waited {wait_time}, tools {tool_time}", "cost": false}`)
	w.open("-e", extension("helper.ts"))
	w.enter("hello")
	w.await(`May I\?`, 1)
	time.Sleep(1500 * time.Millisecond)
	w.enter("")
	m := w.await(`total (\S+), waited (\S+)s, tools (\S+)s`, 1)[0]
	w.about("wait_time", m[2], 1.5)
	w.about("tool_time", m[3], 0)
	w.quit()

	if session := w.read(w.sessionFiles()[0]); !strings.Contains(session, `"type":"compaction"`) || !strings.Contains(session, `"type":"usage"`) {
		t.Fatal("the session lacks a compaction or a subagent")
	}
	want := w.pisOwnTotals()
	if m[1] != fmt.Sprintf("$%.6f", want.Cost) {
		t.Errorf("{total_cost} is %s, and Pi says %v", m[1], want.Cost)
	}
	if want.Timed = 1; w.report() != want {
		t.Errorf("%+v, want %+v", w.report(), want)
	}

	w.output(w.Pi("--fork", w.sessionFiles()[0], "-p", "unwatched"))
	if got := w.report(); len(w.sessionFiles()) != 2 || got.Responses != want.Responses+1 || math.Abs(got.Cost-want.Cost-0.0045) > 1e-6 {
		t.Errorf("after a fork: %+v, from %+v", got, want)
	}
	w.must(filepath.WalkDir(filepath.Join(w.AgentDir, "pi-metrics"), func(path string, _ fs.DirEntry, _ error) error {
		info, err := os.Stat(path)
		if err == nil && info.Mode().Perm()&0o077 != 0 {
			t.Errorf("%s has mode %v", path, info.Mode())
		}
		return err
	}))
}

func TestEightAtOnceWithReportsRunning(t *testing.T) {
	w := newWorld(t, plain)
	var pis sync.WaitGroup
	for range 8 {
		pis.Go(func() {
			if out, err := w.Pi("-e", root, "-p", "hello").CombinedOutput(); err != nil {
				t.Errorf("%v: %s", err, out)
			}
		})
	}
	done := make(chan struct{})
	go func() { pis.Wait(); close(done) }()
	for running := true; running; {
		select {
		case <-done:
			running = false
		case <-time.After(20 * time.Millisecond):
			if got := w.report(); got.Responses > 8 {
				t.Errorf("%+v", got)
			}
		}
	}
	w.awaitNoProgram()
	var runs int
	w.must(w.history().QueryRow("SELECT count(*) FROM runs").Scan(&runs))
	if got := w.report(); runs != 8 || got.Responses != 8 || got.Cost != 0.036 {
		t.Errorf("%d runs, %+v", runs, got)
	}
}

func (w *world) history() *sql.DB {
	db, err := sql.Open("sqlite3", "file:"+filepath.Join(w.AgentDir, "pi-metrics", "history.db")+"?_pragma=busy_timeout(9000)")
	w.must(err)
	db.SetMaxOpenConns(1)
	w.Cleanup(func() { db.Close() })
	return db
}

func TestAKilledImportLosesNothing(t *testing.T) {
	w := newWorld(t, plain)
	corpus, err := pitest.WriteSessions(filepath.Join(w.AgentDir, "sessions"), pitest.Plan{Files: 40, Seed: 1})
	w.must(err)
	began := time.Now()
	want := w.report()
	took := time.Since(began)
	if want.Responses != corpus.Responses {
		t.Fatalf("%+v, of %+v", want, corpus)
	}
	for i := range 10 {
		w.must(os.RemoveAll(filepath.Join(w.AgentDir, "pi-metrics")))
		report := w.Command(pitest.Program(), "report")
		w.must(report.Start())
		time.Sleep(took * time.Duration(i) / 10)
		_ = report.Process.Kill()
		_ = report.Wait()
		if got := w.report(); got != want {
			t.Errorf("killed after %d tenths: %+v, want %+v", i, got, want)
		}
	}
}
