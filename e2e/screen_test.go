package e2e

import (
	"fmt"
	"path/filepath"
	"regexp"
	"strings"
	"testing"

	"pi-metrics/internal/testkit/fakemodel"
)

func say(text string) fakemodel.Reply { return fakemodel.After(0, 1000).Write(text) }

func TestLinesOutliveStatusesAndThemes(t *testing.T) {
	t.Parallel()
	for _, mode := range []string{"fullscreen", "regular"} {
		t.Run(mode, func(t *testing.T) {
			w := newWorld(t, say("one"), say("two, two"), say("three, three"))
			settings := filepath.Join(w.AgentDir, "settings.json")
			w.write(settings, strings.Replace(w.read(settings), "{", fmt.Sprintf(`{"tuiMode":%q,`, mode), 1))
			models := filepath.Join(w.AgentDir, "models.json")
			w.write(models, strings.Replace(w.read(models), `"models":[`, `"models":[{"id":"other"},`, 1))
			w.Env = append(w.Env, "COLORTERM=truecolor") // in 256 colours, the themes have the same dim
			w.open("-e", extension("helper.ts"))
			for i, then := range []struct{ keys, status string }{
				{escape + "[Z", "Thinking level"},
				{"\x0f", "Tool output"},
				{"/model demo/other\r", "Model: other"},
			} {
				w.enter("hello")
				w.line(i + 1)
				w.term.Type(then.keys)
				w.await(then.status, 1)
			}

			before := w.term.StyleOf("Worked for").Fg
			w.enter("/light")
			w.eventually("the line took the footer's new colour", func() bool {
				dim := w.term.StyleOf("~/project").Fg
				return dim != before && w.term.StyleOf("Worked for").Fg == dim
			})
			w.await(`(?s) one\s+Worked for [^\n]* out 1 .* two, two\s+Worked for [^\n]* out 2 .* three, three\s+Worked for [^\n]* out 3 `, 1)
		})
	}
}

func TestLineWraps(t *testing.T) {
	w := newWorld(t, say("hi"))
	w.configure(`{"cost": false, "format": "` + strings.Repeat("速さ {turns} ", 40) + `\nend"}`)
	w.open()
	w.enter("hello")
	w.await(`\n end`, 1)
	w.term.Type(escape + "[Z")
	w.await("Thinking level", 1)
	w.await(`速\s*さ\s+1`, 40)
}

func TestLineBreaksBetweenItsParts(t *testing.T) {
	w := newWorld(t, plain)
	w.open()
	w.must(w.term.Resize(80, 40))
	w.enter("hello")
	w.await(`\n Worked for \S+ · TPS \S+ tok/s · TTFT \S+ · in 1K · out 100 *\n cost \$0.004500`, 1)
	w.must(w.term.Resize(25, 40))
	w.await(`\n Worked for \S+ *\n TPS \S+ tok/s *\n TTFT \S+ · in 1K *\n out 100 *\n cost \$0.004500`, 1)
	w.must(w.term.Resize(120, 40))
	w.await(regexp.QuoteMeta(plainCounts), 1)
}

func TestLineIsAPlainStatusInAStrangeTree(t *testing.T) {
	w := newWorld(t, plain)
	w.Env = append(w.Env, "CALLS="+w.Dir+"/calls")
	w.start(w.Pi("-e", extension("spy.ts")))
	w.nextRunIsRight(1)
	w.term.Type(escape + "[Z")
	w.await("Thinking level", 1)
	w.shows("Worked for", 0)
	w.nextRunIsRight(1)
}

func TestLineComesBeforeAPromptSentAtSettle(t *testing.T) {
	w := newWorld(t, say("first reply"), say("second reply"))
	w.open("-e", extension("helper.ts"))
	w.enter("/chain")
	w.await(`(?s)first reply\s+Worked for.*chained prompt.*second reply\s+Worked for`, 1)
	w.shows(ourWarn, 0)
}

func TestLineOfAPromptSentAtTheSessionsStart(t *testing.T) {
	w := newWorld(t, plain)
	w.start(w.Pi("-e", extension("early.ts"), "-e", root, "-e", extension("late.ts")))
	w.rightLine(1, plainCounts)
	w.shows("overtaken", 0)
}

func TestLineIsAPlainStatusIfItsCodeCannotLoad(t *testing.T) {
	w := newWorld(t, plain)
	dir, _ := w.spied()
	w.write(filepath.Join(dir, "extension", "line.ts"), "class Line extends undefined {}")
	w.start(w.Pi("-e", dir))
	w.nextRunIsRight(1)
	w.shows(ourWarn, 0)
}
