package e2e

import (
	"encoding/json"
	"fmt"
	"math"
	"net/http"
	"os"
	"path/filepath"
	"slices"
	"strings"
	"testing"
	"time"

	"pi-metrics/internal/testkit/fakemodel"
	"pi-metrics/internal/testkit/pitest"
)

type reportRow struct {
	Key                                                   string
	Responses, Failed, Runs, Input, Output, Calls, Nested int
	Cost, Elapsed                                         float64
}

// watchedAndUnwatched returns a report's rows as they are, and as the session files alone give them.
func (w *world) watchedAndUnwatched(by string) (watched, unwatched []reportRow) {
	w.Helper()
	rows := func(args ...string) []reportRow {
		var report struct{ Rows []reportRow }
		w.must(json.Unmarshal([]byte(w.output(w.Command(pitest.Program(), append(args, by, "--sort", "key", "--json")...))), &report))
		return report.Rows
	}
	w.awaitNoProgram()
	return rows(), rows("--agent-dir", w.TempDir(), "--session-dir", filepath.Join(w.AgentDir, "sessions"))
}

func TestAWatchedRunAndItsFileGiveTheSameRows(t *testing.T) {
	w := newWorld(t,
		fakemodel.After(1500*time.Millisecond, 100).Call("switch", "{}").WithInput(1000),
		fakemodel.Reply{Status: http.StatusServiceUnavailable},
		shell("sleep 1").WithInput(190_000),
		plain)
	w.output(w.Pi("-p", "-e", extension("switch.ts"), "-e", root, "hello"))
	if session := w.read(w.sessionFiles()[0]); !strings.Contains(session, `"type":"compaction"`) {
		t.Fatal("the session lacks a compaction")
	}

	watched, unwatched := w.watchedAndUnwatched("model")
	var summary []string
	for i, row := range watched {
		summary = append(summary, fmt.Sprint(row.Key, " ", row.Responses, row.Failed, row.Runs))
		other := unwatched[i]
		if math.Abs(row.Elapsed-other.Elapsed) > 1 {
			t.Errorf("%s took %v s, and by its file %v s", row.Key, row.Elapsed, other.Elapsed)
		}
		if other.Elapsed = row.Elapsed; other != row {
			t.Errorf("watched: %+v\nby its file: %+v", row, other)
		}
	}
	if want := []string{"Tools/summaries 0 0 0", "demo/m 1 0 1", "demo/second 3 1 1"}; !slices.Equal(summary, want) {
		t.Fatalf("%q, want %q", summary, want)
	}
	// The second model has its back-off, its tool, the compaction and its last reply.
	if first, second := watched[1].Elapsed, watched[2].Elapsed; first < 1.5 || second < 1.5+1+0.5+1.2 {
		t.Errorf("the models took %v and %v s", first, second)
	}
}

func TestTheCallsOfAScriptHaveRowsOfTheirOwn(t *testing.T) {
	script, _ := json.Marshal(map[string]string{"code": `await tools.bash({command: "true"}); try { await tools.read({path: "missing"}) } catch {}`})
	w := newWorld(t, fakemodel.After(0, 2000).Call("codemode", string(script)), plain)
	w.output(w.Pi("-p", "--tools", "+codemode", "-e", root, "hello"))
	want := []reportRow{{Key: "bash", Calls: 1, Nested: 1}, {Key: "codemode", Calls: 1}, {Key: "read", Calls: 1, Nested: 1, Failed: 1}}
	watched, unwatched := w.watchedAndUnwatched("tool")
	w.must(os.RemoveAll(filepath.Join(w.AgentDir, "sessions")))
	var last struct {
		Tools  int
		ByTool []reportRow `json:"by_tool"`
	}
	w.must(json.Unmarshal([]byte(w.output(w.Command(pitest.Program(), "last", "--json"))), &last))
	slices.SortFunc(last.ByTool, func(a, b reportRow) int { return strings.Compare(a.Key, b.Key) })
	if !slices.Equal(watched, want) || !slices.Equal(unwatched, want) || !slices.Equal(last.ByTool, want) || last.Tools != 1 {
		t.Errorf("watched: %+v\nby its file: %+v\nthe last run: %+v", watched, unwatched, last)
	}
}
