package sessions

import (
	"bytes"
	"encoding/json"
	"strconv"
)

// A scanner checks the structure of a JSON text and picks values from it in one
// pass. Most of a session is long strings, which general decoders go through a
// byte at a time and more than once; BenchmarkParse has the figures. It only looks
// for their ends, since damage inside a text costs no figure.
//
// Each method consumes one value, whatever its type. After an error they all
// consume nothing.
type scanner struct {
	rest  []byte
	depth int
	bad   bool
}

// valid reports whether the text was one JSON value.
func (s *scanner) valid() bool {
	s.peek()
	return !s.bad && len(s.rest) == 0
}

func (s *scanner) fail() { s.rest, s.bad = nil, true }

// peek returns the next byte that is not white space, or 0.
func (s *scanner) peek() byte {
	for i, c := range s.rest {
		if c > ' ' || c != ' ' && c != '\t' && c != '\r' && c != '\n' {
			s.rest = s.rest[i:]
			return c
		}
	}
	s.rest = nil
	return 0
}

func (s *scanner) accept(c byte) bool {
	if s.peek() != c {
		return false
	}
	s.rest = s.rest[1:]
	return true
}

// object calls field, which must consume the value, for each key of an object.
// It reports whether the value was an object.
func (s *scanner) object(field func(key []byte)) bool {
	if s.peek() != '{' {
		s.skip()
		return false
	}
	for more := s.open('}'); more; more = s.next('}') {
		isString := s.peek() == '"'
		if key := s.text(); isString && s.accept(':') {
			field(key)
		} else {
			s.fail()
		}
	}
	return true
}

// array calls element, which must consume it, for each element of an array.
func (s *scanner) array(element func()) {
	if s.peek() != '[' {
		s.skip()
		return
	}
	for more := s.open(']'); more; more = s.next(']') {
		element()
	}
}

// open and next report whether another member of an object or array follows.
func (s *scanner) open(closer byte) bool {
	const deepest = 10_000
	s.rest = s.rest[1:]
	if s.accept(closer) {
		return false
	}
	if s.depth++; s.depth > deepest {
		s.fail()
	}
	return !s.bad
}

func (s *scanner) next(closer byte) bool {
	if s.accept(',') {
		return true
	}
	if s.depth--; !s.accept(closer) {
		s.fail()
	}
	return false
}

func (s *scanner) skip() {
	switch s.peek() {
	case '{':
		s.object(func([]byte) { s.skip() })
	case '[':
		s.array(s.skip)
	case '"':
		s.quoted()
	default:
		s.word()
	}
}

// flag reports whether the value is true.
func (s *scanner) flag() bool {
	is := s.peek() == 't'
	s.skip()
	return is
}

// text returns a string's content, or nil for another value.
func (s *scanner) text() []byte {
	if s.peek() != '"' {
		s.skip()
		return nil
	}
	raw := s.quoted()
	if bytes.IndexByte(raw, '\\') < 0 {
		return raw[1 : len(raw)-1]
	}
	var text string
	if json.Unmarshal(raw, &text) != nil {
		s.fail()
	}
	return []byte(text)
}

// number returns a number, or 0 for null. It is not ok for another value.
func (s *scanner) number() (n float64, ok bool) {
	if c := s.peek(); c == '"' || c == '{' || c == '[' {
		s.skip()
		return 0, false
	}
	word := s.word()
	if len(word) <= 15 && digits(word) == len(word) { // as all counts are
		var whole int64
		for _, c := range word {
			whole = 10*whole + int64(c-'0')
		}
		return float64(whole), true
	}
	n, err := strconv.ParseFloat(string(word), 64)
	return n, err == nil || string(word) == "null"
}

// word consumes a number, true, false or null.
func (s *scanner) word() []byte {
	end := 0
	for end < len(s.rest) && s.rest[end] > ' ' && s.rest[end] != ',' && s.rest[end] != '}' && s.rest[end] != ']' {
		end++
	}
	word := s.rest[:end]
	if s.rest = s.rest[end:]; !isWord(word) {
		s.fail()
	}
	return word
}

func isWord(w []byte) bool {
	// Plain decimals are nearly all that there is.
	whole := digits(w)
	if whole == 1 || whole > 1 && w[0] != '0' {
		if rest := w[whole:]; len(rest) == 0 || len(rest) > 1 && rest[0] == '.' && digits(rest[1:]) == len(rest)-1 {
			return true
		}
	}
	return string(w) == "false" || json.Valid(w)
}

func digits(b []byte) (n int) {
	for n < len(b) && b[n]-'0' < 10 {
		n++
	}
	return n
}

// quoted consumes a string, and returns it with its quotes.
func (s *scanner) quoted() []byte {
	for b, i := s.rest, 0; ; {
		n := bytes.IndexByte(b[i+1:], '"')
		if n < 0 {
			s.fail()
			return []byte(`""`)
		}
		i += n + 1
		escapes := 0
		for b[i-1-escapes] == '\\' {
			escapes++
		}
		if escapes%2 == 0 {
			s.rest = b[i+1:]
			return b[:i+1]
		}
	}
}
