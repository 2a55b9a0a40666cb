package history

import (
	"cmp"
	"encoding/json"
	"slices"
	"strconv"
	"strings"
	"time"

	"pi-metrics/internal/run"
	"pi-metrics/internal/sessions"
	"pi-metrics/internal/speed"
	"pi-metrics/internal/usage"
)

// A row is a charge as the history keeps it. The schema explains the flags.
type row struct {
	sessions.Entry
	ttft                               time.Duration
	rate                               speed.Rate // measured, or absent
	filed, watched, settled, inherited bool
}

type rowKey struct {
	at int64
	id uint64
}

func (r *row) key() rowKey { return rowKey{r.At.UnixMilli(), r.ID} }

func inOrder(a, b row) int { return cmp.Or(a.At.Compare(b.At), cmp.Compare(int64(a.ID), int64(b.ID))) }

// isClaim reports whether a subagent's own session may hold some of r.
func (r *row) isClaim() bool { return r.Source.Claims() && !r.settled }

// A claim is stored as JSON.
type claim struct {
	Via       string           `json:"via"`
	Subagents []usage.Subagent `json:"subagents,omitempty"`
}

// Most rows have only the plain columns, and each column costs an import time.
const (
	plainColumns = `at, id, session, payee, run, took, input, output, cache_read, cache_write, reasoning,
		cost, input_cost, output_cost, cache_read_cost, cache_write_cost, tool_time, calls`
	allColumns = plainColumns + `, stop, failure, backoff, miss, miss_cost, ttft, timed_tokens, timed_time,
		claim, filed, watched, settled, inherited`
)

func (r *row) isPlain() bool {
	return r.filed && !r.watched && !r.inherited && !r.Source.Claims() && r.unusualStop() == "" && r.Miss.Cause == ""
}

func (r *row) unusualStop() string {
	if r.Stop == run.Completed {
		return ""
	}
	return string(r.Stop)
}

func (r *row) appendPlain(args []any, session, payee int64) []any {
	return append(args, r.At.UnixMilli(), int64(r.ID), session, payee, millis(r.Run), r.Took.Milliseconds(),
		r.Input, r.Output, r.CacheRead, r.CacheWrite, r.Reasoning,
		r.Cost, r.Parts.Input, r.Parts.Output, r.Parts.CacheRead, r.Parts.CacheWrite, r.ToolTime.Milliseconds(), formatCalls(r.Calls))
}

func (r *row) values(session, payee int64) []any {
	var claimed []byte
	if r.isClaim() {
		claimed, _ = json.Marshal(claim{r.Via, r.Subagents}) // its numbers are finite
	}
	return append(r.appendPlain(nil, session, payee), r.unusualStop(), string(r.Failure), r.Backoff.Milliseconds(),
		string(r.Miss.Cause), r.Miss.Cost, inMillis(r.ttft), r.rate.Tokens, inMillis(r.rate.Time),
		string(claimed), r.filed, r.watched, r.settled, r.inherited)
}

func inMillis(d time.Duration) float64    { return float64(d) / float64(time.Millisecond) }
func fromMillis(ms float64) time.Duration { return time.Duration(ms*float64(time.Millisecond) + 0.5) }

func sameValues(a, b *row) bool {
	return a.Provider == b.Provider && a.Model == b.Model && slices.Equal(a.values(0, 0), b.values(0, 0))
}

