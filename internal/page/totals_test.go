package page

import (
	"strings"
	"testing"
	"time"
	_ "time/tzdata" // so that the test of summer time runs on any machine

	"pi-metrics/internal/run"
	"pi-metrics/internal/summary"
	"pi-metrics/internal/tally"
)

func totalsOf(p checked) string {
	var lines []string
	for _, total := range p.Totals {
		line := total.Name + " " + total.Figure.Text + " (" + total.Detail + ")"
		if total.Before != nil {
			line = sentences(line, total.Change, "from", total.Before.Text)
		}
		lines = append(lines, line)
	}
	return strings.Join(lines, "\n")
}

func TestTotals(t *testing.T) {
	work := func(when string, cost float64, responses int) []tally.Tally {
		return changed(use{model: "a", at: at(when), cost: cost, responses: responses}, func(t *tally.Tally) {
			t.CacheRead = 9000
			t.Times = run.Times{Elapsed: 9 * time.Hour, Dialogs: 8 * time.Hour}
		})
	}
	h := historyOf(work("2026-10-01 09:00", 5000, 1), work("2026-10-20", 200, 1), work("2026-11-15", 1010, 1200))
	request := period("2026-11-01", "2026-12-01")
	request.Now = at("2026-12-05")
	p := ask(t, h, request)
	expect(t, p.Answer, "1 run took 1h00m and cost $1,010.00, compared with $5,200.00 in the period before.")
	expect(t, totalsOf(p), `Cost $1,010.00 (in US dollars) ▼ 81% from $5,200.00
Tokens 669K (9K prompt, 660K output) ▲ 33.5× from 20K
Runs 1 (1,200 responses) ▼ 50% from 2
Time 1h00m (that Pi was working) ▼ 50% from 2h00m`)
	expect(t, p.TotalsNote, "The period before is 2026-10-01 to 2026-10-31.")

	allTime := ask(t, h, Request{})
	expect(t, allTime.Answer, "3 runs took 3h00m and cost $6,210.00.")
	expect(t, allTime.TotalsNote, "")
	expect(t, strings.Contains(totalsOf(allTime), "from"), false)

	expect(t, pageOf(t, use{model: "a"}.today()).Answer, "1 run used 1K tokens, at no known cost.")
	betweenRuns := changed(use{model: "a", cost: 1}, func(t *tally.Tally) { t.Run = time.Time{} })
	expect(t, pageOf(t, betweenRuns).Answer, "Pi cost $1.0000.")
}

func TestChangeInCost(t *testing.T) {
	for cost, want := range map[float64]string{
		0.1: "▼ 99%", 50: "▼ 50%", 99.9: "▼ <1%", 100: "no change", 100.1: "▲ <1%", 120: "▲ 20%", 199.9: "▲ 100%", 290: "▲ 190%", 300: "▲ 3.0×",
	} {
		h := historyOf(spent("a", "2026-11-10", 100), spent("a", "2026-11-11", cost))
		expect(t, ask(t, h, period("2026-11-11", "2026-11-12")).Totals[0].Change, want)
	}
}

