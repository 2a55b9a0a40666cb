package tally

import (
	"encoding/binary"
	"errors"
	"math"
	"slices"
	"time"

	"pi-metrics/internal/speed"
)

// A session's tallies are stored as one value, because a report reads all of them, and
// SQLite hands over a column in about the time in which a whole tally is decoded.

// endMark ends every encoding, so that one whose end was overwritten with zeros is noticed.
const endMark = 0xff

// ErrEncoding says that some bytes are not encoded tallies.
var ErrEncoding = errors.New("the stored sums cannot be decoded")

// Encode returns the tallies as bytes.
func Encode(tallies []Tally) []byte {
	var c coder
	for i := range tallies {
		c.tally(&tallies[i])
	}
	return append(c.data, endMark)
}

// Decode reads each encoded tally into t, whose memory it reuses, and calls visit.
func Decode(data []byte, t *Tally, visit func()) error {
	if len(data) == 0 || data[len(data)-1] != endMark {
		return ErrEncoding
	}
	c := coder{data: data[:len(data)-1], decoding: true}
	for len(c.data) > 0 {
		c.tally(t)
		if c.failed {
			return ErrEncoding
		}
		visit()
	}
	return nil
}

// tally lists the fields of the encoding, once for both directions.
func (c *coder) tally(t *Tally) {
	c.time(&t.At)
	c.time(&t.Run)
	c.names(&t.Provider, &t.Model, &t.Requested, &t.Thinking)
	c.ints((*int64)(&t.Context), (*int64)(&t.Role), &t.Responses, &t.Reported, &t.UnpricedTokens, &t.LargestPrompt)
	c.ints(&t.Input, &t.Output, &t.CacheRead, &t.CacheWrite, &t.Reasoning)
	c.floats(&t.Cost, &t.BilledCost, &t.Parts.Input, &t.Parts.Output, &t.Parts.CacheRead, &t.Parts.CacheWrite)
	c.durations(&t.RequestTime, &t.Elapsed, &t.ModelTime, &t.ToolTime, &t.Retrying, &t.Dialogs)
	for i := range t.Failed {
		c.ints(&t.Failed[i])
	}
	for i := range t.Misses {
		c.ints(&t.Misses[i].Count)
		c.floats(&t.Misses[i].Cost)
	}

	for i := range resize(c, &t.Tools) {
		tool := &t.Tools[i]
		c.names(&tool.Name)
		c.ints(&tool.Calls, &tool.Failed, &tool.Nested)
		c.durations(&tool.Took)
		tool.Estimated = c.flag(tool.Estimated)
	}

	for i := range resize(c, &t.Samples) {
		sample := &t.Samples[i]
		c.ints(&sample.Output)
		c.durations(&sample.Took, &sample.TTFT)
		if c.flag(sample.Rate.Basis == speed.Measured) {
			sample.Rate.Basis = speed.Measured
			c.floats(&sample.Rate.Tokens)
			c.durations(&sample.Rate.Time)
		} else {
			sample.Rate = speed.Rate{}
		}
	}
}

// A coder appends each field that it is shown to data or, when decoding, sets it from data.
type coder struct {
	data     []byte
	decoding bool
	failed   bool
	seen     []string // the names so far, in the order in which they first came
}

// int codes one number, and returns it.
func (c *coder) int(n int64) int64 {
	if !c.decoding {
		c.data = binary.AppendUvarint(c.data, uint64(n))
		return n
	}
	value, size := binary.Uvarint(c.data)
	c.failed = c.failed || size <= 0
	c.data = c.data[max(size, 0):]
	return int64(value)
}

// take returns the next bytes of what is being decoded, or nil if there are too few.
func (c *coder) take(size int64) []byte {
	if size < 0 || size > int64(len(c.data)) {
		c.failed = true
		return nil
	}
	taken := c.data[:size]
	c.data = c.data[size:]
	return taken
}

func (c *coder) ints(fields ...*int64) {
	for _, field := range fields {
		*field = c.int(*field)
	}
}

func (c *coder) flag(is bool) bool {
	if is {
		return c.int(1) == 1
	}
	return c.int(0) == 1
}

func (c *coder) durations(fields ...*time.Duration) {
	for _, field := range fields {
		*field = time.Duration(c.int(int64(*field)))
	}
}

// time keeps milliseconds, as Pi does.
func (c *coder) time(field *time.Time) {
	if c.flag(!field.IsZero()) {
		*field = time.UnixMilli(c.int(field.UnixMilli()))
	} else {
		*field = time.Time{}
	}
}

// floats spends one byte on a zero, which most of them are.
func (c *coder) floats(fields ...*float64) {
	for _, field := range fields {
		switch {
		case !c.flag(*field != 0):
			*field = 0
		case !c.decoding:
			c.data = binary.LittleEndian.AppendUint64(c.data, math.Float64bits(*field))
		default:
			if bits := c.take(8); bits != nil {
				*field = math.Float64frombits(binary.LittleEndian.Uint64(bits))
			}
		}
	}
}

// names spells a name out the first time, and later gives its number from 1.
func (c *coder) names(fields ...*string) {
	for _, field := range fields {
		var number int64
		if !c.decoding {
			number = int64(slices.Index(c.seen, *field) + 1)
		}
		number = c.int(number)
		if number > 0 && number <= int64(len(c.seen)) {
			*field = c.seen[number-1]
			continue
		}
		size := c.int(int64(len(*field)))
		if c.decoding {
			*field = string(c.take(size))
		} else {
			c.data = append(c.data, *field...)
		}
		c.seen = append(c.seen, *field)
	}
}

// resize codes the length of a list, gives the list that length, and returns it.
func resize[T any](c *coder, list *[]T) int {
	length := c.int(int64(len(*list)))
	if c.decoding && (length < 0 || length > int64(len(c.data))) {
		c.failed = true
		length = 0
	}
	*list = slices.Grow((*list)[:0], int(length))[:length]
	return int(length)
}
