package tally

import (
	"slices"

	"pi-metrics/internal/family"
	"pi-metrics/internal/run"
	"pi-metrics/internal/sessions"
	"pi-metrics/internal/usage"
)

// A key is all that keeps two entries in different tallies.
type key struct {
	slot, run                            int64
	provider, model, requested, thinking string
	context                              ContextSize
	role                                 Role
}

func keyOf(e *sessions.Entry) key {
	k := key{
		slot: e.At.UnixMilli() / Slot.Milliseconds(), run: e.Run.UnixMilli(),
		provider: e.Provider, model: e.Model, thinking: e.Thinking, role: RoleOf(&e.Charge),
	}
	if e.Requested != e.Model {
		k.requested = e.Requested
	}
	// Other usage may be the sum of many requests.
	if e.Source == usage.Response {
		k.context = ContextSizeOf(e.Prompt())
	}
	return k
}

// RoleOf returns what a charge was for.
func RoleOf(c *usage.Charge) Role {
	switch {
	case c.Source == usage.Response:
		return ForResponses
	case c.Source == usage.Summary:
		return ForSummaries
	case family.IsDelegated(c):
		return ForSubagents
	}
	return ForOther
}

// Of sums the entries of a session, which are in order of time. Any report among them
// must already be reduced to what no subagent's own session holds. In the result, the
// tallies of each run stand together, and the runs are in order.
func Of(entries []*sessions.Entry) []Tally {
	var tallies []Tally
	indexes := map[key]int{}
	times := sessions.TurnTimes(entries)
	own := ownModelsOf(entries)
	for i, e := range entries {
		if e.IsEmpty() {
			continue
		}
		k := keyOf(e)
		if e.Source.IsReport() {
			k.provider, k.model = own.withProvider(k.provider, k.model)
		}
		index, known := indexes[k]
		if !known {
			index = len(tallies)
			indexes[k] = index
			tallies = append(tallies, Tally{
				At: e.At, Run: e.Run, Provider: k.provider, Model: k.model, Requested: k.requested,
				Thinking: k.thinking, Context: k.context, Role: k.role,
			})
		}
		tallies[index].add(e)
		tallies[index].Times.Add(times[i])
	}
	slices.SortStableFunc(tallies, func(a, b Tally) int { return a.Run.Compare(b.Run) })
	return tallies
}

func (t *Tally) add(e *sessions.Entry) {
	t.addCost(e)
	t.Responses += e.Turns
	t.Reported += e.Turns
	if e.Failure != "" {
		t.Failed[indexOrLast(usage.Failures[:], e.Failure)]++
	}
	if e.Source == usage.Response {
		t.addResponse(e)
	}
}

func (t *Tally) addCost(e *sessions.Entry) {
	t.Usage.Add(e.Usage)
	scale := e.ListToCost()
	t.Parts.Add(e.Parts.Scaled(scale))
	if e.Billed {
		t.BilledCost += e.Cost
	}
	t.UnpricedTokens += e.UnpricedTokens()
	if e.Miss.Cause != "" {
		misses := &t.Misses[indexOrLast(sessions.MissCauses[:], e.Miss.Cause)]
		misses.Count++
		misses.Cost += e.Miss.Cost * scale
	}
}

func (t *Tally) addResponse(e *sessions.Entry) {
	t.Responses++
	t.LargestPrompt = max(t.LargestPrompt, e.Prompt())
	t.Tools = AddCalls(t.Tools, e.Calls)
	if e.Stop != run.Completed {
		return
	}
	t.Completed++
	t.RequestTime += e.Took
	sample := Sample{Output: e.Output, Took: e.Took}
	if e.Watched != nil {
		sample.TTFT = e.Watched.TTFT
		sample.Rate = e.Watched.Rate
	}
	t.Samples = append(t.Samples, sample)
}

// indexOrLast finds a kind in a list that ends in "other", which takes any that is not listed.
func indexOrLast[T comparable](kinds []T, kind T) int {
	i := slices.Index(kinds, kind)
	if i < 0 {
		return len(kinds) - 1
	}
	return i
}
