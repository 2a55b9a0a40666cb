package bridge_test

import (
	"bytes"
	"encoding/json"
	"flag"
	"fmt"
	"io"
	"maps"
	"os"
	"path/filepath"
	"strings"
	"testing"
	"testing/synctest"
	"time"

	"github.com/charmbracelet/x/ansi"
	"github.com/google/go-cmp/cmp"
	"github.com/rogpeppe/go-internal/txtar"

	"pi-metrics/internal/bridge"
)

var update = flag.Bool("update", false, "rewrite the expected text in testdata")

func TestMain(m *testing.M) {
	time.Local = time.FixedZone("UTC+14", 14*3600)
	os.Exit(m.Run())
}

// Each file in testdata is a series of cases. A case is a section of events,
// named for what it shows, and then what they must put on the screen: "lines"
// for lines and warnings, or "screen" for the indicator too, with times.
func TestEvents(t *testing.T) {
	names, _ := filepath.Glob("testdata/*.txtar")
	for _, name := range names {
		archive, err := txtar.ParseFile(name)
		if err != nil {
			t.Fatal(err)
		}
		for i := 0; i < len(archive.Files); i += 2 {
			events, want := archive.Files[i], &archive.Files[i+1]
			t.Run(events.Name, func(t *testing.T) {
				got := play(t, object{"ui": true}, string(events.Data), want.Name == "screen")
				if *update {
					want.Data = []byte(got + "\n")
				} else if diff := cmp.Diff(strings.TrimSpace(string(want.Data)), strings.TrimSpace(got)); diff != "" {
					t.Errorf("%s (-want +got):\n%s", name, diff)
				}
			})
		}
		if *update {
			write(t, name, string(txtar.Format(archive)))
		}
	}
}

// play sends each step at its time on a fake clock, and returns what was shown.
func play(t *testing.T, session object, script string, withIndicator bool) string {
	t.Helper()
	if session["agentDir"] == nil {
		session["agentDir"] = t.TempDir()
	}
	dir := session["agentDir"].(string)
	steps := parseSteps(script)
	// The steps at time 0 that send nothing set the scene before the session starts.
	for len(steps) > 0 && steps[0].at == 0 && steps[0].line == "" {
		maps.Copy(session, steps[0].session)
		if steps[0].act != nil {
			steps[0].act(t, dir)
		}
		steps = steps[1:]
	}
	var shown strings.Builder
	var lastView string
	synctest.Test(t, func(t *testing.T) {
		in, adapter := io.Pipe()
		defer adapter.Close()
		go bridge.Serve(in, writerFunc(func(line []byte) {
			var out struct{ Type, Text string }
			if err := json.Unmarshal(line, &out); err != nil {
				t.Errorf("output %q: %v", line, err)
			}
			if out.Type == "view" {
				lastView = ansi.Strip(out.Text)
				return
			}
			if out.Text == "" || out.Type == "working" && !withIndicator {
				return
			}
			if withIndicator {
				fmt.Fprintf(&shown, "%-7d ", time.Since(epoch).Milliseconds())
			}
			fmt.Fprintln(&shown, strings.ReplaceAll(out.Text, dir, "$AGENT"))
		}), "test")

		fmt.Fprint(adapter, toJSON(object{"type": "session_start", "session": session}))
		for _, s := range steps {
			wait := time.Until(epoch.Add(s.at))
			if wait > 0 || s.act != nil {
				time.Sleep(wait)
				synctest.Wait()
			}
			if s.act != nil {
				s.act(t, dir)
			} else {
				fmt.Fprint(adapter, s.line)
			}
			if s.showsView {
				synctest.Wait()
				fmt.Fprintln(&shown, strings.ReplaceAll(lastView, dir, "$AGENT")+"\n")
			}
		}
		synctest.Wait()
	})
	return shown.String()
}

type writerFunc func([]byte)

func (f writerFunc) Write(p []byte) (int, error) { f(p); return len(p), nil }

func write(t testing.TB, path, text string) {
	t.Helper()
	if err := os.WriteFile(path, []byte(text), 0o600); err != nil {
		t.Fatal(err)
	}
}

const (
	steadyRun = `
		9000  prompt
		10000 text count=200 every=10
		12000 reply input=12200 output=200 cost=0.0396
		12100 agent_settled`
	steadyLine = "Worked for 3.1s · TPS 100.0 tok/s · TTFT 1.0s · in 12.2K · out 200 · cost $0.039600"
)

func TestNothingIsShownWithoutAScreen(t *testing.T) {
	if got := play(t, object{"ui": false}, steadyRun, true); got != "" {
		t.Errorf("shown: %q", got)
	}
}

func TestTodayIsReadOnlyIfItIsShown(t *testing.T) {
	for _, c := range []struct {
		ui     bool
		config string
		want   bool
	}{
		{true, `{"format": "{today}"}`, true},
		{true, `{"working": "{today}"}`, true},
		{true, `{"format": "{total_cost}"}`, false},
		{false, `{"format": "{today}", "working": "{today}"}`, false},
	} {
		dir := t.TempDir()
		write(t, filepath.Join(dir, "pi-metrics.json"), c.config)
		// With no run to record, only a reading at the session's start can make the history.
		play(t, object{"agentDir": dir, "file": "s.jsonl", "ui": c.ui}, "", false)
		_, err := os.Stat(filepath.Join(dir, "pi-metrics"))
		wasRead := err == nil
		if wasRead != c.want {
			t.Errorf("with ui=%v and %s, read=%v", c.ui, c.config, wasRead)
		}
	}
}

