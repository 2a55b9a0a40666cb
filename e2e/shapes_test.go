package e2e

import (
	"encoding/json"
	"flag"
	"fmt"
	"math"
	"slices"
	"strings"
	"testing"
	"time"

	"pi-metrics/internal/testkit/fakemodel"
	"pi-metrics/internal/testkit/pitest"
	"pi-metrics/internal/testkit/synth"
)

var (
	allShapes  = flag.Bool("all-shapes", false, "play every shape, not only a few")
	recordings = flag.String("recordings", "", "play the first run of each shape in this file instead")
)

func shapeRuns(t *testing.T) (runs []synth.Run) {
	t.Helper()
	if *recordings != "" {
		runs, err := synth.ReadRecordings(*recordings)
		if err != nil {
			t.Fatal(err)
		}
		runs = slices.DeleteFunc(runs, func(r synth.Run) bool { return r.Low == 0 })
		return slices.CompactFunc(runs, func(a, b synth.Run) bool { return a.Shape == b.Shape })
	}
	few := []string{"very-fast", "buffering-proxy", "summarized-reasoning", "short-tool-calls", "buffered-tool-call"}
	for _, shape := range synth.Shapes {
		if *allShapes || slices.Contains(few, shape.Name) {
			runs = append(runs, synth.Generate(shape, 1))
		}
	}
	return runs
}

func TestShapes(t *testing.T) {
	t.Parallel()
	for _, run := range shapeRuns(t) {
		t.Run(run.Shape, func(t *testing.T) {
			var replies []fakemodel.Reply
			for _, s := range run.Responses {
				replies = append(replies, fakemodel.Play(s))
			}
			// A run that ends in a tool call needs one more reply, which measures nothing.
			w := newWorld(t, append(replies, fakemodel.Say(0, 1, 1000))...)
			w.open()
			w.enter("play")
			l := w.line(1)

			var last struct{ TPS float64 }
			w.eventually("the run was recorded", func() bool {
				w.must(json.Unmarshal([]byte(w.output(w.Command(pitest.Program(), "last", "--json"))), &last))
				return last.TPS > 0
			})
			t.Logf("%s for a true %.1f to %.1f", l.tps, run.Low, run.High)
			if strings.TrimPrefix(l.tps, "≈") != fmt.Sprintf("%.1f", last.TPS) {
				t.Errorf("the history has %.1f", last.TPS)
			}
			// Some streams do not hold their rate, and Pi is not to blame for that.
			if ideal := synth.Measure(run)[0].Ours; run.Error(last.TPS) > 0.1 && math.Abs(last.TPS/ideal.PerSecond()-1) > 0.03 {
				t.Errorf("the stream itself gives %.1f", ideal.PerSecond())
			}
		})
	}
}

// The English reply shows one token to a delta, which must not be assumed of the Japanese.
func TestJapaneseFromAVocabularyThatSplitsCharacters(t *testing.T) {
	japanese := fakemodel.After(3*time.Second, 30)
	for _, piece := range synth.Pieces("japanese") {
		japanese = japanese.WriteDelta(piece.Text, piece.Tokens)
	}
	w := newWorld(t, plain, japanese)
	w.open("--thinking", "off")
	w.nextRunIsRight(1)
	w.enter("in Japanese")
	tps := w.line(2).tps
	t.Log(tps)
	w.near("TPS", tps, 30, 1.5)
}
