package e2e

import (
	"encoding/json"
	"fmt"
	"net/http"
	"slices"
	"strings"
	"testing"
	"time"

	"pi-metrics/internal/testkit/fakemodel"
	"pi-metrics/internal/testkit/pitest"
)

const right, left = escape + "[C", escape + "[D"

func (w *world) closeView() {
	w.term.Type(escape)
	w.eventually("the view closed", func() bool { return !strings.Contains(w.term.Text(), "Esc close") })
}

func TestMetricsView(t *testing.T) {
	w := newWorld(t, plain, shell("echo in-$((1+1))-tool; sleep 2"), plain)
	w.configure(`{"format": "[waited {wait_time}]"}`)
	w.open()
	w.enter("hello")
	w.await(`\[waited`, 1)
	session := w.read(w.sessionFiles()[0])

	w.enter("/metrics")
	w.await(`(?s)\[session\].*\$0.0045 in 1 run`, 1)
	got := w.term.StyleOf("models")
	dim := w.term.StyleOf("[waited")
	if got.Fg == nil || got.Fg != dim.Fg {
		t.Errorf("another tab's style is %+v, and the line's %+v", got, dim)
	}
	for _, step := range []struct{ key, shows string }{
		{right, `(?s)\[models\].*demo/m +1 +1K +100`}, {"\t", `(?s)\[days\].*\$0.0045 █`}, {right, "No tool was called"}, {right, "in 1 run"}, {left, `\[tools\]`},
	} {
		w.term.Type(step.key)
		w.await(step.shows, 1)
	}
	w.closeView()

	w.term.Type("/metrics --by day,mod")
	w.await("provider and model", 1)
	w.term.Type("\t")
	w.await("/metrics --by day,model", 1)
	w.enter(` --on "this month"`)
	w.await(`(?s)Usage by day and model.*demo/m`, 1)
	w.closeView()
	w.enter("/metrics --sort size")
	w.await("Try --sort .*cost", 1)
	w.closeView()
	w.shows("[waited", 1)
	if w.read(w.sessionFiles()[0]) != session {
		t.Error("the session was changed")
	}

	// The view is not a dialog that the run waits for.
	w.enter("again")
	w.await("in-2-tool", 1)
	w.enter("/metrics last")
	w.await("Last run", 1)
	w.await(`\[waited 0.0s\]`, 2)
	w.await("▄ tools", 1) // it now shows the run that ended behind it
}

// The view's code is loaded in the background, and under Bun it is not there yet when Pi starts with the command.
func TestMetricsCanBePisFirstPrompt(t *testing.T) {
	w := newWorld(t, plain)
	w.open("/metrics")
	w.await("This session has no run yet", 1)
}

func TestMetricsOpensOnThisSessionAndFits24Rows(t *testing.T) {
	w := newWorld(t, plain, plain.WithInput(2000))
	_, err := pitest.WriteSessions(w.AgentDir+"/sessions", pitest.Plan{Files: 30, Seed: 1, Brief: true})
	w.must(err)
	w.output(w.Pi("-e", root, "-p", "here"))
	elsewhere := w.Pi("-e", root, "-p", "elsewhere")
	elsewhere.Dir = w.Dir
	w.output(elsewhere)
	w.awaitNoProgram()

	w.openSmall("--continue")
	w.enter("/metrics")
	w.await(`(?s)\[session\].*\$0.0045 in 1 run`, 1)
	w.term.Type(right + right)
	w.await(`(?s)\[days\].*Spent on:.*total .*\$\d+\.\d\d\n›`+time.Now().Format(time.DateOnly)+`.*scroll`, 1)
	w.closeView()
	w.enter("/metrics last")
	w.await(`in 1K · out 100`, 1)

	for columns := 40; columns <= 80; columns += 4 {
		runs := w.Command(pitest.Program(), "session")
		runs.Env = append(slices.Clone(runs.Env), fmt.Sprint("COLUMNS=", columns))
		if table := w.output(runs); strings.Contains(table, "TTFT") && !strings.Contains(table, "TPS") {
			t.Errorf("TPS went before TTFT:\n%s", table)
		}
	}
}

func TestASlowToolAndTwoRetries(t *testing.T) {
	w := newWorld(t, fakemodel.Reply{Status: http.StatusTooManyRequests}, fakemodel.Reply{Status: http.StatusServiceUnavailable}, shell("sleep 2; false"), plain)
	w.open()
	w.enter("hello")
	w.line(1)
	w.enter("/metrics last")
	m := w.await(`(?s)× retrying.*2 retries: #1 rate limit, waited (\S+)s · #2 overload, waited (\S+)s.*bash +1 +1 \(100%\) +\S+ +(\S+)s`, 1)[0]
	w.about("the tool's time", m[3], 2)
	w.about("the first wait", m[1], 1.5)
	w.about("the second wait", m[2], 3)
}

func TestCacheMissesArePisOwn(t *testing.T) {
	quick := fakemodel.Say(0, 5, 1000)
	w := newWorld(t, quick.WithInput(100).WithCache(50_000), quick.WithInput(51_000), quick.WithInput(500).WithCache(51_000), quick.WithInput(40_000).WithCache(12_000))
	w.open()
	for i := range 4 {
		w.enter("hello")
		w.line(i + 1)
	}
	w.enter("/session")
	pis := w.await(`Cache Re-billed: (\S+) .*?(\d+) miss`, 1)[0]
	var ours struct {
		Total struct {
			Misses int     `json:"cache_misses"`
			Cost   float64 `json:"cache_miss_cost"`
		}
	}
	w.must(json.Unmarshal([]byte(w.output(w.Command(pitest.Program(), "session", "--json"))), &ours))
	if got := fmt.Sprintf("$%.3f %d", ours.Total.Cost, ours.Total.Misses); got != pis[1]+" "+pis[2] || ours.Total.Misses != 2 {
		t.Errorf("%s, and Pi says %s", got, pis[0])
	}
}
