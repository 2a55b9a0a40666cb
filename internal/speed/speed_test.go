package speed_test

import (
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
	var findable, all synth.Score
	for _, shape := range synth.Shapes {
		var score synth.Score
		for seed := range uint64(100) {
			run := synth.Generate(shape, 5000+seed)
			score.Add(run)
			all.Add(run)
			if !shape.Blind {
				findable.Add(run)
			}
		}
		switch {
		case shape.Blind && score.Marked < score.Runs:
			t.Errorf("%s: only %d of %d figures have ≈", shape.Name, score.Marked, score.Runs)
		case !shape.Blind && score.Within < 90:
			t.Errorf("%s: only %d of %d figures are within 10%%", shape.Name, score.Within, score.Runs)
		}
	}
	if promised := all.Runs - all.Marked; all.Broken*100 > promised {
		t.Errorf("%d of %d figures without ≈ are off by more than 10%%", all.Broken, promised)
	}
	if findable.Marked*10 > findable.Runs {
		t.Errorf("%d of %d findable rates have ≈", findable.Marked, findable.Runs)
	}
	if ours, others := findable.Mean(); ours > slices.Min(others)/10 {
		t.Errorf("mean error %.3f, against %.3f", ours, others)
	}
}

// even returns n deltas that come step apart after a wait of one second.
func even(n int, step time.Duration, size int32, kind speed.Kind) []speed.Delta {
	deltas := make([]speed.Delta, n)
	for i := range deltas {
		deltas[i] = speed.Delta{At: time.Second + time.Duration(i)*step, Size: size, Kind: kind, Call: kind == speed.Tool && i == 0}
	}
	return deltas
}

func streamOf(deltas []speed.Delta, output int64) speed.Stream {
	s := speed.Stream{Deltas: deltas, End: deltas[len(deltas)-1].At, Output: output}
	if deltas[0].Call {
		s.Calls = 1
	}
	return s
}

func near100(t *testing.T, r speed.Rate, tolerance float64, basis speed.Basis) {
	t.Helper()
	if math.Abs(r.PerSecond()/100-1) > tolerance || r.Basis != basis {
		t.Errorf("%.1f on basis %d, want 100 on basis %d", r.PerSecond(), r.Basis, basis)
	}
}

func TestLiveRateAfterOneSecond(t *testing.T) {
	for _, tokenSize := range []int32{1, 3, 4, 5, 6} {
		near100(t, speed.Model{}.Live(even(100, 10*time.Millisecond, tokenSize, speed.Text)), 0.25, speed.Estimated)
	}
	for _, tenTokens := range []int32{31, 40, 49} {
		near100(t, speed.Model{}.Live(even(10, 100*time.Millisecond, tenTokens, speed.Text)), 0.25, speed.Estimated)
	}
}

func TestLiveRateUsesTheTokenSizeSeenBefore(t *testing.T) {
	dense := even(60, 100*time.Millisecond, 25, speed.Text)
	_, m := speed.Model{}.Measure(streamOf(dense, 600))
	near100(t, m.Live(dense[:10]), 0.25, speed.Estimated)
}

func TestFramingIsLearned(t *testing.T) {
	const framing = 80
	call := func(chunks int) speed.Stream {
		return streamOf(even(chunks, 50*time.Millisecond, 17, speed.Tool), int64(5*chunks+framing))
	}
	first, m := speed.Model{}.Measure(call(10))
	if first.Basis != speed.Estimated {
		t.Errorf("a lone short call has basis %d", first.Basis)
	}
	_, m = m.Measure(streamOf(even(40, 50*time.Millisecond, 17, speed.Text), 200))
	for _, chunks := range []int{6, 20, 8, 12} {
		_, m = m.Measure(call(chunks))
	}
	short, _ := m.Measure(call(10))
	near100(t, short, 0.05, speed.Estimated)
	long, _ := m.Measure(call(100))
	near100(t, long, 0.02, speed.Measured)
}

func TestSingleTokenDeltasAreLearned(t *testing.T) {
	_, m := speed.Model{}.Measure(streamOf(even(50, 10*time.Millisecond, 4, speed.Text), 50))
	r, _ := m.Measure(streamOf(even(40, 10*time.Millisecond, 4, speed.Tool), 60))
	near100(t, r, 0.001, speed.Measured)
}

func TestAModelThatSummarizedOnceStaysSuspect(t *testing.T) {
	deltas := even(60, 50*time.Millisecond, 20, speed.Text)
	for i := range 20 {
		deltas[i].Kind = speed.Thinking
	}
	slight := streamOf(deltas, 300)
	if r, _ := (speed.Model{}).Measure(slight); r.Basis != speed.Measured {
		t.Fatalf("with no sign of a summary, the basis is %d", r.Basis)
	}
	_, m := speed.Model{}.Measure(streamOf(deltas, 900))
	r, _ := m.Measure(slight)
	near100(t, r, 0.01, speed.Estimated)
}

