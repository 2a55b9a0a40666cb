package e2e

import (
	"encoding/json"
	"flag"
	"fmt"
	"math"
	"os"
	"slices"
	"testing"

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
		file, err := os.Open(*recordings)
		if err != nil {
			t.Fatal(err)
		}
		defer file.Close()
		if runs, err = synth.ReadRecordings(file); err != nil {
			t.Fatal(err)
		}
		return slices.CompactFunc(runs, func(a, b synth.Run) bool { return a.Shape == b.Shape })
	}
	few := []string{"very-fast", "buffering-proxy", "summarized-reasoning", "short-tool-calls", "buffered-tool-call"}
	for _, shape := range synth.Shapes {
		if *allShapes && !shape.Blind || slices.Contains(few, shape.Name) {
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
			t.Logf("%s for a true %.1f: %+.1f%%", l.tps, run.Rate, 100*(last.TPS/run.Rate-1))
			if math.Abs(last.TPS/run.Rate-1) > 0.1 || l.tps != fmt.Sprintf("%.1f", last.TPS) && l.tps != fmt.Sprintf("≈%.1f", last.TPS) {
				t.Fail()
			}
		})
	}
}
