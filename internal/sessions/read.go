package sessions

import (
	"bufio"
	"bytes"
	"errors"
	"fmt"
	"io"
	"math"
)

// A Fault is a line that was skipped although it may hold usage.
type Fault struct {
	Line  int    `json:"line"`
	Cause string `json:"cause"`
}

// maxFaults bounds what is kept of a file that is damaged throughout.
const maxFaults = 100

// A Reader reads one file at a time, reusing its memory. The zero value is
// ready to use.
type Reader struct {
	in      *bufio.Reader
	line    parsed
	builder builder
	opened  bool // the header has been read
}

// Read reads a whole file. As in Pi, one whose first entry is not a header is
// no session: ok is then false, and the faults say whether damage is the cause.
// The entries are good until the next call.
func (r *Reader) Read(file io.ReaderAt) (s Session, ok bool, err error) {
	if r.in == nil {
		// Small enough to stay in the processor's cache while it is searched.
		r.in, r.builder.ids = bufio.NewReaderSize(nil, 256<<10), map[uint64]bool{}
	}
	r.in.Reset(io.NewSectionReader(file, 0, math.MaxInt64))
	b := &r.builder
	clear(b.ids)
	*b = builder{Session: Session{Entries: b.Entries[:0]}, ids: b.ids, response: -1}
	r.opened = false

	for number, offset := 1, int64(0); ; number++ {
		l, err := nextLine(r.in, file, offset)
		if errors.Is(err, io.EOF) {
			break
		} else if err != nil {
			return s, false, err
		}
		offset += l.size
		text := bytes.TrimSpace(bytes.TrimPrefix(l.text, []byte("\uFEFF")))
		if l.text != nil && len(text) == 0 {
			continue
		}
		err = r.take(text, l)
		if err != nil && len(b.Faults) < maxFaults {
			b.Faults = append(b.Faults, Fault{number, err.Error()})
		}
		if l.unended || !r.opened && (err == nil || len(b.Faults) == maxFaults) {
			break
		}
	}
	if !r.opened && len(b.Faults) > 0 {
		b.Faults = []Fault{{b.Faults[0].Line, b.Faults[0].Cause + "; with no header, nothing of the file is read"}}
	}
	FindMisses(b.Entries)
	return b.Session, r.opened, nil
}

func (r *Reader) take(text []byte, l line) error {
	p := &r.line
	switch {
	case l.text == nil:
		return fmt.Errorf("longer than the limit of %d MB", MaxLine>>20)
	case !p.parse(text):
		r.builder.CutShort = l.unended
		return whyInvalid(text, l.unended)
	case r.opened:
		return r.builder.add(p)
	case string(p.typ) == "session":
		r.opened = true
		r.builder.Header = Header{ID: string(p.id), Dir: string(p.cwd), Began: p.time(), Parent: string(p.parentSession)}
	}
	return nil
}

func whyInvalid(text []byte, unended bool) error {
	switch {
	case bytes.Contains(text, []byte("\"\x00t\x00y\x00p\x00e\x00")):
		return errors.New("UTF-16 text, and Pi's sessions are UTF-8")
	case bytes.Contains(text, []byte("}\r{")):
		return errors.New("entries end in CR alone, and Pi's end in LF")
	case unended:
		return nil // Pi is still writing it
	case bytes.Contains(text[:min(len(text), 200)], []byte(`"user"`)) && !bytes.Contains(text, []byte(`"usage"`)):
		return nil // a prompt costs nothing
	}
	return errNotJSON
}
