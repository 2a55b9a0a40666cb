package summary_test

import (
	"fmt"
	"strings"
	"testing"
	"time"
	_ "time/tzdata"

	"pi-metrics/internal/run"
	"pi-metrics/internal/sessions"
	"pi-metrics/internal/speed"
	"pi-metrics/internal/summary"
	"pi-metrics/internal/tally"
	"pi-metrics/internal/testkit/memory"
	"pi-metrics/internal/usage"
)

type by = []*summary.Dimension

// at returns an hour of 2027. That year begins on a Friday.
func at(day, hour int) time.Time { return time.Date(2027, 1, day, hour, 0, 0, 0, time.UTC) }

// spent is one response of a model, in a run that began at its time.
func spent(when time.Time, model string, dollars float64, changes ...func(*tally.Tally)) tally.Tally {
	t := tally.Tally{At: when, Run: when, Responses: 1, Output: 10, Cost: dollars, Elapsed: time.Minute}
	t.Provider, t.Model, _ = usage.SplitModel(model)
	for _, change := range changes {
		change(&t)
	}
	return t
}

func inRun(began time.Time) func(*tally.Tally) { return func(t *tally.Tally) { t.Run = began } }
func askedAs(name string) func(*tally.Tally)   { return func(t *tally.Tally) { t.Requested = name } }
func as(role tally.Role) func(*tally.Tally) {
	return func(t *tally.Tally) { t.Role, t.Responses, t.Times = role, 0, run.Times{} }
}
func refused(t *tally.Tally) { t.Usage, t.Failed[0] = usage.Usage{}, 1 }

func historyOf(tallies ...tally.Tally) *memory.History {
	h := new(memory.History)
	h.Add(&sessions.Info{ID: "s", Project: "/work/shop"}, tallies...)
	return h
}

func of(t *testing.T, h summary.History, q summary.Query) *summary.Summary {
	t.Helper()
	s, err := summary.Of(h, q)
	if err != nil {
		t.Fatal(err)
	}
	return s
}

// costs returns each row as key=cost, in order.
func costs(s *summary.Summary) string {
	var rows []string
	for _, r := range s.Rows {
		rows = append(rows, fmt.Sprint(r.Key(), "=", r.Cost))
	}
	return strings.Join(rows, " ")
}

func expect(t *testing.T, what string, got any, want string) {
	t.Helper()
	if fmt.Sprint(got) != want {
		t.Errorf("%s: %v, want %s", what, got, want)
	}
}

func TestKeysAndTheirDefaultOrder(t *testing.T) {
	sized := func(prompt int64, level string) func(*tally.Tally) {
		return func(t *tally.Tally) { t.Context, t.Thinking = tally.ContextSizeOf(prompt), level }
	}
	h := historyOf(
		spent(at(3, 23), "a/x", 1, sized(400_000, "max")),
		spent(at(4, 0), "b/y", 2, sized(0, "")),
		spent(at(4, 23), "a/z", 4, sized(50_000, "new")),
		spent(at(32, 5), "b/y", 8, sized(49_999, "off")),
	)
	for want, dimensions := range map[string]by{
		"b/y=10 a/z=4 a/x=1":                     {summary.Model},
		"b=10 a=5":                               {summary.Provider},
		"2027-01-03=1 2027-01-04=6 2027-02-01=8": {summary.Day},
		"2026-W53=1 2027-W01=6 2027-W05=8":       {summary.Week},
		"2027-01=7 2027-02=8":                    {summary.Month},
		"00=2 05=8 23=5":                         {summary.Hour},
		"/work/shop=15":                          {summary.Project},
		"s#4=8 s#3=4 s#2=2 s#1=1":                {summary.Run},
		"<50K=8 50-100K=4 400K+=1 (unknown)=2":   {summary.Context},
		"off=8 max=1 new=4 (unknown)=2":          {summary.Thinking},
		"2027-01,a=5 2027-01,b=2 2027-02,b=8":    {summary.Month, summary.Provider},
		"b,2027-01=2 b,2027-02=8 a,2027-01=5":    {summary.Provider, summary.Month},
		"b,b/y=10 a,a/z=4 a,a/x=1":               {summary.Provider, summary.Model},
	} {
		expect(t, dimensions[0].Name, costs(of(t, h, summary.Query{By: dimensions})), want)
	}

	tokyo := time.FixedZone("", 9*3600)
	expect(t, "a local day", costs(of(t, historyOf(spent(at(3, 15).In(tokyo), "a/x", 1)), summary.Query{By: by{summary.Day}})), "2027-01-04=1")
}

