// Package codec turns a list of records into bytes and back. A record's fields are
// listed in one function, which serves both directions, so the two cannot disagree.
//
// The history stores entries and sums in this way, because SQLite takes longer to
// store or fetch one column than this package takes for a whole record. The bytes
// are a stored format: what an existing method writes must never change.
package codec

import (
	"encoding/binary"
	"errors"
	"math"
	"slices"
	"time"
)

// endMark ends every encoding, so that one whose end was overwritten with zeros is noticed.
const endMark = 0xff

// ErrInvalid says that some bytes are not what Encode wrote.
var ErrInvalid = errors.New("stored records cannot be decoded")

// Encode returns the bytes of count records. The function codeRecord passes the ith record's fields to the coder.
func Encode(count int, codeRecord func(c *Coder, i int)) []byte {
	const usualRecord = 128
	c := Coder{data: make([]byte, 0, count*usualRecord+1)}
	for i := range count {
		codeRecord(&c, i)
	}
	return append(c.data, endMark)
}

// Decode reads records. For each, codeRecord passes the coder the fields to set, and then visit is called.
func Decode(data []byte, codeRecord func(*Coder), visit func()) error {
	if len(data) == 0 || data[len(data)-1] != endMark {
		return ErrInvalid
	}
	c := Coder{data: data[:len(data)-1], decoding: true}
	for c.at < len(c.data) {
		codeRecord(&c)
		if c.failed {
			return ErrInvalid
		}
		visit()
	}
	return nil
}

// A Coder writes each field that is passed to it or, when decoding, sets it.
type Coder struct {
	data     []byte
	at       int // of the next byte to decode
	decoding bool
	failed   bool
	texts    []string // those so far, in the order in which they first came
}

func (c *Coder) put(n uint64) { c.data = binary.AppendUvarint(c.data, n) }

// get reads what put wrote. It does the work of binary.Uvarint, but is short enough
// to be inlined, which matters because a report decodes millions of numbers.
func (c *Coder) get() (n uint64) {
	for shift := 0; c.at < len(c.data); shift += 7 {
		next := c.data[c.at]
		c.at++
		n |= uint64(next&0x7f) << (shift & 63)
		if next < 0x80 {
			return n
		}
	}
	c.failed = true
	return 0
}

// take returns the next bytes to decode, or nil if there are too few.
func (c *Coder) take(size uint64) []byte {
	if size > uint64(len(c.data)-c.at) {
		c.failed = true
		return nil
	}
	c.at += int(size)
	return c.data[c.at-int(size) : c.at]
}

// Ints codes whole numbers. A negative one takes ten bytes.
func (c *Coder) Ints(fields ...*int64) {
	for _, field := range fields {
		if c.decoding {
			*field = int64(c.get())
		} else {
			c.put(uint64(*field))
		}
	}
}

// Fixed64 always takes eight bytes, which suits a number that uses all of its bits, as a hash does.
func (c *Coder) Fixed64(field *uint64) {
	if !c.decoding {
		c.data = binary.LittleEndian.AppendUint64(c.data, *field)
	} else if bytes := c.take(8); bytes != nil {
		*field = binary.LittleEndian.Uint64(bytes)
	}
}

// Flag codes a truth value, and returns it. A caller can make further fields depend on it.
func (c *Coder) Flag(is bool) bool {
	if c.decoding {
		return c.get() == 1
	}
	var n uint64
	if is {
		n = 1
	}
	c.put(n)
	return is
}

// Bools codes truth values.
func (c *Coder) Bools(fields ...*bool) {
	for _, field := range fields {
		*field = c.Flag(*field)
	}
}

// Floats spends one byte on a zero, which most of them are.
func (c *Coder) Floats(fields ...*float64) {
	for _, field := range fields {
		bits := math.Float64bits(*field)
		if c.Flag(bits != 0) {
			c.Fixed64(&bits)
		} else {
			bits = 0
		}
		*field = math.Float64frombits(bits)
	}
}

// Durations codes lengths of time. Most are whole milliseconds, and the lowest bit says which unit is used.
func (c *Coder) Durations(fields ...*time.Duration) {
	for _, field := range fields {
		switch {
		case c.decoding:
			n := int64(c.get())
			*field = time.Duration(n >> 1)
			if n&1 == 0 {
				*field *= time.Millisecond
			}
		case *field%time.Millisecond == 0:
			c.put(uint64(field.Milliseconds() << 1))
		default:
			c.put(uint64(field.Nanoseconds()<<1 | 1))
		}
	}
}

// Times keeps milliseconds, as Pi does.
func (c *Coder) Times(fields ...*time.Time) {
	for _, field := range fields {
		isSet := c.Flag(!field.IsZero())
		switch {
		case !isSet:
			*field = time.Time{}
		case c.decoding:
			*field = time.UnixMilli(int64(c.get()))
		default:
			c.put(uint64(field.UnixMilli()))
		}
	}
}

// Texts spells a text out the first time, after a 0, and later gives its number from 1.
func (c *Coder) Texts(fields ...*string) {
	for _, field := range fields {
		if c.decoding {
			*field = c.getText()
		} else {
			c.putText(*field)
		}
	}
}

func (c *Coder) putText(text string) {
	// Names repeat and are few. The search is bounded for the texts that do not, such as paths.
	const mostSearched = 64
	number := slices.Index(c.texts[:min(len(c.texts), mostSearched)], text) + 1
	c.put(uint64(number))
	if number == 0 {
		c.put(uint64(len(text)))
		c.data = append(c.data, text...)
		c.texts = append(c.texts, text)
	}
}

func (c *Coder) getText() string {
	number := c.get()
	if number > 0 && number <= uint64(len(c.texts)) {
		return c.texts[number-1]
	}
	c.failed = c.failed || number > 0
	text := string(c.take(c.get()))
	c.texts = append(c.texts, text)
	return text
}

// List codes the length of a list, gives the list that length, and returns it for the caller to code its items.
func List[T any](c *Coder, list *[]T) []T {
	if !c.decoding {
		c.put(uint64(len(*list)))
		return *list
	}
	length := c.get()
	if length > uint64(len(c.data)-c.at) {
		c.failed = true
		length = 0
	}
	*list = slices.Grow((*list)[:0], int(length))[:length]
	return *list
}
