package speed_test

import (
	"fmt"
	"math"
	"slices"
	"testing"
	"time"

	"pgregory.net/rapid"

	"pi-metrics/internal/speed"
	_ "pi-metrics/internal/testkit/seeded"
	"pi-metrics/internal/testkit/synth"
)

func TestAccuracy(t *testing.T) {
	// The most mean error and the most figures with ≈, in percent, where either is above the usual.
	// Thinking is on and the model is new, so text with many tokens to the byte is marked.
	type limit struct {
		miss   float64
		marked int
	}
	usual := limit{0.6, 3}
	limits := map[string]limit{
		"claude-coding":        {2, 5},
		"claude-counted":       {1.9, 10},
		"claude-omitted":       {0.8, 3},
		"claude-held-calls":    {2.8, 4},
		"gpt-gateway":          {1.1, 12},
		"deepseek-gateway":     {2.5, 3},
		"gemini-calls":         {3.9, 100},
		"few-large-chunks":     {1.4, 20},
		"dense-text":           {1, 55},
		"large-first-chunk":    {1, 8},
		"buffering-proxy":      {1.5, 12},
		"late-usage":           {0.7, 8},
		"short-tool-calls":     {2.5, 60},
		"mixture":              {3.8, 29},
		"gemini-answer":        {0.6, 9},
		"steady":               {0.6, 8},
		"very-fast":            {0.6, 9},
		"server-pause":         {0.6, 10},
		"slow-catch-up":        {0.6, 11},
		"text-then-tool-calls": {0.6, 44},
		"buffered-tool-call":   {0.6, 47},
		"summarized-no-count":  {7.7, 54},
		"hidden-no-count":      {6.6, 61},
		"lone-tool-call":       {8.4, 92},
		"all-at-once":          {21.8, 100},
	}
	var all synth.Score
	for _, shape := range synth.Shapes {
		var score synth.Score
		for seed := range uint64(100) {
			result := synth.Measure(synth.Generate(shape, 5000+seed))[0]
			score.Add(result)
			all.Add(result)
		}
		want, ok := limits[shape.Name]
		if !ok {
			want = usual
		}
		if miss, _ := score.Mean(); 100*miss > want.miss || score.Marked > want.marked {
			t.Errorf("%s: a mean error of %.2f%% with %d marked, against %v", shape.Name, 100*miss, score.Marked, want)
		}
	}
	if promised := all.Runs - all.Marked; all.Broken*100 > promised {
		t.Errorf("%d of %d figures without ≈ are off by more than 10%%", all.Broken, promised)
	}
}

func TestLiveRateAfterTwoSeconds(t *testing.T) {
	// Claude's pace so early is often not that of its whole answer.
	for name, least := range map[string]int{"claude-answer": 80, "gemini-answer": 90, "steady": 90} {
		shape := synth.Shapes[slices.IndexFunc(synth.Shapes, func(s synth.Shape) bool { return s.Name == name })]
		var within int
		for seed := range uint64(100) {
			run := synth.Generate(shape, seed)
			deltas := run.Responses[0].Deltas
			until := deltas[0].At + 2*time.Second
			deltas = slices.DeleteFunc(deltas, func(d speed.Delta) bool { return d.At > until })
			if run.Error(new(speed.Model).Live(deltas).PerSecond()) <= 0.25 {
				within++
			}
		}
		if within < least {
			t.Errorf("%s: %d of 100 are within 25%%", name, within)
		}
	}
}

func anyStream(t *rapid.T) speed.Stream {
	var s speed.Stream
	for range rapid.IntRange(0, 40).Draw(t, "deltas") {
		s.End += time.Duration(rapid.SampledFrom([]int{0, 1, 10, 11, 80, 400, 501, 9000}).Draw(t, "gap")) * time.Millisecond
		d := speed.Delta{At: s.End, Size: rapid.Int32Range(1, 300).Draw(t, "size"), Kind: speed.Kind(rapid.Uint8Max(2).Draw(t, "kind"))}
		d.Call = d.Kind == speed.Tool && rapid.Bool().Draw(t, "call")
		s.Deltas = append(s.Deltas, d)
	}
	s.End += time.Duration(rapid.IntRange(1, 500).Draw(t, "tail")) * time.Millisecond
	sometimes := rapid.OneOf(rapid.Just[int64](0), rapid.Int64Range(0, int64(s.End)))
	s.Opened, s.Closed = time.Duration(sometimes.Draw(t, "opened")), time.Duration(sometimes.Draw(t, "closed"))
	s.Late, s.Withheld = time.Duration(sometimes.Draw(t, "late")), rapid.Bool().Draw(t, "withheld")
	s.ThinkingOff, s.NonASCII = rapid.Bool().Draw(t, "off"), rapid.IntRange(0, len(s.Deltas)).Draw(t, "non-ASCII")
	s.Output, s.Reasoning = rapid.Int64Range(1, 3000).Draw(t, "output"), rapid.Int64Range(0, 3000).Draw(t, "reasoning")
	return s
}

func TestAnyRateIsFiniteAndHardlyBelowTheWholeRequest(t *testing.T) {
	rapid.Check(t, func(t *rapid.T) {
		var (
			m        speed.Model
			streams  = rapid.SliceOfN(rapid.Custom(anyStream), 1, 8).Draw(t, "streams")
			readings []speed.Reading
		)
		for _, s := range streams {
			before := slices.Clone(s.Deltas)
			readings = append(readings, m.Measure(s))
			if live := m.Live(s.Deltas).PerSecond(); !(live >= 0) || math.IsInf(live, 0) || !slices.Equal(before, s.Deltas) {
				t.Fatalf("the live rate is %v, or the deltas were modified", live)
			}
		}
		for i, r := range speed.Judge(readings) {
			s := streams[i]
			if floor := float64(s.Output) / s.End.Seconds(); !(r.PerSecond() >= floor*0.94) || math.IsInf(r.PerSecond(), 0) || r.Time > s.End {
				t.Fatalf("%+v, with a floor of %v", r, floor)
			}
		}
	})
}

func TestWaitsAndStallsDoNotChangeTheRate(t *testing.T) {
	rapid.Check(t, func(t *rapid.T) {
		perDelta := rapid.IntRange(1, 10).Draw(t, "tokens per delta")
		step := rapid.IntRange(10, 200).Draw(t, "step")
		from := rapid.IntRange(1, 199).Draw(t, "from")
		stall := rapid.IntRange(1000, 20_000).Draw(t, "stall")
		s := stream(200*perDelta, text(1000, from, step, 4*perDelta), text(1000+from*step+stall, 200-from, step, 4*perDelta))
		if got, want := rate(s).PerSecond(), float64(1000*perDelta)/float64(step); math.Abs(got/want-1) > 0.01 {
			t.Fatalf("%v, want %v", got, want)
		}
	})
}

func BenchmarkMeasure(b *testing.B) {
	for _, n := range []int{10_000, 1_000_000} {
		// Each gap is long enough to be searched for a backlog, and there are two windows to compare.
		s := stream(3*n, thinking(1000, n/2, 110, 4), text(1000+55*n, n/2, 110, 4))
		s.Reasoning = int64(5 * n / 2)
		b.Run(fmt.Sprint(n), func(b *testing.B) {
			for b.Loop() {
				rate(s)
			}
			b.ReportMetric(float64(b.Elapsed())/float64(b.N*n), "ns/delta")
		})
	}
}