func TestWhatIsOnlySuspectHasTheMark(t *testing.T) {
	summary := even(60, 50*time.Millisecond, 20, speed.Text)
	summary[0].Kind = speed.Thinking
	held := append(even(50, 10*time.Millisecond, 4, speed.Text), speed.Delta{At: 2300 * time.Millisecond, Size: 60, Kind: speed.Tool, Call: true})
	for name, s := range map[string]speed.Stream{
		"a sixth more tokens than uncounted thinking shows": streamOf(summary, 350),
		"a fifth more tokens than single-token deltas":      streamOf(even(150, 10*time.Millisecond, 4, speed.Text), 180),
		"a call held back for longer than it took to make":  streamOf(held, 75),
	} {
		if r, _ := (speed.Model{}).Measure(s); r.Basis != speed.Estimated {
			t.Errorf("%s: %.1f on basis %d", name, r.PerSecond(), r.Basis)
		}
	}
}

func TestGenerationRightAfterALongPauseCounts(t *testing.T) {
	deltas := even(50, 10*time.Millisecond, 4, speed.Text)
	for i := range deltas[5:] {
		deltas[5+i].At += 12 * time.Second
	}
	r, _ := speed.Model{}.Measure(streamOf(deltas, 50))
	near100(t, r, 0.01, speed.Estimated)
}

func anyStream(t *rapid.T) speed.Stream {
	var s speed.Stream
	for range rapid.IntRange(0, 40).Draw(t, "deltas") {
		s.End += time.Duration(rapid.SampledFrom([]int{0, 1, 10, 11, 80, 400, 501, 9000}).Draw(t, "gap")) * time.Millisecond
		d := speed.Delta{At: s.End, Size: rapid.Int32Range(1, 300).Draw(t, "size"), Kind: speed.Kind(rapid.Uint8Max(2).Draw(t, "kind"))}
		if d.Call = d.Kind == speed.Tool && rapid.Bool().Draw(t, "call"); d.Call {
			s.Calls++
		}
		s.Deltas = append(s.Deltas, d)
	}
	s.End += time.Duration(rapid.IntRange(1, 500).Draw(t, "tail")) * time.Millisecond
	s.Output, s.Reasoning = rapid.Int64Range(1, 3000).Draw(t, "output"), rapid.Int64Range(0, 3000).Draw(t, "reasoning")
	return s
}

func TestAnyRateIsFiniteAndNoLowerThanTheWholeRequest(t *testing.T) {
	rapid.Check(t, func(t *rapid.T) {
		var m speed.Model
		for range 3 {
			s := anyStream(t)
			var r speed.Rate
			r, m = m.Measure(s)
			if floor := float64(s.Output) / s.End.Seconds(); !(r.PerSecond() >= floor*0.999999) || math.IsInf(r.PerSecond(), 0) || r.Time > s.End {
				t.Fatalf("%+v, with a floor of %v", r, floor)
			}
			s.Late = time.Duration(rapid.Int64Range(0, int64(s.End)).Draw(t, "late"))
			if late, _ := m.Measure(s); !(late.PerSecond() > 0) || math.IsInf(late.PerSecond(), 0) {
				t.Fatalf("%+v when late", late)
			}
			if live := m.Live(s.Deltas).PerSecond(); !(live >= 0) || math.IsInf(live, 0) {
				t.Fatalf("live rate %v", live)
			}
		}
	})
}

func TestWaitsAndStallsDoNotChangeTheRate(t *testing.T) {
	rapid.Check(t, func(t *rapid.T) {
		perDelta := rapid.IntRange(1, 10).Draw(t, "tokens per delta")
		step := time.Duration(rapid.IntRange(10, 200).Draw(t, "step")) * time.Millisecond
		deltas := even(200, step, int32(4*perDelta), speed.Text)
		from := rapid.IntRange(0, 199).Draw(t, "from")
		stall := time.Duration(rapid.IntRange(1000, 20_000).Draw(t, "stall")) * time.Millisecond
		for i := range deltas[from:] {
			deltas[from+i].At += stall
		}
		r, _ := speed.Model{}.Measure(streamOf(deltas, int64(200*perDelta)))
		if want := float64(perDelta) / step.Seconds(); math.Abs(r.PerSecond()/want-1) > 0.01 {
			t.Fatalf("%v, want %v", r.PerSecond(), want)
		}
	})
}
