package stats

import (
	"math"
	"math/rand/v2"
	"slices"
	"testing"
	"time"
)

var today = time.Date(2026, 11, 30, 0, 0, 0, 0, time.UTC)

func daysAgo(n int) time.Time { return today.AddDate(0, 0, -n) }

// A stretch is some days on which every time is multiplied by a factor. With 0, the model is not used.
type stretch struct {
	days   int
	factor float64
}

// daysOf returns the stretches one after another, up to today.
func daysOf(responsesOfDay func() []Response, stretches ...stretch) []Day {
	var factors []float64
	for _, s := range stretches {
		factors = append(factors, slices.Repeat([]float64{s.factor}, s.days)...)
	}
	var days []Day
	for i, factor := range factors {
		if factor == 0 {
			continue
		}
		day := Day{Date: daysAgo(len(factors) - 1 - i)}
		for _, r := range responsesOfDay() {
			r.Duration, r.TTFT, r.MeasuredTime = r.Duration*factor, r.TTFT*factor, r.MeasuredTime*factor
			day.Add(r, 100)
		}
		days = append(days, day)
	}
	return days
}

// steady returns watched responses with no noise, so that only the allowance for days decides.
func steady() []Response {
	responses := slices.Repeat(exact(100, 300, 500, 700, 900), 4)
	for i, r := range responses {
		responses[i].TTFT, responses[i].MeasuredTokens, responses[i].MeasuredTime = 2, r.Output, r.Output/100
	}
	return responses
}

func TestTrend(t *testing.T) {
	for name, c := range map[string]struct {
		stretches []stretch
		want      Outcome
		since     int // days ago
	}{
		"no change":                           {[]stretch{{70, 1}}, NotSlower, 13},
		"faster":                              {[]stretch{{56, 1}, {14, 0.5}}, NotSlower, 13},
		"halved two weeks ago":                {[]stretch{{56, 1}, {14, 2}}, Slower, 13},
		"halved five weeks ago":               {[]stretch{{35, 1}, {35, 2}}, Slower, 34},
		"halved three days ago":               {[]stretch{{30, 1}, {3, 2}}, Slower, 2},
		"halved after a break":                {[]stretch{{5, 1}, {30, 0}, {5, 2}}, Slower, 4},
		"slow again after a recovery":         {[]stretch{{15, 1}, {20, 3}, {21, 1}, {14, 1.7}}, Slower, 13},
		"slow until three days ago":           {[]stretch{{56, 1}, {11, 2}, {3, 1}}, Recovered, 13},
		"a third slower for three days":       {[]stretch{{30, 1}, {3, 1.33}}, MaybeSlower, 2},
		"a fifth slower for three days":       {[]stretch{{30, 1}, {3, 1.2}}, NotSlower, 13},
		"a sixth slower for two weeks":        {[]stretch{{56, 1}, {14, 1.16}}, MaybeSlower, 13},
		"an eighth slower for two weeks":      {[]stretch{{56, 1}, {14, 1.125}}, NotSlower, 13},
		"six days are cut in half":            {[]stretch{{6, 1}}, NotSlower, 2},
		"six days cannot rule a slowdown out": {[]stretch{{3, 1}, {3, 1.25}}, Unknown, 0},
		"five days":                           {[]stretch{{2, 1}, {3, 2}}, Unknown, 0},
		"only two recent days":                {[]stretch{{30, 1}, {20, 2}, {12, 0}}, Unknown, 0},
		"no recent day":                       {[]stretch{{30, 1}, {20, 2}, {14, 0}}, Unknown, 0},
	} {
		for metricName, metric := range map[string]*Metric{"measured": MeasuredSpeed, "estimated": EstimatedSpeed, "TTFT": TTFT} {
			got := metric.Trend(daysOf(steady, c.stretches...), daysAgo(RecentDays-1))
			isRightDay := c.want == Unknown || got.Since.Equal(daysAgo(c.since))
			if got.Outcome != c.want || !isRightDay {
				t.Errorf("%s, %s: %+v; want outcome %d since %d days ago", name, metricName, got, c.want, c.since)
			}
		}
	}
}

