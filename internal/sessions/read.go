package sessions

import (
	"bufio"
	"bytes"
	"errors"
	"fmt"
	"io"
	"math"
)

// ReaderVersion must go up whenever a file would be read differently, so that the
// history reads the files that it already knows again.
const ReaderVersion = 2

// A Fault is a line that was skipped although it may hold usage. The history stores it as JSON.
type Fault struct {
	Line  int    `json:"line"`
	Cause string `json:"cause"`
}

// maxFaults bounds what is kept of a file that is damaged throughout.
const maxFaults = 100

// A Reader reads one file at a time, reusing its memory. The zero value is ready to use.
type Reader struct {
	in   *bufio.Reader
	line parsed
}

// Read reads a whole file. Whether a file with no header is a session is for the caller to say.
func (r *Reader) Read(file io.ReaderAt) (Contents, error) {
	if r.in == nil {
		// This is small enough to stay in the processor's cache while it is searched.
		r.in = bufio.NewReaderSize(nil, 256<<10)
	}
	r.in.Reset(io.NewSectionReader(file, 0, math.MaxInt64))
	b := newBuilder()

	var offset int64
	for number := 1; ; number++ {
		l, err := nextLine(r.in, file, offset)
		if errors.Is(err, io.EOF) {
			break
		}
		if err != nil {
			return Contents{}, err
		}
		offset += l.size
		fault := r.addLine(b, l)
		if fault != nil && len(b.Faults) < maxFaults {
			b.Faults = append(b.Faults, Fault{number, fault.Error()})
		}
		isNoJSON := len(b.Faults) == maxFaults && !b.HasHeader && len(b.Entries) == 0
		if l.unended || isNoJSON {
			break
		}
	}
	priceMisses(b.Entries)
	return b.Contents, nil
}

func (r *Reader) addLine(b *builder, l line) error {
	if l.text == nil {
		return fmt.Errorf("longer than the limit of %d MB", MaxLine>>20)
	}
	text := bytes.TrimSpace(bytes.TrimPrefix(l.text, []byte("\uFEFF")))
	if len(text) == 0 {
		return nil
	}
	if !r.line.parse(text) {
		return faultOf(text, l.unended)
	}
	return b.add(&r.line)
}

// faultOf says why a line is not JSON, or returns nil if no usage is lost with it.
func faultOf(text []byte, unended bool) error {
	isPrompt := bytes.Contains(text[:min(len(text), 200)], []byte(`"user"`)) && !bytes.Contains(text, []byte(`"usage"`))
	switch {
	case bytes.Contains(text, []byte("\"\x00t\x00y\x00p\x00e\x00")):
		return errors.New("UTF-16 text, and Pi's sessions are UTF-8")
	case bytes.Contains(text, []byte("}\r{")):
		return errors.New("entries end in CR alone, and Pi's end in LF")
	case unended: // Pi is still writing it.
		return nil
	case isPrompt:
		return nil
	}
	return errNotJSON
}