func TestPeriodBefore(t *testing.T) {
	for name, c := range map[string]struct {
		since, until, now string
		rolling           bool
		want              string
	}{
		"a day":                          {"2026-11-10", "2026-11-11", "2026-11-30", false, "2026-11-09"},
		"ten days":                       {"2026-11-01", "2026-11-11", "2026-11-30", false, "2026-10-22 to 2026-10-31"},
		"ten days to the end of a month": {"2026-10-22", "2026-11-01", "2026-11-30", false, "2026-10-12 to 2026-10-21"},
		"a month":                        {"2026-03-01", "2026-04-01", "2026-11-30", false, "2026-02-01 to 2026-02-28"},
		"a quarter":                      {"2026-04-01", "2026-07-01", "2026-11-30", false, "2026-01-01 to 2026-03-31"},
		"a year after a leap year":       {"2025-01-01", "2026-01-01", "2026-11-30", false, "2024-01-01 to 2024-12-31"},
		"a month in progress":            {"2026-11-01", "2026-12-01", "2026-11-10 11:50", false, "2026-10-01 to 2026-10-10 12:00 UTC"},
		"beyond the last month's length": {"2026-03-01", "2026-04-01", "2026-03-30 11:50", false, "2026-02-01 to 2026-02-28"},
		"a week in progress":             {"2026-11-09", "2026-11-16", "2026-11-10 11:50", false, "2026-11-02 to 2026-11-03 12:00 UTC"},
		"since today, a Monday":          {"2026-11-09", "", "2026-11-09 11:50", false, "2026-11-08 to 2026-11-08 12:00 UTC"},
		"since this week":                {"2026-11-09", "", "2026-11-11 11:50", false, "2026-11-02 to 2026-11-04 12:00 UTC"},
		"since last week":                {"2026-11-09", "", "2026-11-16 11:50", false, "2026-10-26 to 2026-11-02 12:00 UTC"},
		"since this month":               {"2026-11-01", "", "2026-11-07 11:50", false, "2026-10-01 to 2026-10-07 12:00 UTC"},
		"since this month, in January":   {"2026-01-01", "", "2026-01-07 11:50", false, "2025-12-01 to 2025-12-07 12:00 UTC"},
		"since this year":                {"2026-01-01", "", "2026-02-07 11:50", false, "2025-01-01 to 2025-02-07 12:00 UTC"},
		"since a Thursday":               {"2026-11-05", "", "2026-11-07 11:50", false, "2026-11-02 to 2026-11-04 12:00 UTC"},
		"7d that begin with a month":     {"2026-11-01", "", "2026-11-07 11:50", true, "2026-10-25 to 2026-10-31 12:00 UTC"},
		"30d that are a month":           {"2026-11-01", "", "2026-11-30 11:50", true, "2026-10-02 to 2026-10-31 12:00 UTC"},
		"24h":                            {"2026-11-06 11:45", "", "2026-11-07 11:50", true, "2026-11-05 11:30 to 2026-11-06 11:45 UTC"},
		"hours in progress":              {"2026-11-07 09:00", "2026-11-07 17:00", "2026-11-07 11:50", false, "2026-11-07 01:00 to 2026-11-07 04:00 UTC"},
		"from midnight to a morning":     {"2026-11-07", "2026-11-07 06:00", "2026-11-30", false, "2026-11-06 18:00 to 2026-11-06 24:00 UTC"},
	} {
		t.Run(name, func(t *testing.T) {
			request := period(c.since, c.until)
			request.Now, request.Rolling = at(c.now), c.rolling
			p := ask(t, historyOf(spent("a", "2020-01-01", 1), spent("a", c.since, 1)), request)
			expect(t, p.TotalsNote, "The period before is "+c.want+".")
		})
	}
}

func TestPeriodBeforeAcrossAChangeOfClocks(t *testing.T) {
	berlin, err := time.LoadLocation("Europe/Berlin")
	if err != nil {
		t.Fatal(err)
	}
	request := Request{Query: summary.Query{Since: summary.Midnight(at("2026-10-26"), berlin)}, Now: at("2026-10-27 10:50").In(berlin)}
	p := ask(t, historyOf(spent("a", "2020-01-01", 1), spent("a", "2026-10-27", 1)), request)
	expect(t, p.TotalsNote, "The period before is 2026-10-19 to 2026-10-20 12:00 UTC+02:00.")
}

func TestNoTrendWithoutPricesOrHistory(t *testing.T) {
	compare := func(lists ...[]tally.Tally) checked {
		return ask(t, historyOf(lists...), period("2026-11-11", "2026-11-13"))
	}
	const before = "The period before is 2026-11-09 to 2026-11-10."

	p := compare(spent("a", "2026-11-09", 20), spent("a", "2026-11-11", 1), spent("local", "2026-11-12", 0))
	expect(t, p.TotalsNote, before+" The costs are not compared, because 50% of the tokens in this period had no price.")
	expect(t, p.Totals[0].Before == nil && p.Totals[1].Change == "▲ 100%", true)
	expect(t, p.Totals[0].Detail, "1K tokens had no price")
	expect(t, p.Answer, "2 runs cost at least $1.0000.")

	p = compare(spent("local", "2026-11-09", 0), spent("a", "2026-11-11", 1))
	expect(t, p.TotalsNote, before+" The costs are not compared, because 100% of the tokens in the period before had no price.")
	expect(t, p.Totals[0].Before == nil, true)

	p = compare(spent("a", "2026-11-10", 20), spent("a", "2026-11-11", 1))
	expect(t, p.TotalsNote, "Nothing is compared, because the history does not cover the period before, 2026-11-09 to 2026-11-10.")
	expect(t, strings.Contains(totalsOf(p)+p.Answer, "from"), false)

	p = compare(spent("a", "2026-11-01", 20), spent("a", "2026-11-11", 1))
	expect(t, p.Answer, "1 run cost $1.0000.")
	expect(t, totalsOf(p), `Cost $1.0000 (in US dollars) from $0
Tokens 1K (0 prompt, 1K output) from 0
Runs 1 (1 response) from 0
Time 0s (that Pi was working) from 0s`)
}
