package history

import (
	"encoding/binary"
	"math"
	"slices"
	"time"

	"github.com/cespare/xxhash/v2"

	"pi-metrics/internal/sessions"
	"pi-metrics/internal/usage"
)

// Tallies are packed, a day of a session to a row, because the driver takes some
// 100 ns to hand over each column: as rows, the tallies of 500 MB of sessions would
// take three times as long to read as the whole report does now. They can always
// be made again from the charges.

const day = 24 * time.Hour

// A daySums is a row of the table of sums.
type daySums struct {
	day, latest int64
	packed      []byte
}

func dayOf(t time.Time) int64 { return t.UnixMilli() / day.Milliseconds() }

func sumUp(rows []row, watched map[int64]Times) (days []daySums) {
	for tallies := tallyUp(rows, watched); len(tallies) > 0; {
		d, c := daySums{day: dayOf(tallies[0].At)}, coder{}
		for ; len(tallies) > 0 && dayOf(tallies[0].At) == d.day; tallies = tallies[1:] {
			c.tally(tallies[0])
		}
		for ; len(rows) > 0 && dayOf(rows[0].At) <= d.day; rows = rows[1:] {
			d.latest = rows[0].key().at
		}
		d.packed = binary.LittleEndian.AppendUint64(c.b, xxhash.Sum64(c.b))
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

// verified returns packed tallies without their checksum.
func verified(packed []byte) ([]byte, error) {
	n := len(packed) - 8
	if n < 0 || xxhash.Sum64(packed[:n]) != binary.LittleEndian.Uint64(packed[n:]) {
		return nil, errDamaged
	}
	return packed[:n], nil
}

// unpack reads each tally into t, and calls visit.
func unpack(packed []byte, t *Tally, visit func()) (err error) {
	c := coder{reading: true}
	for c.b, err = verified(packed); len(c.b) > 0; {
		t.Sums = Sums{}
		c.tally(t)
		visit()
	}
	return err
}

// A coder writes each field that it is shown or, if reading, sets it. So the
// layout is written down once.
type coder struct {
	b       []byte
	reading bool
	names   []string // in the order in which they first came
}

func (c *coder) tally(t *Tally) {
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
	byName(c, sessions.MissCauses[:], t.Misses[:], func(m *Misses) {
		c.ints(&m.Count)
		c.floats(&m.Cost)
	})
	for i := range resize(c, &t.Tools) {
		tool := &t.Tools[i]
		c.name(&tool.Name)
		c.ints(&tool.Calls, &tool.Failed)
		c.durations(&tool.Took)
		tool.Estimated = c.flag(tool.Estimated)
	}
	for i := range resize(c, &t.Durations) {
		c.ints(&t.Durations[i].Output)
		c.durations(&t.Durations[i].Took)
	}
	for _, list := range [...]*[]float64{&t.TTFTs, &t.Rates} {
		for i := range resize(c, list) {
			c.floats(&(*list)[i])
		}
	}
	if len(t.Rates) > 0 {
		c.floats(&t.TimedTokens)
		c.ints((*int64)(&t.TimedTime))
	}
}

func (c *coder) int(n int64) int64 {
	if !c.reading {
		c.b = binary.AppendUvarint(c.b, uint64(n))
		return n
	}
	u, size := binary.Uvarint(c.b)
	c.b = c.b[size:]
	return int64(u)
}

func (c *coder) ints(fields ...*int64) {
	for _, n := range fields {
		*n = c.int(*n)
	}
}

func (c *coder) durations(fields ...*time.Duration) {
	for _, d := range fields {
		*d = time.Duration(c.int(d.Milliseconds())) * time.Millisecond
	}
}

func (c *coder) time(t *time.Time) { *t = timeOf(c.int(millis(*t))) }

func (c *coder) flag(is bool) bool { return c.int(int64(falseFirst(is, false))) != 0 }

func (c *coder) floats(fields ...*float64) {
	for _, f := range fields {
		if c.reading {
			*f, c.b = math.Float64frombits(binary.LittleEndian.Uint64(c.b)), c.b[8:]
		} else {
			c.b = binary.LittleEndian.AppendUint64(c.b, math.Float64bits(*f))
		}
	}
}

// name spells a name out the first time, and later gives its number.
func (c *coder) name(s *string) {
	var number int64
	if !c.reading {
		number = int64(slices.Index(c.names, *s) + 1)
	}
	if number = c.int(number); number > 0 {
		*s = c.names[number-1]
		return
	}
	if size := c.int(int64(len(*s))); c.reading {
		*s, c.b = string(c.b[:size]), c.b[size:]
	} else {
		c.b = append(c.b, *s...)
	}
	c.names = append(c.names, *s)
}

// resize codes a list's length, and returns it.
func resize[T any](c *coder, list *[]T) int {
	n := int(c.int(int64(len(*list))))
	*list = slices.Grow((*list)[:0], n)[:n]
	return n
}

// byName codes the values that are not zero, each after the name that it goes
// with, so that the names can change their order.
func byName[N ~string, V comparable](c *coder, names []N, values []V, code func(*V)) {
	var zero V
	for i := 0; ; i++ {
		for !c.reading && i < len(values) && values[i] == zero {
			i++
		}
		if !c.flag(i < len(values)) {
			return
		}
		name := string(names[min(i, len(names)-1)])
		c.name(&name)
		code(&values[slices.Index(names, N(name))])
	}
}
