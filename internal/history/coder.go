package history

import (
	"encoding/binary"
	"math"
	"slices"
	"time"

	"github.com/cespare/xxhash/v2"
)

// A coder writes each field that it is shown or, if reading, sets it. So each
// layout is written down once.
type coder struct {
	b       []byte
	reading bool
	names   []string // in the order in which they first came
}

// packed returns what has been written, and a checksum.
func (c *coder) packed() []byte { return binary.LittleEndian.AppendUint64(c.b, xxhash.Sum64(c.b)) }

// decoder returns a coder that reads. What passes the checksum needs no other check.
func decoder(packed []byte) (coder, error) {
	n := len(packed) - 8
	if n < 0 || xxhash.Sum64(packed[:n]) != binary.LittleEndian.Uint64(packed[n:]) {
		return coder{}, errDamaged
	}
	return coder{b: packed[:n], reading: true}, nil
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
		if ms := c.int(d.Milliseconds()); c.reading {
			*d = time.Duration(ms) * time.Millisecond
		}
	}
}

func (c *coder) time(t *time.Time) {
	if ms := c.int(millis(*t)); c.reading {
		*t = timeOf(ms)
	}
}

func (c *coder) flags(fields ...*bool) {
	for _, is := range fields {
		var n int64
		if *is {
			n = 1
		}
		*is = c.int(n) == 1
	}
}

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
		more := i < len(values)
		if c.flags(&more); !more {
			return
		}
		name := string(names[min(i, len(names)-1)])
		c.name(&name)
		code(&values[slices.Index(names, N(name))])
	}
}
