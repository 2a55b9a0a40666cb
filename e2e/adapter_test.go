package e2e

import (
	"bytes"
	"encoding/json"
	"net/http"
	"os"
	"path/filepath"
	"slices"
	"strings"
	"testing"

	"github.com/google/go-cmp/cmp"

	"pi-metrics/internal/testkit/fakemodel"
	"pi-metrics/internal/testkit/pitest"
)

func TestWhatTheAdapterAsksOfPi(t *testing.T) {
	w := newWorld(t, shell("true"), plain)
	w.Env = append(w.Env, "CALLS="+w.Dir+"/calls")
	w.configure(`{"working": "Busy"}`)
	w.start(w.Pi("-e", extension("spy.ts")))
	w.enter("hello")
	w.line(1)
	w.configure(`{"working": ""}`)
	w.nextRunIsRight(2)
	w.quit()
	want := []string{
		"getEntries",
		"working Busy", "working undefined", "notify info", "wait for agent_settled",
		"notify info", "wait for agent_settled",
		"wait for session_shutdown", "",
	}
	if diff := cmp.Diff(want, strings.Split(w.read(w.Dir+"/calls"), "\n")); diff != "" {
		t.Error(diff)
	}
}

// Each file that is loaded adds to the time of pi -p.
func TestAPiWithoutAScreenLoadsNoCodeForOne(t *testing.T) {
	w := newWorld(t, plain)
	dir, log := w.spied()
	for _, name := range []string{"screen.ts", "line.ts", "view.ts"} {
		w.write(filepath.Join(dir, "extension", name), `console.error("loaded"); process.exit(1);`)
	}
	w.output(w.Pi("-e", dir, "-p", "hello"))
	w.eventually("the run was sent", func() bool { sent, _ := os.ReadFile(log); return bytes.Contains(sent, []byte("agent_settled")) })
}

// sent returns the events of one type in the adapter's log, each as JSON with only the given fields.
func (w *world) sent(log, kind string, fields ...string) (events []string) {
	w.Helper()
	for text := range strings.Lines(w.read(log)) {
		var event map[string]json.RawMessage
		if w.must(json.Unmarshal([]byte(text), &event)); string(event["type"]) == `"`+kind+`"` {
			var values []string
			for _, name := range fields {
				values = append(values, string(event[name]))
			}
			events = append(events, strings.Join(values, " "))
		}
	}
	return events
}

func TestWhatIsForwarded(t *testing.T) {
	w := newWorld(t,
		fakemodel.Reply{Status: http.StatusServiceUnavailable},
		fakemodel.After(0, 1000).Call("bash", `{"command":"sleep 1; false"}`).Call("team", "{}").WithInput(1000),
		say("done"))
	dir, log := w.spied()
	w.output(w.Pi("-p", "-e", extension("helper.ts"), "-e", dir, "hello"))
	w.awaitNoProgram()

	if got := w.sent(log, "tool_execution_end", "tool", "failed", "nested"); !slices.Equal(got, []string{`"bash" false true`, `"team" false false`, `"bash" true false`}) {
		t.Errorf("the tools: %q", got)
	}
	entries := strings.Join(w.sent(log, "entry", "entry"), "\n")
	for _, want := range []string{
		`"errorMessage":"503`,
		`"thinkingLevel":"medium"`,
		`"cost":{"input":0.003,"output":0.000`,
		`"details":{"results":[{"model":"demo/small","sessionFile":"child.jsonl","usage":{"cost":0.125,"input":7}}]}`,
	} {
		if !strings.Contains(entries, want) || strings.Contains(entries, "SECRET") {
			t.Errorf("want %s, and no SECRET, in\n%s", want, entries)
		}
	}
	var last struct{ Time struct{ Retrying float64 } }
	w.must(json.Unmarshal([]byte(w.output(w.Command(pitest.Program(), "last", "--json"))), &last))
	if last.Time.Retrying < 1.4 {
		t.Errorf("a back-off of 1.5 s was taken for %v", last.Time.Retrying)
	}

	parent := w.sessionFiles()[0]
	w.output(w.Pi("-p", "-e", dir, "--fork", parent, "hello"))
	w.awaitNoProgram()
	if hello := w.sent(log, "session_start", "session")[1]; !strings.Contains(hello, `"parent":"`+parent+`","began":"2`) {
		t.Error(hello)
	}
}

func TestAMessageThatALaterExtensionReplaces(t *testing.T) {
	w := newWorld(t, shell("true"), plain)
	w.start(w.Pi("-e", root, "-e", extension("reprice.ts")))
	w.enter("hello")
	if l := w.line(1); !strings.HasSuffix(l.counts, "cost $4.000000") {
		t.Errorf("%+v", l)
	}
}

func TestEachEntryIsSentOnceWhereverTheUserGoesInTheTree(t *testing.T) {
	w := newWorld(t, say("hi"))
	dir, log := w.spied()
	w.start(w.Pi("-e", extension("helper.ts"), "-e", dir))
	w.enter("/wander")
	w.await("wandered", 1)
	w.quit()
	w.awaitNoProgram()
	var models []string
	for _, text := range w.sent(log, "entry", "entry") {
		var entry struct{ Model string }
		w.must(json.Unmarshal([]byte(text), &entry))
		models = append(models, entry.Model)
	}
	if got := strings.Join(models, " "); got != "a b c d e" {
		t.Errorf("sent %q", got)
	}
}