// eachRow visits the charges that a WHERE clause picks.
func (h *database) eachRow(where string, args []any, visit func(r *row, session int64)) error {
	var (
		r                                                row
		at, id, session, payee, began, took, tools, wait int64
		ttft, timed                                      float64
		calls, stop, claimed                             string
	)
	dest := []any{
		&at, &id, &session, &payee, &began, &took, &r.Input, &r.Output, &r.CacheRead, &r.CacheWrite, &r.Reasoning,
		&r.Cost, &r.Parts.Input, &r.Parts.Output, &r.Parts.CacheRead, &r.Parts.CacheWrite, &tools, &calls,
		&stop, (*string)(&r.Failure), &wait, (*string)(&r.Miss.Cause), &r.Miss.Cost, &ttft, &r.rate.Tokens, &timed,
		&claimed, &r.filed, &r.watched, &r.settled, &r.inherited,
	}
	return h.each("SELECT "+allColumns+" FROM charges WHERE "+where, args, dest, func() error {
		p, err := h.payee(payee)
		if err != nil {
			return err
		}
		var c claim
		if claimed != "" && json.Unmarshal([]byte(claimed), &c) != nil {
			h.warn(badRow)
			return nil
		}
		r.At, r.ID, r.Run, r.Via, r.Subagents = time.UnixMilli(at), uint64(id), timeOf(began), c.Via, c.Subagents
		r.Source, r.Provider, r.Model, r.Stop = p.source, p.provider, p.model, cmp.Or(run.Stop(stop), run.Completed)
		r.Took, r.ToolTime, r.Backoff = time.Duration(took)*time.Millisecond, time.Duration(tools)*time.Millisecond, time.Duration(wait)*time.Millisecond
		r.Calls, r.ttft, r.rate.Time, r.rate.Basis = parseCalls(calls), fromMillis(ttft), fromMillis(timed), speed.Absent
		if r.rate.Time > 0 {
			r.rate.Basis = speed.Measured
		}
		visit(&r, session)
		return nil
	})
}

func (h *database) rows(where string, args ...any) (rows []row, err error) {
	err = h.eachRow(where, args, func(r *row, _ int64) { rows = append(rows, *r) })
	return rows, err
}

func (h *database) rowsOf(session int64) ([]row, error) {
	return h.rows("session = ? ORDER BY at, id", session)
}

func formatCalls(calls []run.ToolCall) string {
	b := make([]byte, 0, 64)
	for _, c := range calls {
		b = strconv.AppendInt(b, c.Took.Milliseconds(), 10)
		if c.Shared {
			b = append(b, '~')
		}
		if c.Failed {
			b = append(b, '!')
		}
		b = append(append(append(b, ' '), strings.ReplaceAll(c.Name, "\n", " ")...), '\n')
	}
	return string(b)
}

func parseCalls(text string) (calls []run.ToolCall) {
	for line := range strings.Lines(text) {
		took, name, _ := strings.Cut(strings.TrimSuffix(line, "\n"), " ")
		took, failed := strings.CutSuffix(took, "!")
		took, shared := strings.CutSuffix(took, "~")
		ms, _ := strconv.ParseInt(took, 10, 64)
		calls = append(calls, run.ToolCall{Name: name, Took: time.Duration(ms) * time.Millisecond, Failed: failed, Shared: shared})
	}
	return calls
}

// A payee is what many charges have in common.
type payee struct {
	source          usage.Source
	provider, model string
}

// payees holds those that a connection has met.
type payees struct {
	ids  map[payee]int64
	byID map[int64]payee
}

func (ps *payees) add(id int64, p payee) {
	if ps.ids == nil {
		ps.ids, ps.byID = map[payee]int64{}, map[int64]payee{}
	}
	ps.ids[p], ps.byID[id] = id, p
}

func (h *database) payee(id int64) (payee, error) {
	p, known := h.payees.byID[id]
	if !known {
		err := h.one("SELECT source, provider, model FROM payees WHERE id = ?", []any{id}, &p.source, &p.provider, &p.model)
		if err != nil || p.source == "" {
			return p, cmp.Or(err, errDamaged)
		}
		h.payees.add(id, p)
	}
	return p, nil
}

func (h *database) payeeOf(r *usage.Charge) (id int64, err error) {
	p := payee{r.Source, r.Provider, r.Model}
	if id = h.payees.ids[p]; id == 0 {
		const query = `INSERT INTO payees (source, provider, model) VALUES (?, ?, ?)
			ON CONFLICT DO UPDATE SET model = model RETURNING id`
		if err = h.one(query, []any{string(p.source), p.provider, p.model}, &id); err == nil {
			h.payees.add(id, p)
		}
	}
	return id, err
}
