package page

import (
	"fmt"
	"slices"
	"strings"
	"testing"

	"pi-metrics/internal/tally"
	"pi-metrics/internal/usage"
)

func TestWhichModelIsFastest(t *testing.T) {
	week := func(model string, tps float64) []tally.Tally {
		return use{model: model, responses: 60, tps: tps}.daily(6, 0)
	}
	const tooLittle = "There is too little to tell which is the fastest: that needs two models with a speed from at least 10 responses."
	for name, c := range map[string]struct {
		history []tally.Tally
		want    string
	}{
		"clearly ahead": {
			slices.Concat(week("a", 50), week("b", 140), week("c", 100)),
			"b was the fastest, at ≈140 ±10% tokens a second.",
		},
		"110 from 21 responses against 105": {
			slices.Concat(week("a", 105), use{model: "b", responses: 21, tps: 110}.today(), week("c", 50)),
			"In tokens a second, it is too close to call between b (≈110) and a (≈105), because speeds also vary from day to day.",
		},
		"ahead by less than one day differs from another": {
			slices.Concat(use{model: "a", responses: 500, tps: 100, ttft: 1}.today(), use{model: "b", responses: 500, tps: 140, ttft: 1}.today()),
			"In tokens a second, it is too close to call between b (140.0) and a (100.0), because speeds also vary from day to day.",
		},
		"ahead of the second, but not of a little used third": {
			slices.Concat(week("a", 140), week("b", 108), use{model: "c", responses: 10, tps: 105}.today()),
			"In tokens a second, it is too close to call between a (≈140) and c (≈105), because speeds also vary from day to day.",
		},
		"one watched reply against 400": {
			slices.Concat(week("a", 50), use{model: "b", tps: 900, ttft: 1}.today()),
			tooLittle,
		},
		"one watched reply beside two that can be compared": {
			slices.Concat(week("a", 50), week("b", 100), use{model: "c", tps: 900, ttft: 1}.today(), use{model: "d"}.today()),
			"b was the fastest, at ≈100 ±10% tokens a second. There is too little to tell for c and d.",
		},
	} {
		t.Run(name, func(t *testing.T) {
			expect(t, pageOf(t, c.history).answer("Which"), c.want+" Comparing costs needs two models with a price, and none has one.")
		})
	}

	t.Run("days before the period do not count", func(t *testing.T) {
		p := ask(t, historyOf(week("a", 100), week("b", 140)), period("2026-11-30", ""))
		expect(t, strings.Contains(p.answer("Which"), "too close to call"), true)
	})
}

func TestWhichModelIsCheapest(t *testing.T) {
	model := func(name string, cost float64) []tally.Tally { return use{model: name, cost: cost}.today() }
	lacking := func(tokens int64) []tally.Tally {
		return changed(use{model: "partly", cost: 0.001}, func(t *tally.Tally) { t.Input, t.UnpricedTokens = 1000, tokens })
	}
	const onlyPriced = " This compares only the models with a price for their tokens."
	cheapest := func(names, cost string) string {
		return "In this usage, " + names + " cost the least: " + cost + " per million output tokens, prompts included."
	}
	for name, c := range map[string]struct {
		history []tally.Tally
		want    string
	}{
		"per token, not in all":  {slices.Concat(model("a", 0.14), use{model: "b", responses: 10, cost: 0.55}.today()), cheapest("b", "$100.00")},
		"a tie":                  {slices.Concat(model("a", 2), model("b", 2), model("c", 3)), cheapest("a and b", "$2,000.00")},
		"beside a local model":   {slices.Concat(model("a", 0.14), model("local", 0)), "Comparing costs needs two models with a price, and only a has one."},
		"two and a local model":  {slices.Concat(model("a", 0.14), model("b", 0.2), model("local", 0)), cheapest("a", "$140.00") + onlyPriced},
		"over 1% lacks a price":  {slices.Concat(model("a", 0.14), model("b", 0.2), lacking(21)), cheapest("a", "$140.00") + onlyPriced},
		"one that never answers": {slices.Concat(model("a", 0.14), model("b", 0.2), neverAnswered("down")), cheapest("a", "$140.00")},
	} {
		t.Run(name, func(t *testing.T) {
			_, got, _ := strings.Cut(pageOf(t, c.history).answer("Which"), "10 responses. ")
			expect(t, got, c.want)
		})
	}
	expect(t, strings.Contains(pageOf(t, model("a", 0.14), lacking(20)).answer("Which"), "partly cost the least"), true)
}