func TestSortAndTop(t *testing.T) {
	h := historyOf(spent(at(1, 0), "p/b", 1), spent(at(2, 0), "p/c", 4), spent(at(3, 0), "p/a", 2), spent(at(3, 1), "p/a", 1, inRun(at(3, 0))))
	cheapestKnown := &summary.Order{Name: "x", Value: func(r *summary.Row) (float64, bool) { return -r.Cost, r.Cost != 1 }}
	unknown := &summary.Order{Name: "x", Value: func(*summary.Row) (float64, bool) { return 0, false }}
	tied := &summary.Order{Name: "x", Value: func(*summary.Row) (float64, bool) { return 0, true }}
	for want, q := range map[string]summary.Query{
		"p/a=3 p/b=1 p/c=4, 0 more, 0 notes":         {By: by{summary.Model}, Sort: summary.ByKey},
		"p/a=3 p/c=4 p/b=1, 0 more, 0 notes":         {By: by{summary.Model}, Sort: cheapestKnown},
		"p/c=4 p/a=3 p/b=1, 0 more, 0 notes":         {By: by{summary.Model}, Sort: tied},
		"p/c=4 p/a=3 p/b=1, 0 more, 1 notes":         {By: by{summary.Model}, Sort: unknown},
		"2027-01-02=4 2027-01-03=3, 1 more, 0 notes": {By: by{summary.Day}, Top: 2},
		"s#2=4 s#3=3, 1 more, 0 notes":               {By: by{summary.Run}, Top: 2},
		"s#3=3, 2 more, 0 notes":                     {By: by{summary.Run}, Top: 1, Sort: cheapestKnown},
		"s#1=1 s#2=4 s#3=3, 0 more, 0 notes":         {By: by{summary.Run}, Top: 3, Sort: summary.ByKey},
	} {
		s := of(t, h, q)
		expect(t, "rows", fmt.Sprintf("%s, %d more, %d notes", costs(s), s.More, len(s.Notes)), want)
		expect(t, "the total", s.Total.Cost, "8")
	}
}

func TestRowsOfOneCostGoByTheirOutput(t *testing.T) {
	h := historyOf(spent(at(1, 0), "local/a", 0), spent(at(1, 1), "local/b", 0), spent(at(1, 2), "local/b", 0))
	expect(t, "rows", costs(of(t, h, summary.Query{By: by{summary.Model}})), "local/b=0 local/a=0")
}

func TestEachModelCountsARunAndTheTotalCountsItOnce(t *testing.T) {
	began := inRun(at(1, 0))
	s := of(t, historyOf(
		spent(at(1, 0), "p/a", 4), spent(at(1, 1), "p/b", 1, began), spent(at(1, 2), "p/a", 1, began),
		spent(at(1, 3), "", 0.5, as(tally.ForSummaries), began), spent(at(2, 0), "p/b", 1),
	), summary.Query{By: by{summary.Model}})
	var rows []string
	for _, r := range append(s.Rows, s.Total) {
		rows = append(rows, fmt.Sprint(r.Key(), " ", r.Runs, " ", r.Elapsed))
	}
	expect(t, "runs and time", strings.Join(rows, ", "), "p/a 1 2m0s, p/b 2 2m0s, Tools/summaries 0 0s, total 2 4m0s")
	expect(t, "first and last", []any{s.Total.First.Day(), s.Total.Last.Day()}, "[1 2]")
}

func TestOneRowForAModelThatIsServedUnderAnotherName(t *testing.T) {
	h := historyOf(
		spent(at(1, 0), "p/served", 1, askedAs("asked")), spent(at(1, 1), "p/asked", 0, refused), spent(at(1, 2), "asked", 2, as(tally.ForSubagents)),
		spent(at(1, 3), "router/big", 4, askedAs("auto")), spent(at(1, 4), "router/small", 8, askedAs("auto")), spent(at(1, 5), "router/auto", 0, refused),
		spent(at(1, 6), "q/usual", 16), spent(at(1, 7), "q/fallback", 32, askedAs("usual")),
		spent(at(1, 8), "one/twice", 64), spent(at(1, 9), "two/twice", 128), spent(at(1, 10), "twice", 256, as(tally.ForSubagents)),
	)
	for name, want := range map[string]string{
		"":        "twice=256 two/twice=128 one/twice=64 q/fallback=32 q/usual=16 router/small=8 router/big=4 p/served=3 router/auto=0",
		"served":  "p/served=3",
		"P/Asked": "p/served=3",
		"auto":    "router/small=8 router/big=4 router/auto=0",
	} {
		s := of(t, h, summary.Query{By: by{summary.Model}, Models: strings.Fields(name)})
		expect(t, "--model "+name, costs(s), want)
		if name == "served" {
			expect(t, "its failures", s.Total.Failures(), "1")
		}
	}
}

