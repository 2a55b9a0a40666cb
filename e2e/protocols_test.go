package e2e

import (
	"os"
	"path/filepath"
	"strings"
	"testing"
	"time"

	"pi-metrics/internal/testkit/fakemodel"
)

// speak has Pi reach the model through another of its APIs.
func (w *world) speak(api string) {
	w.Helper()
	path := filepath.Join(w.AgentDir, "models.json")
	models, err := os.ReadFile(path)
	w.must(err)
	w.write(path, strings.Replace(string(models), "openai-completions", api, 1))
}

func TestProtocols(t *testing.T) {
	t.Parallel()
	var (
		start     = fakemodel.After(500*time.Millisecond, 100).WithInput(1000)
		thought   = strings.Repeat("so, ", 200)
		summary   = []string{"I should look at the files first. ", "A shell command will do for that. ", "Then I can answer the question."}
		arguments = `{"command":": ` + strings.Repeat("arg ", 56) + `"}`
		answer    = fakemodel.Say(500*time.Millisecond, 300, 200).WithInput(1000)
		uncounted = start.Ponder(200, summary...)
	)
	uncounted.Usage.Reasoning = 0
	for api, c := range map[string]struct {
		thinking fakemodel.Reply
		chunk    int // tokens
	}{
		"openai-completions":   {start.Think(thought), 1},
		"openai-responses":     {start.Ponder(200), 1},
		"anthropic-messages":   {uncounted, 25},
		"google-generative-ai": {start.Ponder(200, summary...), 25},
	} {
		t.Run(api, func(t *testing.T) {
			w := newWorld(t, c.thinking.Call("bash", arguments).InChunks(c.chunk), answer.InChunks(c.chunk))
			w.speak(api)
			w.configure(`{"working": "[{phase}]"}`)
			w.open()
			w.enter("look")
			w.await(`\[thinking\]`, 1)
			l := w.line(1)
			t.Log(l.tps)
			// The turns differ in speed, so neither gives this figure alone: 280 tokens in 2.8 s, and 300 in 1.5 s.
			w.near("TPS", strings.TrimPrefix(l.tps, "≈"), 135, 13.5)
			if l.counts != "in 2K · out 580 · cost $0.014700" {
				t.Errorf("the line ends in %q", l.counts)
			}
		})
	}
}

func TestEscapeLeavesAnthropicsCountStale(t *testing.T) {
	w := newWorld(t, endless.WithInput(1000))
	w.speak("anthropic-messages")
	w.open()
	w.enter("go on")
	w.await(strings.Repeat("and on ", 8), 1)
	w.term.Type(escape)
	if l := w.line(1); l.tps != "n/a" || !strings.HasPrefix(l.counts, "in 1K · out n/a") {
		t.Errorf("the line is %+v", l)
	}
}
