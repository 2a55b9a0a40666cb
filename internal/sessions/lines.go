package sessions

import (
	"bufio"
	"errors"
	"io"
)

// MaxLine is the longest line that is read, in bytes. Pi's longest hold a few
// images and run to some megabytes.
const MaxLine = 64 << 20

// A line is one line of a file. Its text is nil if it is longer than MaxLine,
// and is valid until the next line is read.
type line struct {
	text    []byte
	size    int64 // with the newline
	unended bool  // no newline follows
}

// nextLine returns the line at offset, where in must be. A line too long for
// in's buffer is measured first, so that only one within the limit is ever held.
func nextLine(in *bufio.Reader, file io.ReaderAt, offset int64) (line, error) {
	text, err := in.ReadSlice('\n')
	l := line{text: text, size: int64(len(text))}
	for errors.Is(err, bufio.ErrBufferFull) {
		text, err = in.ReadSlice('\n')
		l.text = nil
		l.size += int64(len(text))
	}
	l.unended = errors.Is(err, io.EOF) && l.size > 0
	if l.unended {
		err = nil
	}
	if err == nil && l.text == nil && l.size <= MaxLine {
		l.text = make([]byte, l.size)
		_, err = file.ReadAt(l.text, offset)
	}
	return l, err
}
