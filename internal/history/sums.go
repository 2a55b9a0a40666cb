package history

import (
	"time"

	"pi-metrics/internal/run"
	"pi-metrics/internal/sessions"
	"pi-metrics/internal/speed"
	"pi-metrics/internal/tally"
	"pi-metrics/internal/usage"
)

// Tallies are packed, a day of a session to a row, because the driver is slow to
// hand over each column: 500 MB of sessions have 15,000 tallies of 30 figures each.
// They can always be made again from the charges.

const day = 24 * time.Hour

// A daySums is a row of the table of sums.
type daySums struct {
	day, latest int64
	packed      []byte
}

func dayOf(t time.Time) int64 { return t.UnixMilli() / day.Milliseconds() }

func sumUp(rows []row, watched map[int64]run.Times) (days []daySums) {
	for tallies := tallyUp(rows, watched); len(tallies) > 0; {
		d, c := daySums{day: dayOf(tallies[0].At)}, coder{}
		for ; len(tallies) > 0 && dayOf(tallies[0].At) == d.day; tallies = tallies[1:] {
			c.tally(tallies[0])
		}
		for ; len(rows) > 0 && dayOf(rows[0].At) <= d.day; rows = rows[1:] {
			d.latest = rows[0].key().at
		}
		d.packed = c.packed()
		days = append(days, d)
	}
	return days
}

func (h *database) storeSums(session int64, days []daySums) error {
	for _, d := range days {
		if err := h.exec("INSERT INTO sums VALUES (?, ?, ?, ?)", d.day, session, d.latest, d.packed); err != nil {
			return err
		}
	}
	return nil
}

// unpack reads each tally into t, and calls visit.
func unpack(packed []byte, t *tally.Tally, visit func()) error {
	c, err := decoder(packed)
	for len(c.b) > 0 {
		t.Sums = tally.Sums{}
		c.tally(t)
		visit()
	}
	return err
}

func (c *coder) tally(t *tally.Tally) {
	c.time(&t.At)
	c.time(&t.Run)
	c.name(&t.Provider)
	c.name(&t.Model)
	c.name((*string)(&t.Role))
	c.ints(&t.Responses, &t.Input, &t.Output, &t.CacheRead, &t.CacheWrite, &t.Reasoning, &t.Runs)
	c.floats(&t.Cost, &t.Parts.Input, &t.Parts.Output, &t.Parts.CacheRead, &t.Parts.CacheWrite)
	if t.Runs > 0 {
		c.durations(&t.Elapsed, &t.ModelTime, &t.ToolTime, &t.Retrying, &t.Dialogs)
	}
	byName(c, usage.Failures[:], t.Failed[:], func(n *int64) { c.ints(n) })
	byName(c, sessions.MissCauses[:], t.Misses[:], func(m *tally.Misses) {
		c.ints(&m.Count)
		c.floats(&m.Cost)
	})
	for i := range resize(c, &t.Tools) {
		tool := &t.Tools[i]
		c.name(&tool.Name)
		c.ints(&tool.Calls, &tool.Failed)
		c.durations(&tool.Took)
		c.flags(&tool.Estimated)
	}
	c.ints(&t.UnpricedTokens)
	for i := range resize(c, &t.Samples) {
		s := &t.Samples[i]
		c.ints(&s.Output, (*int64)(&s.TTFT), (*int64)(&s.Rate.Time))
		c.durations(&s.Took)
		s.Rate.Basis = speed.Absent
		if s.Rate.Time > 0 {
			c.floats(&s.Rate.Tokens)
			s.Rate.Basis = speed.Measured
		}
	}
}
