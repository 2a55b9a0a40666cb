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
	text  []byte
	at    int
	depth int
	bad   bool
}

// valid reports whether the text was one JSON value.
func (s *scanner) valid() bool {
	s.peek()
	return !s.bad && s.at == len(s.text)
}

func (s *scanner) fail() { s.at, s.bad = len(s.text), true }

// peek returns the next byte that is not white space, or 0.
func (s *scanner) peek() byte {
	for ; s.at < len(s.text); s.at++ {
		c := s.text[s.at]
		isSpace := c <= ' ' && (c == ' ' || c == '\t' || c == '\r' || c == '\n')
		if !isSpace {
			return c
		}
	}
	return 0
}

func (s *scanner) accept(c byte) bool {
	if s.peek() != c {
		return false
	}
	s.at++
	return true
}

// object calls field, which must consume the value, for each key of an object.
// It reports whether the value was an object. Keys are taken as they are spelled.
func (s *scanner) object(field func(key []byte)) bool {
	if s.peek() != '{' {
		s.skip()
		return false
	}
	for more := s.open('}'); more; more = s.next('}') {
		if s.peek() != '"' {
			s.fail()
			continue
		}
		key := s.quoted()
		if !s.accept(':') {
			s.fail()
			continue
		}
		field(key[1 : len(key)-1])
	}
	return true
}

// field calls read, which must consume the value, for one field of an object, and skips the others.
func (s *scanner) field(name string, read func()) {
	s.object(func(key []byte) {
		if string(key) == name {
			read()
		} else {
			s.skip()
		}
	})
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
	s.at++
	if s.accept(closer) {
		return false
	}
	s.depth++
	if s.depth > deepest {
		s.fail()
	}
	return !s.bad
}

func (s *scanner) next(closer byte) bool {
	if s.accept(',') {
		return true
	}
	s.depth--
	if !s.accept(closer) {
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

// str returns a string's content, or nil for another value.
func (s *scanner) str() []byte {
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
	c := s.peek()
	if c == '"' || c == '{' || c == '[' {
		s.skip()
		return 0, false
	}

	// Most numbers are counts, and a short whole number is quicker to read than with strconv.
	const mostDigits = 15
	from := s.at
	var whole int64
	for s.at < len(s.text) && s.at < from+mostDigits && isDigit(s.text[s.at]) {
		whole = 10*whole + int64(s.text[s.at]-'0')
		s.at++
	}
	if s.at > from && s.at < len(s.text) && !inNumber[s.text[s.at]] {
		return float64(whole), true
	}
	s.at = from
	word := s.word()
	n, err := strconv.ParseFloat(string(word), 64)
	return n, err == nil || string(word) == "null"
}

func isDigit(c byte) bool { return '0' <= c && c <= '9' }

// inNumber holds the characters of numbers.
var inNumber = [256]bool{'0': true, '1': true, '2': true, '3': true, '4': true, '5': true, '6': true, '7': true, '8': true, '9': true, '.': true, '-': true, '+': true, 'e': true, 'E': true}

// word consumes a number, true, false or null.
func (s *scanner) word() []byte {
	from, end := s.at, s.at
	for end < len(s.text) && inNumber[s.text[end]] {
		end++
	}
	for i := 0; end == from && i < len(literals); i++ {
		if bytes.HasPrefix(s.text[from:], literals[i]) {
			end += len(literals[i])
		}
	}
	s.at = end
	if end == from {
		s.fail()
	}
	return s.text[from:end]
}

var literals = [...][]byte{[]byte("false"), []byte("true"), []byte("null")}

// quoted consumes a string, and returns it with its quotes.
func (s *scanner) quoted() []byte {
	b := s.text[s.at:]
	i := 0
	for {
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
		// After an even number of backslashes, the quote is not escaped.
		if escapes%2 == 0 {
			s.at += i + 1
			return b[:i+1]
		}
	}
}
