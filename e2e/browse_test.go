package e2e

import (
	"strconv"
	"strings"
	"testing"
	"time"

	"pi-metrics/internal/testkit/fakemodel"
	"pi-metrics/internal/testkit/pitest"
)

const (
	up, down  = escape + "[A", escape + "[B"
	backspace = "\x7f"
)

// openSmall starts Pi with the checkout on a terminal of 80 by 24.
func (w *world) openSmall(args ...string) {
	w.Helper()
	term, err := pitest.Open(w.Pi(append(args, "-e", root)...), 80, 24)
	w.must(err)
	w.Cleanup(term.Close)
	w.term = term
	w.must(term.AwaitPi())
}

// press types keys, waits for a pattern, and returns its match and groups.
func (w *world) press(keys, pattern string) []string {
	w.Helper()
	w.term.Type(keys)
	return w.await(pattern, 1)[0]
}

func TestBrowsingFromADayToARunAndBack(t *testing.T) {
	w := newWorld(t, plain)
	_, err := pitest.WriteSessions(w.AgentDir+"/sessions", pitest.Plan{Files: 30, Seed: 1, Brief: true})
	w.must(err)
	w.openSmall()
	w.press("/metrics\r", "This session has no run yet")
	w.press(right+right, `(?s)\[days\].*total.*\n›\d{4}-`)

	// At the last row, the total has scrolled away. The tabs and the headings have not.
	w.press(strings.Repeat(down, 100), `\[days\].*\n day +resp.*\n \d{4}-`)
	row := w.press(strings.Repeat(up, 2), `\n›(\d{4}-\d\d-\d\d) .*?\$(\S+).*\n \d{4}-.*\n \d{4}-.*\n( *\n| ←→)`)
	day := row[1]
	dayCost, err := strconv.ParseFloat(row[2], 64)
	w.must(err)

	sessions := w.press("\r", `(?s)Usage by session · `+day+`.*\n total [^$]*\$(\S+).*\n›\S+ (\w+) `)
	id := sessions[2]
	w.near("the cost of the day's sessions", sessions[1], dayCost, 0.006)
	latestRun := w.press("\r", `(?s)Session `+id+`.*\n›#(\d+) .*?\n #(\d+) `)
	runBefore := latestRun[2]
	w.press(down+"\r", `(?s)Run `+runBefore+` of `+id+`.*█ responding`)

	w.press(backspace, `(?s)Session `+id+`.*\n›#`+runBefore+` `)
	w.press(backspace, `Usage by session · `+day)
	w.press(backspace, `(?s)\[days\].*\n›`+day)
	w.closeView()
}

// typeUntilNoOffers types a word at a person's pace: Pi offers it, and takes the offer away at its last letter.
func (w *world) typeUntilNoOffers(start, offer, lastLetter string) {
	w.Helper()
	w.press(start, offer)
	w.term.Type(lastLetter)
	w.eventually("the offers closed", func() bool { return !strings.Contains(w.term.Text(), offer) })
}

func TestTabCompletesASessionOfThisProject(t *testing.T) {
	w := newWorld(t, plain)
	w.output(w.Pi("--session-id", "first-one", "-p", "hello"))
	w.output(w.Pi("--session-id", "second-one", "-p", "hello"))
	w.write(w.Project+"/laptop/notes", "")
	w.open()
	w.typeUntilNoOffers("/metrics sessio", "What a session cost", "n")
	w.press(" \t", `(?s)second-o.*first-on`)
	w.press(down+"\t", "/metrics session first-on")
	w.press("\r", `(?s)Session first-on.*in 1 run`)
	w.closeView()

	// Where /metrics has nothing to offer, Tab still completes a file's name.
	w.typeUntilNoOffers("/metrics impor", "Add a directory", "t")
	w.press(" \t", "/metrics import laptop/")
}

func TestMetricsIsRefreshedWhenACompactionEnds(t *testing.T) {
	viewIsOpen := make(chan struct{})
	w := newScriptedWorld(t, func(r fakemodel.Request) fakemodel.Reply {
		isSummary := r.Number > 0
		if isSummary {
			select {
			case <-viewIsOpen:
			case <-time.After(time.Minute):
			}
		}
		return plain
	})
	w.open()
	w.enter("hello")
	w.line(1)
	w.press("/compact\r", "Compacting")
	w.press("/metrics\r", `\$0.0045 in 1 run`)
	close(viewIsOpen)
	w.await(`\$0.0090 in 1 run.*summaries \$0.0045`, 1)
}
