package e2e

import (
	"net/http"
	"path/filepath"
	"strings"
	"testing"
	"time"

	"pi-metrics/internal/testkit/fakemodel"
	"pi-metrics/internal/testkit/pitest"
)

func TestTimerAndLine(t *testing.T) {
	w := newWorld(t, fakemodel.Say(time.Second, 200, 100).WithInput(12_200))
	w.open()
	w.enter("hello")
	w.await(`Working \(1s\)`, 1)
	w.await(`Working \(2s\)`, 1)
	l := w.rightLine(1, "in 12.2K · out 200 · cost $0.039600")
	w.near("TPS", strings.TrimPrefix(l.tps, "≈"), 100, 10)
	w.about("elapsed", l.elapsed, 3)
	w.about("TTFT", l.ttft, 1)
	// Pi's footer is in the theme's dim colour.
	if got, dim := w.term.StyleOf("Worked for"), w.term.StyleOf("~/project"); got.Fg == nil || got.Fg != dim.Fg || got.Bg != nil {
		t.Errorf("the line's style is %+v, and the footer's %+v", got, dim)
	}
	if session := w.read(w.sessionFiles()[0]); strings.Contains(session, "Worked for") || strings.Contains(session, `"custom`) {
		t.Errorf("the session holds something of ours:\n%s", session)
	}
}

func TestToolLoopWithSteeringAndAFollowUp(t *testing.T) {
	w := newWorld(t, shell("echo in-$((1+1))-tool; sleep 2"), plain)
	w.open()
	w.enter("hello")
	w.await("in-2-tool", 1)
	w.enter("steer")
	w.term.Type("follow up" + escape + "\r")
	w.about("elapsed", w.rightLine(1, "in 3K · out 231 · cost $0.012465").elapsed, 4.9)
}

func TestFailures(t *testing.T) {
	broken := fakemodel.Say(200*time.Millisecond, 10, 100)
	broken.Breaks = true
	w := newWorld(t,
		broken, fakemodel.Say(2*time.Second, 100, 100).WithInput(1000),
		fakemodel.Reply{Status: http.StatusBadRequest},
		fakemodel.Reply{Status: http.StatusServiceUnavailable},
		plain)
	w.open()

	w.enter("retried")
	l := w.rightLine(1, plainCounts)
	w.about("elapsed", l.elapsed, 4.8)
	w.about("TTFT", l.ttft, 0.2)

	w.enter("failed")
	w.line(2)
	w.enter("stopped in the back-off")
	w.await("Retrying", 1)
	w.term.Type(escape)
	w.line(3)
	w.shows("TPS n/a tok/s · TTFT n/a · in 0 · out 0", 2)
	w.nextRunIsRight(4)
}

func TestEscape(t *testing.T) {
	w := newWorld(t, endless, shell("echo in-$((1+1))-tool; sleep 60"), plain)
	w.open()
	w.enter("in a stream")
	w.await("and on", 2)
	w.term.Type(escape)
	if l := w.line(1); l.tps != "n/a" || l.counts != "in n/a · out n/a" {
		t.Errorf("%+v", l)
	}
	w.enter("in a tool")
	w.await("in-2-tool", 1)
	w.term.Type(escape)
	if l := w.line(2); l.counts != "in 1K · out 32 · cost $0.003480" {
		t.Errorf("%+v", l)
	}
	w.nextRunIsRight(3)
}

func TestARunWithNoInputAfterAnInputWithNoRun(t *testing.T) {
	w := newWorld(t, plain)
	w.open("-e", extension("helper.ts"))
	w.enter("swallow")
	w.await("swallowed", 1)
	time.Sleep(1500 * time.Millisecond)
	w.enter("/poke")
	w.about("elapsed", w.rightLine(1, plainCounts).elapsed, 1.2)
}

func TestCompactionBeforeThePrompt(t *testing.T) {
	w := newWorld(t, plain.WithInput(190_000), plain)
	settings := filepath.Join(w.AgentDir, "settings.json")
	compacting := w.read(settings)
	w.write(settings, strings.Replace(compacting, `"keepRecentTokens":1`, `"enabled":false`, 1))
	w.output(w.Pi("-p", "fill the context"))
	w.write(settings, compacting)

	w.configure(`{"format": "Worked for {elapsed} · TPS {tps} tok/s · TTFT {ttft} · {total_cost}"}`)
	w.open("--continue")
	w.enter("hello")
	l := w.rightLine(1, "$0.010950 · cost $0.004500")
	w.about("elapsed", l.elapsed, 1.8)
	w.about("TTFT", l.ttft, 0.2)
}

func TestLiveIndicatorAndConfigEdits(t *testing.T) {
	thinker := fakemodel.After(time.Second, 100).Think(strings.Repeat("hmm ", 150)).Call("bash", `{"command":"sleep 1"}`)
	w := newWorld(t, thinker, plain)
	w.configure("\uFEFF{\r\n\"working\": \"[{phase} {tps}]\", \"cost\": 1}\r\n")
	w.open()
	w.enter("hello")
	w.await(`\[waiting n/a\]`, 1)
	w.await(`\[thinking ≈\d+\.\d\]`, 1)
	w.await(`\[running tools`, 1)
	w.await(`\[writing ≈`, 1)
	w.line(1)

	// Pi's own message is back, and is left alone.
	w.configure(`{"working": "", "format": "{turns} turn", "cost": 1}`)
	w.enter("again")
	w.await(`Working[^(]*\n`, 1)
	w.await(`1 turn · cost`, 1)
	w.shows(ourWarn, 1)
}

func TestModesWithoutAScreen(t *testing.T) {
	w := newWorld(t,
		fakemodel.After(0, 1000).Call("subagent", `{"task": "SECRET"}`).WithInput(190_000),
		fakemodel.After(0, 1000).Think("SECRET").Write("SECRET"))
	w.configure(`{"format": 1}`)
	dir, log := w.spied()

	if out := w.output(w.Pi("-e", dir, "-e", extension("helper.ts"), "-p", "SECRET")); out != "SECRET\n" {
		t.Errorf("print mode wrote %q", out)
	}
	w.awaitNoProgram()
	events := w.output(w.Pi("-e", dir, "--mode", "json", "SECRET"))
	w.awaitNoProgram()
	events += w.rpc(w.Pi("-e", dir, "--mode", "rpc"), pitest.Object{"type": "prompt", "message": "SECRET"}, `"agent_settled"`)
	for _, ours := range []string{"Worked", "Working", "pi-metrics:", "extension_ui_request"} {
		if strings.Contains(events, ours) {
			t.Errorf("the events hold %q", ours)
		}
	}
	w.awaitNoProgram()

	if got := w.report(); got.Responses != 4 {
		t.Errorf("%+v", got)
	}
	sent, history := w.read(log), w.read(filepath.Join(w.AgentDir, "pi-metrics", "history.db"))
	// The summary of a compaction is about a fox.
	for text, want := range map[string]bool{`"compaction"`: true, `"toolResult"`: true, `"kind":"subagent"`: true, "SECR": false, "fox ran": false} {
		if strings.Contains(sent+history, text) != want {
			t.Errorf("%s should be sent: %v. The adapter sent:\n%s", text, want, sent)
		}
	}
}