func TestWhichOfOneModelOrNone(t *testing.T) {
	expect(t, pageOf(t, use{model: "a", responses: 10, tps: 80, cost: 0.055}.today(), neverAnswered("down")).answer("Which"),
		"Only a answered. It wrote ≈80 ±10% tokens a second. In this usage it cost $10.00 per million output tokens, prompts included.")
	expect(t, pageOf(t, use{model: "a"}.today()).answer("Which"), "Only a answered.")
	expect(t, strings.Contains(pageOf(t, spent("a", "2026-11-30", 0.01)).answer("Which"), "cost $10.00 per million"), true)
	expect(t, pageOf(t, neverAnswered("down")).answer("Which"), "No model answered.")
	expect(t, pageOf(t, use{model: "|", cost: 1}.today()).answer("Which"), "")
}

func TestModelTable(t *testing.T) {
	p := pageOf(t,
		use{model: "watched", responses: 100, tps: 50, ttft: 2, cost: 1.1}.today(),
		use{model: "local", responses: 2000, tps: 100}.today(),
		use{model: "costly", cost: 0.5}.today(),
		neverAnswered("down"))
	f := p.figure("Model by model")
	expectTable(t, f.Table,
		"Model | Responses | TPS | Cost per 1M output | TTFT | Failed",
		"local acme | 2,000 | ≈100 ±10% [100] | no price |  |",
		"watched acme | 100 | 50.0 ±1% [50] | $20.00 | 2.0s [100] |",
		"costly acme | 1 |  | $500.00 |  |",
		"down acme | 1 |  |  |  | 1 (100%)")
	expect(t, f.Note, "TPS is tokens a second, and ± is its 95% interval. ≈ marks an estimate from the lengths and durations of responses. "+
		"TTFT is the median time to the first token. Failed responses: 1 "+usage.Failures[0].Words()+". Never answered: down.")
	expect(t, f.Table.Rows[2].Colour+" "+f.Table.Rows[3].Colour, "model3 others")
	expect(t, p.has("Speed against cost"), false)

	expect(t, pageOf(t, use{model: "a"}.today()).figure("Model by model").Note,
		"The time to the first token is known only for runs that were made with pi-metrics installed.")
	expect(t, pageOf(t, use{model: "a", tps: 50, ttft: 1}.today()).figure("Model by model").Note,
		"TPS is tokens a second, and ± is its 95% interval. TTFT is the median time to the first token.")
}

// numberedModels returns m1, m2 and so on, each costing $1 less than the one before, down to $1.
func numberedModels(n int) []tally.Tally {
	var tallies []tally.Tally
	for i := range n {
		tallies = append(tallies, use{model: fmt.Sprint("m", i+1), cost: float64(n - i)}.today()...)
	}
	return tallies
}

func TestManyModels(t *testing.T) {
	expect(t, len(pageOf(t, numberedModels(8)).figure("Model by model").Numbers.Rows), 0)
	f := pageOf(t, numberedModels(9)).figure("The 8 most used of 9 models")
	expect(t, len(f.Table.Rows), 8)
	expect(t, len(f.Numbers.Rows), 9)
	expect(t, f.Table.Rows[5].Colour+" "+f.Table.Rows[6].Colour, "model6 others")
}

func TestSpeedAgainstCost(t *testing.T) {
	scatter := func(highestCost float64) figure {
		return pageOf(t,
			use{model: "costly", responses: 10, tps: 50, cost: highestCost}.today(),
			use{model: "fast", responses: 10, tps: 200, ttft: 1, cost: 0.11}.today(),
			use{model: "cheap", responses: 10, tps: 60, cost: 0.055}.today(),
			use{model: "untimed", cost: 0.02}.today(),
			use{model: "local", responses: 10, tps: 20}.today()).figure("Speed against cost")
	}
	f := scatter(1.045)
	expect(t, marksOf(f.Chart), "model2:20,200 model3:10,60 model1:190,50")
	cheap := f.Chart.Marks[1]
	expect(t, fmt.Sprintf("%s %.0f %.0f %v %v", cheap.Label, cheap.Low, cheap.High, cheap.Estimated, f.Chart.Marks[0].Estimated), "cheap 54 66 true false")
	expect(t, fmt.Sprint(f.Chart.Tips[1]), "{10 60 [cheap ≈60 ±10% tokens a second $10.00 per million output tokens 10 responses] }")
	expect(t, strings.HasSuffix(f.Note, " Not drawn, because the speed or a price is missing: local and untimed."), true)
	expect(t, len(f.Numbers.Rows), 3)
	expect(t, f.Chart.X.Log, false)
	expect(t, scatter(1.155).Chart.X.Log, true)

	two := pageOf(t, use{model: "a", responses: 10, tps: 50, cost: 1}.today(), use{model: "b", responses: 10, tps: 50, cost: 2}.today())
	expect(t, strings.Contains(two.figure("Speed against cost").Note, "Not drawn"), false)
}