func TestWhatIsRecorded(t *testing.T) {
	for name, c := range map[string]struct {
		file, config string
		want         bool
	}{
		"by default":                   {"s.jsonl", "{}", true},
		"under --no-session":           {"", "{}", false},
		"with history off":             {"s.jsonl", `{"history": false}`, false},
		"with history of a bad type":   {"s.jsonl", `{"history": "no"}`, false},
		"while the config is broken":   {"s.jsonl", `{"history": false,}`, false},
		"while another part is broken": {"s.jsonl", `{"cost": false,}`, true},
		"with a fault in other field":  {"s.jsonl", `{"cost": 0}`, true},
	} {
		t.Run(name, func(t *testing.T) {
			dir := t.TempDir()
			play(t, object{"agentDir": dir, "file": c.file}, "0 config "+c.config+steadyRun, false)
			if _, err := os.Stat(filepath.Join(dir, "pi-metrics")); (err == nil) != c.want {
				t.Errorf("recorded: %v, want %v", err == nil, c.want)
			}
		})
	}
}

func TestUsageBetweenRunsIsNotRecordedOnceTheHistoryIsOff(t *testing.T) {
	dir := t.TempDir()
	play(t, object{"agentDir": dir, "file": "s.jsonl"}, `
		1000 config {"history": false}
		2000 entry  {"type": "compaction", "usage": {"input": 9}}`, false)
	if _, err := os.Stat(filepath.Join(dir, "pi-metrics")); err == nil {
		t.Error("a history was made")
	}
}

func TestIdleProgramLeavesOnlyWithoutAScreen(t *testing.T) {
	for _, ui := range []bool{false, true} {
		synctest.Test(t, func(t *testing.T) {
			in, adapter := io.Pipe()
			defer adapter.Close()
			left := make(chan bool, 1)
			go func() { bridge.Serve(in, io.Discard, "test"); left <- true }()
			fmt.Fprint(adapter, toJSON(object{"type": "session_start", "session": object{"ui": ui, "agentDir": t.TempDir()}}))
			time.Sleep(time.Hour)
			if stayed := len(left) == 0; stayed != ui {
				t.Errorf("with ui=%v, stayed=%v", ui, stayed)
			}
		})
	}
}

func TestProgramThatHangsLeavesAfterPi(t *testing.T) {
	synctest.Test(t, func(t *testing.T) {
		unblock := make(chan struct{})
		defer close(unblock)
		stuck := writerFunc(func([]byte) { <-unblock })
		hello := toJSON(object{"type": "session_start", "session": object{"ui": true, "agentDir": t.TempDir()}})
		// If Serve did not return, synctest would report a deadlock.
		bridge.Serve(strings.NewReader(hello+linesOf(steadyRun)), stuck, "test")
	})
}

func linesOf(script string) string {
	var b strings.Builder
	for _, s := range parseSteps(script) {
		b.WriteString(s.line)
	}
	return b.String()
}

func serve(dir, input string) string {
	var out bytes.Buffer
	hello := toJSON(object{"type": "session_start", "session": object{"ui": true, "agentDir": dir}})
	bridge.Serve(strings.NewReader(hello+input), &out, "test")
	return out.String()
}

// Whatever came before it, a run that teaches nothing new gets the same line.
func FuzzNextRunIsRight(f *testing.F) {
	f.Add(linesOf("0 prompt\n5 tool count=3 every=200 block=1\n900 reply output=1e12 tools=2 durationMs=5 sent=1"))
	f.Add(linesOf("0 prompt\n1 ui_prompt_start\n2 tool_execution_start\n3 session_before_compact\n4 saved\n5 agent_settled"))
	f.Add(linesOf("0 prompt") + `{"type":"deltas","at":1,"kind":"text_delta","deltas":[9223372036854775807,9223372036854775807,-1,-1,5]}`)
	f.Add("{\n[]\nnull\n\xff\n{\"type\":\"message_end\",\"entry\":7}\n{\"type\":\"agent_start\",\"at\":1e300}")
	dir := f.TempDir()
	write(f, filepath.Join(dir, "pi-metrics.json"), `{"working": "{tps} {phase} {model_time}"}`)
	next := linesOf(strings.Replace(steadyRun, "reply", "reply model=unseen-by-the-fuzzer", 1))
	f.Fuzz(func(t *testing.T, before string) {
		if strings.Contains(strings.ToLower(before), "view") || strings.Contains(before, "complete") {
			t.Skip("reads the disk")
		}
		out := serve(dir, before+"\n"+next)
		if !strings.HasSuffix(out, steadyLine+"\"}\n"+`{"type":"closing"}`+"\n"+`{"type":"bye"}`+"\n") || strings.Contains(out, "NaN") || strings.Contains(out, "Inf") {
			t.Errorf("got %s", out)
		}
	})
}

// The time per delta should not grow with the response.
func BenchmarkLongResponse(b *testing.B) {
	dir := b.TempDir()
	write(b, filepath.Join(dir, "pi-metrics.json"), `{"working": "{tps}"}`)
	for _, n := range []int{10_000, 100_000, 1_000_000} {
		var input strings.Builder
		input.WriteString(linesOf("0 prompt"))
		var pairs []int
		for i := range 25 {
			pairs = append(pairs, i*10_000, 4)
		}
		for i := 0; i < n; i += 25 {
			input.WriteString(toJSON(object{"type": "deltas", "at": 1000 + i*10, "kind": "text_delta", "deltas": pairs}))
		}
		input.WriteString(linesOf(fmt.Sprintf("%d reply output=%d\n%[1]d agent_settled", 1000+n*10, n)))
		b.Run(fmt.Sprint(n), func(b *testing.B) {
			for b.Loop() {
				if out := serve(dir, input.String()); !strings.Contains(out, "TPS 100.0 ") {
					b.Fatal(out)
				}
			}
			b.ReportMetric(float64(b.Elapsed().Nanoseconds())/float64(b.N*n), "ns/delta")
		})
	}
}
