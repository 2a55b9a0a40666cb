package tally_test

import (
	"fmt"
	"reflect"
	"strings"
	"testing"
	"time"

	"github.com/cespare/xxhash/v2"

	"pi-metrics/internal/run"
	"pi-metrics/internal/sessions"
	"pi-metrics/internal/speed"
	"pi-metrics/internal/tally"
	"pi-metrics/internal/testkit/fill"
	"pi-metrics/internal/usage"
)

var noon = time.Date(2027, 1, 4, 12, 0, 0, 0, time.UTC)

// response is of a run that began at noon, and costs a dollar.
func response(second int, change func(*sessions.Entry)) *sessions.Entry {
	e := &sessions.Entry{Run: noon, Stop: run.Completed,
		Source: usage.Response, Provider: "p", Model: "m", Requested: "m", At: noon.Add(time.Duration(second) * time.Second),
		Took: 2 * time.Second, Input: 1000, Output: 10, Cost: 1}
	if change != nil {
		change(e)
	}
	return e
}

func TestWhatKeepsEntriesApart(t *testing.T) {
	for name, c := range map[string]struct {
		change func(*sessions.Entry)
		want   int
	}{
		"nothing":                {func(e *sessions.Entry) { e.Input, e.At = 49_999, noon.Add(tally.Slot-1) }, 1},
		"the quarter of an hour": {func(e *sessions.Entry) { e.At = noon.Add(tally.Slot) }, 2},
		"the run":                {func(e *sessions.Entry) { e.Run = e.At }, 2},
		"the provider":           {func(e *sessions.Entry) { e.Provider = "q" }, 2},
		"the model":              {func(e *sessions.Entry) { e.Model, e.Requested = "n", "n" }, 2},
		"the model asked for":    {func(e *sessions.Entry) { e.Requested = "auto" }, 2},
		"the thinking level":     {func(e *sessions.Entry) { e.Thinking = "max" }, 2},
		"the context size":       {func(e *sessions.Entry) { e.CacheRead = 49_000 }, 2},
		"the role":               {func(e *sessions.Entry) { e.Source = usage.Summary }, 2},
		"an entry with no usage": {func(e *sessions.Entry) { e.Source, e.Usage = usage.Summary, usage.Usage{} }, 1},
	} {
		if got := tally.Of([]*sessions.Entry{response(0, nil), response(5, c.change)}); len(got) != c.want {
			t.Errorf("%s: %d tallies, want %d", name, len(got), c.want)
		}
	}
}

func TestWhatAnEntryAdds(t *testing.T) {
	listed := func(e *sessions.Entry) {
		e.Parts, e.Miss = usage.CostParts{Input: 6, Output: 4}, sessions.Miss{Cause: sessions.Pause, Cost: 5}
	}
	money := func(t tally.Tally) any {
		return fmt.Sprint(t.Parts.Input, t.Misses[0].Cost, t.BilledCost, t.UnpricedTokens)
	}
	counts := func(t tally.Tally) any {
		return fmt.Sprint(t.Role, t.Context, t.Responses, t.Reported, t.Failed, len(t.Samples), t.LargestPrompt, t.RequestTime)
	}
	for name, c := range map[string]struct {
		change func(*sessions.Entry)
		figure func(tally.Tally) any
		want   string
	}{
		"list prices":         {func(e *sessions.Entry) { listed(e); e.Cost = 10 }, money, "6 5 0 0"},
		"more than is listed": {func(e *sessions.Entry) { listed(e); e.Cost = 20 }, money, "6 5 0 0"},
		"less than is listed": {func(e *sessions.Entry) { listed(e); e.Cost = 5 }, money, "3 2.5 0 0"},
		"billed for more":     {func(e *sessions.Entry) { listed(e); e.Cost, e.Billed = 20, true }, money, "12 10 20 0"},
		"billed nothing":      {func(e *sessions.Entry) { listed(e); e.Cost, e.Billed = 0, true }, money, "0 0 0 0"},
		"no price":            {func(e *sessions.Entry) { e.Cost = 0 }, money, "0 0 0 1010"},
		"a response":          {func(e *sessions.Entry) { e.CacheWrite = 199_000 }, counts, "0 4 1 0 [0 0 0 0 0 0] 1 200000 2s"},
		"a failure":           {func(e *sessions.Entry) { e.Stop, e.Failure, e.Input = run.Failed, usage.ServerError, 0 }, counts, "0 0 1 0 [0 0 1 0 0 0] 0 0 0s"},
		"an unknown failure":  {func(e *sessions.Entry) { e.Stop, e.Failure = run.Failed, "new" }, counts, "0 1 1 0 [0 0 0 0 0 1] 0 1000 0s"},
		"an aborted response": {func(e *sessions.Entry) { e.Stop = run.Aborted }, counts, "0 1 1 0 [0 0 0 0 0 0] 0 1000 0s"},
		"a tool's own work":   {func(e *sessions.Entry) { e.Source, e.Via = usage.Tool, "search" }, counts, "1 0 0 0 [0 0 0 0 0 0] 0 0 0s"},
		"a reported subagent": {func(e *sessions.Entry) {
			e.Source, e.Via, e.Turns, e.Failure = usage.Tool, "subagent", 9, usage.RateLimit
		}, counts, "2 0 9 9 [1 0 0 0 0 0] 0 0 0s"},
		"a watched response": {
			func(e *sessions.Entry) {
				e.Watched = &sessions.Timing{TTFT: time.Second, Rate: speed.Rate{Tokens: 9, Time: 3}}
			},
			func(t tally.Tally) any { return t.Samples }, "[{10 2s 1s {9 3ns 0}}]",
		},
	} {
		if got := fmt.Sprint(c.figure(tally.Of([]*sessions.Entry{response(0, c.change)})[0])); got != c.want {
			t.Errorf("%s: %s, want %s", name, got, c.want)
		}
	}
}

