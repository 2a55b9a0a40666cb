package page

import (
	"fmt"
	"math"
	"math/rand/v2"
	"slices"
	"strings"
	"testing"

	"pi-metrics/internal/tally"
)

// slowing returns days of 20 unwatched responses at 100 tokens a second, and at tps for the last slowDays.
func slowing(model string, days, slowDays int, tps float64) []tally.Tally {
	return slices.Concat(
		use{model: model, responses: 20, tps: 100}.daily(days-1, slowDays),
		use{model: model, responses: 20, tps: tps}.daily(slowDays-1, 0))
}

func steady(model string, days int) []tally.Tally { return slowing(model, days, 0, 0) }

const halved = "Since 2026-11-17, a has written ≈50 tokens a second, down from ≈100."

func TestHalvedSpeedIsFoundWhateverTheChartsStep(t *testing.T) {
	for days, title := range map[int]string{30: "Speed by day", 90: "Speed by day", 180: "Speed by week", 450: "Speed by month"} {
		p := pageOf(t, slowing("a", days, 14, 50), steady("b", days))
		expect(t, p.answer("slower"), "Yes. "+halved)
		expect(t, p.has(title), true)
	}
}

func TestHasItBecomeSlower(t *testing.T) {
	var sixCostlierModels []tally.Tally
	for i := range 6 {
		sixCostlierModels = append(sixCostlierModels, use{model: fmt.Sprint("m", i), responses: 40, tps: 80, cost: 1}.daily(29, 0)...)
	}
	watched := func(tps, ttft float64) use { return use{model: "a", responses: 20, tps: tps, ttft: ttft} }
	unwatched := func(tps float64) use { return use{model: "a", responses: 20, tps: tps} }
	const tooFewDays = "There is too little to tell. More use of one model would help: it needs at least 6 days of use, 3 of them in the last 14 days."

	for name, c := range map[string]struct {
		history []tally.Tally
		want    string
	}{
		"the seventh model": {slices.Concat(sixCostlierModels, slowing("a", 30, 14, 50)), "Yes. " + halved},
		"the worst first, and only three": {
			slices.Concat(slowing("a", 30, 14, 50), slowing("b", 30, 14, 60), slowing("c", 30, 7, 25), slowing("d", 30, 14, 40), slowing("e", 30, 3, 74)),
			"Yes. Since 2026-11-24, c has written ≈25 tokens a second, down from ≈100. " +
				"Since 2026-11-17, d has written ≈40 tokens a second, down from ≈100. " + halved + " The table shows 1 more.",
		},
		"exactly three": {
			slices.Concat(slowing("a", 30, 14, 50), slowing("b", 30, 14, 50), slowing("c", 30, 14, 50)),
			sentences("Yes.", halved, strings.Replace(halved, " a has", " b has", 1), strings.Replace(halved, " a has", " c has", 1)),
		},
		"used on one day, long ago": {
			unwatched(100).daily(20, 20),
			"There is too little to tell, because no response was completed in the 14 days up to 2026-11-30. To ask about the last days of use, add --until 2026-11-10.",
		},
		"measured speed": {
			slices.Concat(watched(100, 1).daily(29, 14), watched(50, 1).daily(13, 0)),
			"Yes. Since 2026-11-17, a has written 50.0 tokens a second, down from 100.0.",
		},
		"the first token": {
			slices.Concat(watched(100, 1.5).daily(29, 14), watched(100, 3).daily(13, 0)),
			"Yes. Since 2026-11-17, a has taken 3.0s to the first token, up from 1.5s.",
		},
		"faster, and sooner to the first token": {
			slices.Concat(watched(50, 3).daily(29, 14), watched(100, 1).daily(13, 0)),
			"No. The latest days show no clear slowdown for a.",
		},
		"could be chance": {
			slices.Concat(slowing("a", 30, 3, 74), steady("b", 30)),
			"There is too little to tell yet. Since 2026-11-28, a has written ≈74 tokens a second, down from ≈100. " +
				"That could be chance. A few more days of use would show it.",
		},
		"the slowdown is over": {
			slices.Concat(unwatched(100).daily(59, 25), unwatched(50).daily(24, 5), unwatched(100).daily(4, 0)),
			"No. The latest days show no clear slowdown for a. a was slower from 2026-11-06, but is now nearer to its earlier level.",
		},
		"the slowdown is older than the ten weeks": {slowing("a", 120, 70, 50), "No. The latest days show no clear slowdown for a."},
		"the slow model was last used 14 days ago": {
			slices.Concat(unwatched(100).daily(59, 30), unwatched(50).daily(29, 14), steady("b", 30)),
			"No. The latest days show no clear slowdown for b.",
		},
		"one model has too few days": {
			slices.Concat(unwatched(100).daily(13, 13), steady("b", 30), steady("c", 30)),
			"No. The latest days show no clear slowdown for b and c. There is too little to tell for a.",
		},
		"five days":           {steady("a", 5), tooFewDays},
		"a TTFT but no speed": {changedDaily(watched(100, 1), func(s *tally.Sample) { *s = tally.Sample{TTFT: s.TTFT} }), tooFewDays},
		"last used ten weeks ago": {
			slices.Concat(unwatched(100).daily(120, 84), unwatched(50).daily(83, 70), use{model: "b"}.daily(90, 90)),
			"There is too little to tell, because no response was completed in the 14 days up to 2026-11-30. To ask about the last days of use, add --until 2026-09-21.",
		},
		"no completed response": {
			changed(use{model: "a"}, func(t *tally.Tally) { t.Samples = nil }),
			"There is too little to tell, because no response was completed in the 14 days up to 2026-11-30.",
		},
		"no model answered": {neverAnswered("a"), ""},
	} {
		t.Run(name, func(t *testing.T) { expect(t, pageOf(t, c.history).answer("slower"), c.want) })
	}
}