func TestFilters(t *testing.T) {
	h := historyOf(spent(at(1, 0), "acme/gpt-5", 1), spent(at(2, 0), "acme/gpt-5.5", 2), spent(at(3, 0), "acme-eu/mini", 4))
	h.Add(&sessions.Info{ID: "t", Project: `C:\work\workshop`}, spent(at(4, 0), "acme/mini", 8))
	for _, c := range []struct {
		q    summary.Query
		want string
	}{
		{summary.Query{Models: []string{"GPT-5"}}, `1 {[acme/gpt-5] [] []} [A model is called exactly "GPT-5", so these similar ones are left out: acme/gpt-5.5.]`},
		{summary.Query{Models: []string{"gpt-5", "gpt-5.5"}}, "3 {[acme/gpt-5 acme/gpt-5.5] [] []} []"},
		{summary.Query{Models: []string{"Gpt"}}, "3 {[acme/gpt-5 acme/gpt-5.5] [] []} []"},
		{summary.Query{Models: []string{"none"}}, `0 {[] [] []} [No model is called "none". To see them all: --by model]`},
		{summary.Query{Models: []string{"mini"}, Providers: []string{"eu"}}, "4 {[acme-eu/mini acme/mini] [acme-eu] []} []"},
		{summary.Query{Projects: []string{"workshop"}}, `8 {[] [] [C:\work\workshop]} []`},
		{summary.Query{Projects: []string{"sho"}}, `15 {[] [] [/work/shop C:\work\workshop]} []`},
		{summary.Query{Sessions: []string{"t", "t"}}, "8 {[] [] []} []"},
		{summary.Query{Since: at(2, 0), Until: at(4, 0)}, "6 {[] [] []} []"},
	} {
		s := of(t, h, c.q)
		expect(t, fmt.Sprintf("%+v", c.q), fmt.Sprint(s.Total.Cost, " ", s.Matched, " ", s.Notes), c.want)
		expect(t, "it is filtered", c.q.Filtered(), "true")
	}
	expect(t, "no filter", summary.Query{Top: 1}.Filtered(), "false")
}

func TestSubagentsCountUnderTheirParent(t *testing.T) {
	large := func(t *tally.Tally) { t.LargestPrompt = 900 }
	parent := &sessions.Info{ID: "parent", Project: "/shop"}
	child := &sessions.Info{ID: "child", Project: "/tmp/tree", Parent: parent}
	slash := &sessions.Info{ID: "slash", Parent: parent, BetweenRuns: true}
	h := new(memory.History)
	h.Add(parent, spent(at(1, 1), "p/m", 1), spent(at(1, 2), "", 2, as(tally.ForSummaries), inRun(at(1, 1))), spent(at(1, 5), "p/m", 4), spent(at(1, 6), "p/s", 8, as(tally.ForSubagents), inRun(at(1, 5))))
	h.Add(child, spent(at(1, 6), "p/s", 16, inRun(at(1, 4)), large))
	h.Add(slash, spent(at(1, 8), "p/s", 32))
	h.Add(&sessions.Info{ID: "grandchild", Parent: slash}, spent(at(1, 9), "p/s", 64))

	s, err := summary.OfSession(h, parent)
	expect(t, "runs", fmt.Sprint(costs(s.Summary), err), "parent#0=96 parent#1=19 parent#2=12<nil>")
	total := s.Total
	expect(t, "the total", []any{total.OwnCost(), total.SubagentCost, total.SummaryCost, total.Runs, total.Elapsed, total.LargestPrompt, total.Responses}, "[5 120 2 2 2m0s 0 5]")
	expect(t, "a run's start", s.Rows[2].Began.Hour(), "5")
	expect(t, "projects", costs(of(t, h, summary.Query{By: by{summary.Project}, Projects: []string{"shop"}})), "/shop=127")
	expect(t, "a subagent's project", of(t, h, summary.Query{Projects: []string{"tree"}}).Matched.Projects, "[]")
	expect(t, "a subagent by itself", costs(of(t, h, summary.Query{By: by{summary.Session}, Sessions: []string{"slash"}})), "slash=96")
	expect(t, "with its parent", costs(of(t, h, summary.Query{By: by{summary.Session}, Sessions: []string{"slash", "parent"}})), "parent=127")

	own, _ := summary.OfSession(h, child)
	expect(t, "a subagent's session", []any{own.ParentID, own.Total.Runs, own.Total.SubagentCost}, "[parent 1 0]")

	detail, err := summary.OfRun(h, parent, 1)
	var extras []string
	for _, c := range detail.Extras {
		extras = append(extras, fmt.Sprint(c.Source, c.Via, c.Cost))
	}
	expect(t, "the first run", fmt.Sprint(detail.Finished.Hour(), extras, err), "1 [summary2 toolsubagent16] <nil>")
	for _, number := range []int{0, 3} {
		_, err = summary.OfRun(h, parent, number)
		expect(t, "no such run", err, fmt.Sprintf("there is no run %d in that session, which has 2", number))
	}
}