func TestASubagentsModelGetsItsProviderFromTheSession(t *testing.T) {
	uses := func(provider, model string) *sessions.Entry {
		return response(0, func(e *sessions.Entry) { e.Provider, e.Model, e.Requested = provider, model, model })
	}
	own := []*sessions.Entry{uses("p", "m"), uses("router", "vendor/big"), uses("router", "p/small"), uses("a", "twice"), uses("b", "twice")}
	for given, want := range map[string]string{
		"m": "p m", "vendor/big": "router vendor/big", "p/small": "p small", "q/m": "q m", "twice": " twice", "": " ",
	} {
		report := response(9, func(e *sessions.Entry) {
			e.Source, e.Via, e.Requested = usage.Tool, "subagent", ""
			e.Provider, e.Model, _ = usage.SplitModel(given)
		})
		tallies := tally.Of(append(own, report))
		last := tallies[len(tallies)-1]
		if got := last.Provider + " " + last.Model; got != want {
			t.Errorf("%q counts under %q, want %q", given, got, want)
		}
	}
}

func TestEachModelHasTheTimeOfItsOwnTurns(t *testing.T) {
	long := func(e *sessions.Entry) { e.Model, e.Took = "slow", 600*time.Second }
	unwatched := []*sessions.Entry{response(0, nil), response(3, long)}

	record := &run.Record{Elapsed: 603 * time.Second, Finished: noon.Add(603 * time.Second), Spans: []run.Span{
		{Activity: run.Writing, Length: 2 * time.Second}, {Activity: run.Other, Length: time.Second}, {Activity: run.Thinking, Length: 600 * time.Second},
	}}
	for _, e := range unwatched {
		record.Turns = append(record.Turns, run.Turn{Charge: e.Charge, Stop: run.Completed})
		record.Turns[len(record.Turns)-1].Took = time.Millisecond
	}
	watched := sessions.WatchedRun{Record: record}.Entries()

	for _, entries := range [][]*sessions.Entry{unwatched, {&watched[0], &watched[1]}} {
		tallies := tally.Of(entries)
		if got := fmt.Sprint(tallies[0].Times, tallies[1].Times); got != "{3s 2s 0s 0s 0s} {10m0s 10m0s 0s 0s 0s}" {
			t.Error(got)
		}
	}
}

func TestTheTalliesOfARunStandTogether(t *testing.T) {
	second := func(e *sessions.Entry) { e.Run = noon.Add(time.Second) }
	between := func(e *sessions.Entry) { e.Run, e.Source = time.Time{}, usage.Warming }
	var runs []time.Time
	for _, t := range tally.Of([]*sessions.Entry{response(0, nil), response(1, second), response(1000, nil), response(2000, between)}) {
		runs = t.AppendRun(runs)
	}
	if len(runs) != 2 || !runs[0].Equal(noon) {
		t.Error(runs)
	}
}

func TestToolsHaveNoWaitForTheUser(t *testing.T) {
	var got []string
	for _, tool := range tally.AddCalls(
		tally.AddCalls(nil, []run.ToolCall{{Name: "read", Took: time.Hour, Shared: true}, {Name: "AskQuestions", Took: time.Hour, Shared: true}}),
		[]run.ToolCall{{Name: "read", Took: time.Second, Failed: true, Nested: true}, {Name: "ask_user", Took: time.Hour}},
	) {
		got = append(got, fmt.Sprint(tool))
	}
	if got := strings.Join(got, " "); got != "{read 2 1 1 1s true} {AskQuestions 1 0 0 0s true} {ask_user 1 0 0 0s false}" {
		t.Error(got)
	}
}

func TestEveryFieldIsStoredAndAdded(t *testing.T) {
	var full, decoded tally.Tally
	fill.Every(&full)
	if err := tally.Decode(tally.Encode([]tally.Tally{full}), &decoded, func() {}); err != nil || !reflect.DeepEqual(decoded, full) {
		t.Errorf("%v\n got %+v\nwant %+v", err, decoded, full)
	}

	var sums tally.Sums
	tool := tally.Tool{Name: full.Tools[0].Name}
	sums.Add(&full.Sums)
	tool.Add(full.Tools[0])
	if sums != full.Sums || tool != full.Tools[0] {
		t.Errorf("got %+v and %+v of %+v", sums, tool, full)
	}
}

// Stored tallies are made again only if Version changes.
func TestVersionGoesUpWithTheTallies(t *testing.T) {
	var full sessions.Entry
	fill.Every(&full)
	full.Source, full.Stop = usage.Response, run.Completed
	digest := xxhash.Sum64(tally.Encode(tally.Of([]*sessions.Entry{&full, response(0, nil)})))
	if got := fmt.Sprintf("%d:%x", tally.Version, digest); got != "4:839187a20f8b5213" {
		t.Errorf("the tallies have changed. Raise Version, and then put the new pair here. It is now %s", got)
	}
}