// changedDaily returns 30 days of a use, after a change to each response.
func changedDaily(u use, change func(*tally.Sample)) []tally.Tally {
	tallies := u.daily(29, 0)
	for _, t := range tallies {
		for i := range t.Samples {
			change(&t.Samples[i])
		}
	}
	return tallies
}

func TestTrendIsOfThePeriodsLastDays(t *testing.T) {
	h := historyOf(slowing("a", 90, 14, 50))
	expect(t, ask(t, h, period("2026-11-24", "")).answer("slower"), "Yes. "+halved)
	expect(t, ask(t, h, period("", "2027-01-01")).answer("slower"), "Yes. "+halved)
	expect(t, ask(t, h, period("", "2026-10-01")).answer("slower"), "No. The latest days show no clear slowdown for a.")
}

func TestNoisyWeeksOfLightUseAreNoSlowdown(t *testing.T) {
	random := rand.New(rand.NewPCG(1, 2))
	for range 40 {
		var history []tally.Tally
		for i := range 3 * 7 * 6 {
			u := use{model: fmt.Sprint("m", i%3), tps: 80 * math.Exp(0.3*random.NormFloat64()), ttft: math.Exp(0.3 * random.NormFloat64())}
			history = append(history, u.daily(i%7, i%7)...)
		}
		answer := pageOf(t, history).answer("slower")
		if strings.HasPrefix(answer, "Yes") {
			t.Error(answer)
		}
	}
}

func TestTrendTable(t *testing.T) {
	p := pageOf(t,
		use{model: "a", responses: 20, tps: 100, ttft: 2}.daily(29, 14), use{model: "a", responses: 20, tps: 50, ttft: 2}.daily(13, 0),
		slowing("b", 30, 3, 74),
		use{model: "c", responses: 20, tps: 100}.daily(29, 20), use{model: "c", responses: 20, tps: 25}.daily(19, 3), use{model: "c", responses: 20, tps: 100}.daily(2, 0))
	expectTable(t, p.figure("Recent days against earlier ones").Table,
		"Model | Before | Since then | Slower?",
		"a TPS since 2026-11-17 | 100.0 ±8% | 50.0 ±8% | yes",
		"b TPS since 2026-11-28 | ≈100 ±6% | ≈74 ±17% | perhaps",
		"c TPS since 2026-11-11 | ≈100 ±23% | ≈25 ±16% | no longer",
		"a TTFT since 2026-11-17 | 2.0s ±8% | 2.0s ±8% | no")
	expect(t, strings.HasPrefix(p.figure("Recent days against earlier ones").Note, "This looks at the last 10 weeks,"), true)
}

func TestLongTrendTableKeepsEverySlowdown(t *testing.T) {
	for slowModels, want := range map[int]int{1: 8, 9: 9, 11: 11} {
		var history []tally.Tally
		for i := range 11 {
			tps := 100.0
			if i < slowModels {
				tps = 25
			}
			history = append(history, slowing(fmt.Sprint("m", i), 8, 4, tps)...)
		}
		f := pageOf(t, history).figure("Recent days against earlier ones")
		expect(t, len(f.Table.Rows), want)
		expect(t, max(len(f.Table.Rows), len(f.Numbers.Rows)), 11)
	}
}

func TestSpeedCharts(t *testing.T) {
	watched := func(model, when string, responses int, tps float64) []tally.Tally {
		return []tally.Tally{use{model: model, at: at(when), responses: responses, tps: tps, ttft: tps / 50}.tally()}
	}
	p := pageOf(t,
		watched("a", "2026-11-26 09:00", 5, 50), watched("a", "2026-11-27 03:00", 4, 60),
		watched("a", "2026-11-28 23:00", 5, 70), watched("a", "2026-11-30 01:00", 5, 80),
		use{model: "b", responses: 10, tps: 100}.daily(5, 3),
		use{model: "two days", responses: 5, tps: 100, ttft: 1}.daily(1, 0))

	byDay := p.figure("Speed by day")
	expectTable(t, byDay.Numbers,
		"Day | b | a",
		"2026-11-25 | ≈100 ±10% |",
		"2026-11-26 | ≈100 ±10% | 50.0 ±18%",
		"2026-11-27 | ≈100 ±10% |",
		"2026-11-28 |  | 70.0 ±18%",
		"2026-11-30 |  | 80.0 ±18%")
	expect(t, marksOf(byDay.Chart), "model1:0,100 model1:1,100 model1:2,100 model2:1,50 model2:3,70 model2:5,80")
	expect(t, legendOf(byDay.Chart), "b a")
	expect(t, byDay.Chart.Marks[0].Estimated && !byDay.Chart.Marks[3].Estimated, true)
	expect(t, fmt.Sprint(byDay.Chart.Tips[3]), "{1 50 [2026-11-26 50.0 ±18% tokens a second 5 responses] model2}")

	expect(t, marksOf(p.figure("TTFT by day").Chart), "model2:1,1 model2:3,1.4 model2:5,1.6")
	byHour := p.figure("TTFT by hour of day")
	expectTable(t, byHour.Numbers, "Hour of day | a", "01:00 | 1.6s", "09:00 | 1.0s", "23:00 | 1.4s")
	expect(t, marksOf(byHour.Chart), "model2:1,1.6 model2:9,1 model2:23,1.4")
	expect(t, byHour.Note, "The hours are in local time, which is now UTC.")
	expect(t, fmt.Sprint(byHour.Chart.X.Slots, len(byHour.Chart.X.Ticks), byHour.Chart.X.Ticks[1]), "24 8 {3 03:00}")
}