func TestFiguresOfARow(t *testing.T) {
	value := func(v *float64) any {
		if v == nil {
			return nil
		}
		return *v
	}
	timed := func(ttft, tps float64) tally.Sample {
		return tally.Sample{TTFT: time.Duration(ttft * float64(time.Second)), Rate: speed.Rate{Tokens: tps, Time: time.Second, Basis: speed.Measured}}
	}
	s := of(t, historyOf(
		spent(at(1, 0), "p/thinker", 3, func(t *tally.Tally) {
			t.Reasoning, t.RequestTime, t.Context = 4, 9*time.Second, tally.ContextSizeOf(200_000)
			t.Completed = 1
			t.Samples = []tally.Sample{timed(4, 10), timed(1, 40), {}, timed(2, 20)}
			t.Misses[0], t.Misses[4] = tally.Misses{Count: 1, Cost: 0.5}, tally.Misses{Count: 2, Cost: 0.25}
		}),
		spent(at(1, 1), "p/silent", 1, func(t *tally.Tally) {
			t.Completed, t.RequestTime, t.Context, t.UnpricedTokens = 1, time.Second, tally.ContextSizeOf(199_999), 5
		}),
		spent(at(1, 2), "p/thinker", 6, as(tally.ForSubagents), func(t *tally.Tally) { t.Responses, t.Reported = 3, 3 }),
		spent(at(1, 3), "", 2, as(tally.ForSummaries)),
	), summary.Query{By: by{summary.Model}})
	r := s.Total
	expect(t, "per response", []any{value(r.CostPerResponse()), value(r.SecondsPerResponse()), value(r.ReasoningShare())}, "[2 5 0.4]")
	expect(t, "quantiles", []any{value(r.TTFT.Quantile(0.5)), value(r.TTFT.Quantile(0.75)), value(r.Rates.Quantile(1)), len(r.Rates)}, "[2 3 40 3]")
	expect(t, "misses", r.AllMisses(), "{3 0.75}")
	expect(t, "large prompts", []any{r.LargePrompts, r.LargePromptsMatter()}, "[{1 3} true]")
	expect(t, "prices", []any{s.Unpriced, r.Unpriced(), r.Notable(0.001), r.Notable(1e-9)}, "[[p/silent] false true false]")
	r.Cost = 12.1
	expect(t, "large prompts under a quarter", r.LargePromptsMatter(), "false")

	var empty summary.Row
	expect(t, "an empty row", []any{value(empty.CostPerResponse()), value(empty.SecondsPerResponse()), value(empty.ReasoningShare()), empty.LargePromptsMatter(), empty.Answered(), empty.Unpriced()}, "[<nil> <nil> <nil> false false false]")
}

func TestUsageWithNoTimeHasNoDate(t *testing.T) {
	h := historyOf(spent(at(1, 0), "p/m", 1), spent(time.Time{}, "p/m", 2))
	for _, d := range []*summary.Dimension{summary.Day, summary.Week, summary.Month, summary.Hour} {
		rows := of(t, h, summary.Query{By: by{d}, Top: 1}).Rows
		expect(t, d.Name, rows[0].Key(), summary.Unknown)
	}
}

func TestToolsGoByTheirTime(t *testing.T) {
	calls := func(tools ...tally.Tool) func(*tally.Tally) { return func(t *tally.Tally) { t.Tools = tools } }
	s := of(t, historyOf(
		spent(at(1, 0), "p/m", 1, calls(tally.Tool{Name: "read", Calls: 9, Took: 2}, tally.Tool{Name: "bash", Calls: 1, Took: 1})),
		spent(at(1, 1), "p/m", 1, calls(tally.Tool{Name: "bash", Calls: 2, Failed: 1, Took: 4})),
	), summary.Query{By: by{summary.Tool}})
	expect(t, "tools", []any{s.Rows[0].Key(), s.Rows[0].Tools, s.Rows[1].Key(), s.Total.Tools.Calls}, "[bash { 3 1 0 5ns false} read 12]")
}

func TestNamesOfDimensions(t *testing.T) {
	for typed, want := range map[string]*summary.Dimension{"Models": summary.Model, "daily": summary.Day, "thinking": summary.Thinking, "da": nil} {
		if summary.DimensionNamed(" "+typed) != want {
			t.Errorf("%q is not understood", typed)
		}
	}
}

func TestMidnightWhereTheClocksGoForwardThen(t *testing.T) {
	havana, err := time.LoadLocation("America/Havana")
	if err != nil {
		t.Fatal(err)
	}
	expect(t, "the start of the day", summary.Midnight(time.Date(2026, 3, 8, 0, 0, 0, 0, time.UTC), havana).Format("02 15:04"), "08 01:00")
}