func TestSpeedTrendComparesLikeWithLike(t *testing.T) {
	unwatch := func(days []Day) {
		for _, day := range days {
			for i := range day.Responses {
				day.Responses[i].MeasuredTokens, day.Responses[i].MeasuredTime = 0, 0
			}
		}
	}
	days := daysOf(steady, stretch{26, 1}, stretch{14, 2})
	expect := func(situation string, want *Metric) {
		t.Helper()
		got := SpeedTrend(days, daysAgo(RecentDays-1))
		if got.Outcome != Slower || got.Metric != want || math.Abs(got.Slowdown().Value-2) > 0.01 {
			t.Errorf("%s: %+v", situation, got)
		}
	}
	unwatch(days[:4])
	expect("nine days in ten were watched", MeasuredSpeed)
	unwatch(days[:30])
	expect("only slow days were watched", EstimatedSpeed)

	days = daysOf(func() []Response { return slices.Repeat(steady()[:1], 20) }, stretch{26, 1}, stretch{14, 2})
	unwatch(days[:10])
	expect("the lengths give no estimate", MeasuredSpeed)
}

func TestNoiseIsSeldomASlowdownAndHalvingNearlyAlways(t *testing.T) {
	const trials = 100
	random := rand.New(rand.NewPCG(1, 2))
	saysSlower := func(perDay int, dayVariation float64, stretches ...stretch) int {
		var count int
		for range trials {
			days := daysOf(func() []Response { return drawn(random, perDay, 80*math.Exp(dayVariation*random.NormFloat64())) }, stretches...)
			if SpeedTrend(days, daysAgo(RecentDays-1)).Outcome == Slower {
				count++
			}
		}
		return count
	}
	light, unsteady := saysSlower(6, 0.15, stretch{7, 1}), saysSlower(6, 0.4, stretch{70, 1})
	halved := saysSlower(20, 0.15, stretch{16, 1}, stretch{14, 2})
	if light > 1 || unsteady > 2 || halved < 95 {
		t.Errorf("slower in %d light weeks, %d unsteady histories and %d halved ones, of %d each", light, unsteady, halved, trials)
	}
}

func TestForComparison(t *testing.T) {
	margin := func(days []Day) float64 {
		got, ok := MeasuredSpeed.ForComparison(Estimate{Value: 100}, days)
		if !ok || got.Value != 100 {
			t.Fatalf("got %+v, %v", got, ok)
		}
		return got.Margin
	}
	oneDay, nineDays := margin(daysOf(steady, stretch{1, 1})), margin(daysOf(steady, stretch{9, 1}))
	if math.Abs(oneDay-0.3) > 1e-9 || math.Abs(nineDays-0.1) > 1e-9 {
		t.Errorf("the margin is %v after one day and %v after nine", oneDay, nineDays)
	}
	unsteady := margin(daysOf(steady, stretch{4, 1}, stretch{5, 3}))
	if unsteady < 0.3 {
		t.Errorf("nine days that differ threefold have a margin of %v", unsteady)
	}
	days := daysOf(steady, stretch{9, 1})
	days[0].Offered = 100_000
	oneBusyDay := margin(days)
	if oneBusyDay < 0.29 {
		t.Errorf("one day with nearly all responses has a margin of %v", oneBusyDay)
	}

	for n, want := range map[int]bool{9: false, 10: true} {
		_, ok := MeasuredSpeed.ForComparison(Estimate{Value: 100}, daysOf(func() []Response { return steady()[:n] }, stretch{1, 1}))
		if ok != want {
			t.Errorf("%d responses can be compared: %v", n, ok)
		}
	}
}

func TestClearlyAbove(t *testing.T) {
	slow := Estimate{Value: 100, Margin: 0.3}
	for _, c := range []struct {
		value float64
		want  bool
	}{{166, true}, {164, false}, {50, false}} { // the two margins add up to 0.5, which is a factor of 1.649
		if (Estimate{Value: c.value, Margin: 0.4}).ClearlyAbove(slow) != c.want {
			t.Errorf("%v is clearly above 100: want %v", c.value, c.want)
		}
	}
}
