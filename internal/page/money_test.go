package page

import (
	"fmt"
	"strings"
	"testing"
	"time"

	"pi-metrics/internal/report"
	"pi-metrics/internal/sessions"
	"pi-metrics/internal/tally"
	"pi-metrics/internal/testkit/memory"
	"pi-metrics/internal/usage"
)

func TestWhereTheMoneyWent(t *testing.T) {
	p := pageOf(t,
		changed(use{model: "large", at: daysAgo(2), cost: 60}, func(t *tally.Tally) {
			t.Parts = usage.CostParts{Input: 5, CacheWrite: 10, CacheRead: 30, Output: 15}
			t.Misses[0] = tally.Misses{Count: 3, Cost: 4}
		}),
		changed(use{model: "small", responses: 50, cost: 30}, func(t *tally.Tally) { t.Role = tally.ForSubagents }),
		changed(use{model: "|", cost: 10}, func(t *tally.Tally) { t.Role = tally.ForSummaries }))
	expect(t, p.answer("money"), "The most went to large: $60.00, which is 60% of the cost. The kind of token that cost the most was cache reads, at 30%. Cache misses cost $4.00.")
	expectTable(t, p.figure("By model").Table, "Model | Cost | Share", "large acme | $60.00 [60] | 60%", "small acme | $30.00 [30] | 30%", "others | $10.00 [10] | 10%")
	expect(t, p.figure("By model").Note, "")
	expectTable(t, p.figure("By kind of token").Table, "Kind | Cost | Share",
		"Cache reads | $30.00 [30] | 30%", "Output | $15.00 [15] | 15%", "Cache writes | $10.00 [10] | 10%", "Input | $5.00 [5] | 5%", "Not itemized | $40.00 [40] | 40%")
	expectTable(t, p.figure("Included in the cost").Table, "Spent on | Cost | Share",
		"Cache misses 3 "+report.CauseWords[sessions.MissCauses[0]]+" | $4.00 [4] | 4%", "Subagents | $30.00 [30] | 30%", "Summaries | $10.00 [10] | 10%")

	byDay := p.figure("Cost by day")
	expectTable(t, byDay.Numbers, "Day | Total | small | large | others", "2026-11-28 | $60.00 |  | $60.00 |", "2026-11-30 | $40.00 | $30.00 |  | $10.00")
	expect(t, marksOf(byDay.Chart), "model2:0,60 model1:2,30 others:2,10")
	expect(t, fmt.Sprint(byDay.Chart.Tips[1]), "{2 40 [2026-11-30: $40.00 small: $30.00 others: $10.00] }")
	expect(t, legendOf(byDay.Chart), "small large others")
	expect(t, byDay.Note, "")
}

func TestMoneyWithLittleToShow(t *testing.T) {
	p := pageOf(t, spent("a", "2026-11-03", 12), spent("local", "2026-11-04", 0))
	expect(t, p.answer("money"), "The most went to a: $12.00, which is 100% of the cost. All of it was spent on 2026-11-03.")
	expect(t, p.figure("By model").Note, "Some or all tokens of local had no price. A cost that lacks such tokens is marked with ≥.")
	expect(t, len(p.Sections[1].Figures), 1)

	expect(t, pageOf(t, spent("|", "2026-01-03", 12), spent("local", "2026-11-04", 0)).answer("money"),
		"It went to tools and summaries that name no model. All of it was spent in 2026-W01.")
	expect(t, pageOf(t, spent("local", "2026-11-04", 0)).answer("money"), "")
}

func TestCostWithNoDate(t *testing.T) {
	undated := changed(use{model: "a", cost: 5}, func(t *tally.Tally) { t.At = time.Time{} })
	expect(t, pageOf(t, undated, spent("a", "2026-11-03", 15)).answer("money"), "The most went to a: $20.00, which is 100% of the cost.")
	f := pageOf(t, undated, spent("a", "2026-11-03", 15), spent("a", "2026-11-04", 1), spent("local", "2026-11-04", 0)).figure("Cost by day")
	expect(t, f.Note, "$5.00 has no date, and is not drawn.")
	expect(t, legendOf(f.Chart), "a")
}

