package history

import (
	"cmp"
	"database/sql"
	"encoding/json"
	"reflect"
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

// Most rows have only the plain columns.
const (
	plainColumns = "at, id, session, payee, took, figures"
	allColumns   = plainColumns + `, stop, failure, backoff, miss, miss_cost, ttft, timed_tokens, timed_time,
		claim, filed, watched, settled, inherited`
)

// figures codes what every charge has. As thirteen columns, rows took two thirds
// longer to write. This is a stored format: a new field gets a column of its own.
func (c *coder) figures(r *row) {
	c.time(&r.Run)
	c.ints(&r.Input, &r.Output, &r.CacheRead, &r.CacheWrite, &r.Reasoning)
	c.floats(&r.Cost, &r.Parts.Input, &r.Parts.Output, &r.Parts.CacheRead, &r.Parts.CacheWrite)
	c.durations(&r.ToolTime)
	for i := range resize(c, &r.Calls) {
		call := &r.Calls[i]
		c.name(&call.Name)
		c.durations(&call.Took)
		c.flags(&call.Failed, &call.Shared)
	}
}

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
	c := coder{b: make([]byte, 0, 96)}
	c.figures(r)
	return append(args, r.At.UnixMilli(), int64(r.ID), session, payee, r.Took.Milliseconds(), c.packed())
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
	return a.Provider == b.Provider && a.Model == b.Model && reflect.DeepEqual(a.values(0, 0), b.values(0, 0))
}

// eachRow visits the charges that a WHERE clause picks.
func (h *database) eachRow(where string, args []any, visit func(r *row, session int64)) error {
	var (
		r                                  row
		at, id, session, payee, took, wait int64
		ttft, timed                        float64
		stop, claimed                      string
		figures                            sql.RawBytes
	)
	dest := []any{
		&at, &id, &session, &payee, &took, &figures,
		&stop, (*string)(&r.Failure), &wait, (*string)(&r.Miss.Cause), &r.Miss.Cost, &ttft, &r.rate.Tokens, &timed,
		&claimed, &r.filed, &r.watched, &r.settled, &r.inherited,
	}
	return h.each("SELECT "+allColumns+" FROM charges WHERE "+where, args, dest, func() error {
		p, err := h.payee(payee)
		if err != nil {
			return err
		}
		var c claim
		packed, err := decoder(figures)
		if err != nil || claimed != "" && json.Unmarshal([]byte(claimed), &c) != nil {
			return h.badRow()
		}
		r.Calls = nil
		packed.figures(&r)
		r.At, r.ID, r.Via, r.Subagents = time.UnixMilli(at), uint64(id), c.Via, c.Subagents
		r.Source, r.Provider, r.Model, r.Stop = p.source, p.provider, p.model, cmp.Or(run.Stop(stop), run.Completed)
		r.Took, r.Backoff = time.Duration(took)*time.Millisecond, time.Duration(wait)*time.Millisecond
		r.ttft, r.rate.Time, r.rate.Basis = fromMillis(ttft), fromMillis(timed), speed.Absent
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
