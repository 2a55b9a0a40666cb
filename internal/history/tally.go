package history

import (
	"slices"
	"strings"

	"pi-metrics/internal/family"
	"pi-metrics/internal/run"
	"pi-metrics/internal/sessions"
	"pi-metrics/internal/tally"
	"pi-metrics/internal/usage"
)

// tallyUp sums a session's rows, which are in order of time. A run that was not
// watched is timed by its rows.
func tallyUp(rows []row, watched map[int64]run.Times) []*tally.Tally {
	type key struct {
		slot, run       int64
		provider, model string
		role            tally.Role
	}
	var (
		tallies []*tally.Tally
		byKey   = map[key]*tally.Tally{}
		runs    = map[int64]*run.Times{}
		last    key
		t       *tally.Tally
	)
	for i := range rows {
		r := &rows[i]
		if k := (key{r.key().at / tally.Slot.Milliseconds(), millis(r.Run), r.Provider, r.Model, roleOf(&r.Charge)}); t == nil || k != last {
			if last, t = k, byKey[k]; t == nil {
				t = &tally.Tally{At: r.At, Run: r.Run, Provider: r.Provider, Model: r.Model, Role: k.role}
				byKey[k], tallies = t, append(tallies, t)
			}
		}
		addRow(t, r)
		if last.run == 0 {
			continue
		}
		if runs[last.run] == nil {
			runs[last.run], t.Runs = &t.Times, 1
		}
		addTime(runs[last.run], r)
	}
	for began, times := range runs {
		if seen, ok := watched[began]; ok {
			*times = seen
		}
	}
	return tallies
}

func roleOf(c *usage.Charge) tally.Role {
	switch {
	case c.Source == usage.Summary:
		return tally.Summaries
	case family.Delegated(c):
		return tally.Delegated
	case c.Source != usage.Response:
		return tally.Aside
	}
	return tally.Own
}

func addRow(t *tally.Tally, r *row) {
	t.Usage.Add(r.Usage)
	t.Parts.Add(r.Parts)
	if r.Cost == 0 {
		t.UnpricedTokens += r.Prompt() + r.Output
	}
	if r.Source != usage.Response {
		return
	}
	t.Responses++
	t.Tools = tally.AddCalls(t.Tools, r.Calls)
	if r.Stop == run.Failed {
		kind := slices.Index(usage.Failures[:], r.Failure)
		if kind < 0 {
			kind = slices.Index(usage.Failures[:], usage.OtherFailure)
		}
		t.Failed[kind]++
	}
	if cause := slices.Index(sessions.MissCauses[:], r.Miss.Cause); cause >= 0 {
		t.Misses[cause].Count++
		t.Misses[cause].Cost += r.Miss.Cost
	}
	if r.unusualStop() != "" {
		return
	}
	t.Samples = append(t.Samples, tally.Sample{Output: r.Output, Took: r.Took, TTFT: r.ttft, Rate: r.rate})
}

func addTime(t *run.Times, r *row) {
	t.Elapsed = max(t.Elapsed, r.End().Add(r.ToolTime).Sub(r.Run))
	if r.Source == usage.Response {
		t.ModelTime += r.Took
		t.Retrying += r.Backoff
	}
	if r.asksUser() {
		t.Dialogs += r.ToolTime
	} else {
		t.ToolTime += r.ToolTime
	}
}

// asksUser goes by the tools' names, since a file does not show a dialog. An
// answer can take all night, and would pass for the time that tools take.
func (r *row) asksUser() bool {
	return slices.ContainsFunc(r.Calls, func(c run.ToolCall) bool {
		name := strings.ToLower(c.Name)
		return name == "ask" || strings.Contains(name, "ask_user") || strings.Contains(name, "question")
	})
}