func TestCostByContextSize(t *testing.T) {
	sized := func(prompt int64, responses int, cost float64) []tally.Tally {
		return changed(use{model: "a", responses: responses, cost: cost}, func(t *tally.Tally) { t.Context = tally.ContextSizeOf(prompt) })
	}
	reported := changed(use{model: "a", cost: 10}, func(t *tally.Tally) { t.Responses, t.Role = 0, tally.ForSubagents })
	p := pageOf(t, sized(250_000, 10, 50), sized(1000, 20, 40), sized(1000, 9, 0), sized(60_000, 1, 0), reported)
	expect(t, strings.HasSuffix(p.answer("money"), " Prompts of 200K tokens or more were 25% of the responses and 50% of the cost."), true)
	expectTable(t, p.figure("By context size").Table, "Prompt tokens | Cost | Per response | Share",
		"<50K 29 responses | ≥$40.00 [40] | ≥$1.3793 | 40%",
		"50-100K 1 response | no price |  | 0%",
		"200-400K 10 responses | $50.00 [50] | $5.0000 | 50%",
		"(unknown) | $10.00 [10] |  | 10%")
	expectTable(t, p.figure("By model").Table, "Model | Cost | Share", "a acme | ≥$100.00 [100] | 100%")

	p = pageOf(t, sized(250_000, 1, 1), sized(1000, 20, 40))
	expect(t, strings.Contains(p.answer("money"), "Prompts"), false)
	expect(t, p.has("By context size"), true)
}

func TestCostOfManyModels(t *testing.T) {
	expect(t, len(pageOf(t, numberedModels(8)).figure("By model").Numbers.Rows), 0)
	p := pageOf(t, numberedModels(10), spent("m1", "2026-11-29", 1))
	f := p.figure("By model")
	expect(t, f.Table.Rows[8].Name+" "+f.Table.Rows[8].Cells[0].Text, "others $3.00")
	expect(t, len(f.Numbers.Rows), 10)
	expect(t, strings.HasSuffix(marksOf(p.figure("Cost by day").Chart), "model6:1,5 others:1,10"), true)
}

func TestChartSteps(t *testing.T) {
	for _, c := range []struct{ first, title, marks, ticks string }{
		{"2026-10-30", "Cost by day", "model1:0,1 model1:31,2", "32 32 {1 Oct 31}"},
		{"2026-10-29", "Cost by day", "model1:0,1 model1:32,2", "33 5 {7 Nov 5}"},
		{"2026-08-30", "Cost by day", "model1:0,1 model1:92,2", "93 14 {7 Sep 6}"},
		{"2026-08-29", "Cost by week", "model1:0,1 model1:14,2", "15 15 {1 Aug 31}"},
		{"2025-10-06", "Cost by week", "model1:0,1 model1:60,2", "61 31 {2 Oct 20}"},
		{"2025-10-05", "Cost by month", "model1:0,1 model1:13,2", "14 14 {1 Nov 2025}"},
		{"2025-01-31", "Cost by month", "model1:0,1 model1:22,2", "23 23 {1 Feb 2025}"},
	} {
		chart := pageOf(t, spent("a", c.first, 1), spent("a", "2026-11-30", 2)).figure(c.title).Chart
		expect(t, marksOf(chart), c.marks)
		expect(t, fmt.Sprint(chart.X.Slots, len(chart.X.Ticks), chart.X.Ticks[1]), c.ticks)
	}
}

func TestMostExpensiveProjectsAndSessions(t *testing.T) {
	var h memory.History
	addSession(&h, "aaaaaaaa-1111", "/one/api", spent("a", "2026-11-01 09:30", 10), spent("a", "2026-11-02", 10))
	addSession(&h, "bbbbbbbb-2222", "/two/api", spent("a", "2026-11-03", 80))
	p := ask(t, &h, Request{Now: now.In(time.FixedZone("IST", 19800))})
	expectTable(t, p.figure("The most expensive of 2 projects").Table, "Project | Cost | Share", "api 1 run | $80.00 [100] | 80%", "api (2) 2 runs | $20.00 [25] | 20%")
	expectTable(t, p.figure("The most expensive of 2 sessions").Table, "Session | Cost | Share",
		"api 2026-11-03 05:30 UTC+05:30 · bbbbbbbb | $80.00 [100] | 80%",
		"api (2) 2026-11-01 15:00 UTC+05:30 · aaaaaaaa | $20.00 [25] | 20%")

	for i := range 8 {
		addSession(&h, fmt.Sprint("c", i), "/one/api", spent("a", "2026-11-04", 1))
	}
	expect(t, len(ask(t, &h, Request{}).figure("The most expensive of 10 sessions").Table.Rows), 8)
}
