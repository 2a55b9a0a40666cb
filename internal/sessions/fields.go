package sessions

import (
	"bytes"
	"time"

	"pi-metrics/internal/usage"
)

// A parsed line is what is read of an entry. Its bytes are the line's own.
type parsed struct {
	fields
	message fields
	names   names
}

// fields are those of an entry, or of the message in it.
type fields struct {
	typ, kind, role                            []byte
	id, cwd, parentSession, name               []byte
	provider, model, responseModel, responseID []byte
	stopReason, errorMessage, toolName         []byte
	date                                       []byte  // an entry's timestamp
	millis                                     float64 // a message's
	durationMs                                 float64
	hasDuration, isError                       bool
	counted
	subagents []usage.Subagent
}

// counted is a usage object.
type counted struct {
	usage              usage.Usage
	parts              usage.CostParts
	hasUsage, badCount bool
}

func (p *parsed) parse(line []byte) (valid bool) {
	p.fields, p.message = fields{}, fields{}
	s := &scanner{text: line}
	s.object(func(key []byte) {
		if string(key) == "message" {
			s.object(func(key []byte) { p.message.read(s, key) })
		} else {
			p.read(s, key)
		}
	})
	// A block of zeros may have swallowed the ends of lines, and whole entries.
	return s.valid() && bytes.IndexByte(line, 0) < 0
}

func (f *fields) read(s *scanner, key []byte) {
	switch string(key) {
	case "type":
		f.typ = s.str()
	case "kind":
		f.kind = s.str()
	case "role":
		f.role = s.str()
	case "id":
		f.id = s.str()
	case "cwd":
		f.cwd = s.str()
	case "parentSession":
		f.parentSession = s.str()
	case "name":
		f.name = s.str()
	case "provider":
		f.provider = s.str()
	case "model":
		f.model = s.str()
	case "responseModel":
		f.responseModel = s.str()
	case "responseId":
		f.responseID = s.str()
	case "stopReason":
		f.stopReason = s.str()
	case "errorMessage":
		f.errorMessage = s.str()
	case "toolName":
		f.toolName = s.str()
	case "isError":
		f.isError = s.flag()
	case "durationMs":
		f.durationMs, f.hasDuration = amount(s)
	case "timestamp":
		if s.peek() == '"' {
			f.date = s.str()
		} else {
			f.millis, _ = s.number()
		}
	case "usage":
		f.readUsage(s)
	case "details":
		f.readDetails(s)
	default:
		s.skip()
	}
}

// readDetails finds subagents in results, and in the results of each of the
// completions that a wait for background work gives.
func (f *fields) readDetails(s *scanner) {
	s.object(func(key []byte) {
		switch string(key) {
		case "results":
			s.array(func() { f.readSubagent(s) })
		case "completions":
			s.array(func() { f.readDetails(s) })
		default:
			s.skip()
		}
	})
}

func (f *fields) readSubagent(s *scanner) {
	var (
		child usage.Subagent
		used  counted
	)
	s.object(func(key []byte) {
		switch string(key) {
		case "model":
			child.Model = string(s.str())
		case "sessionFile":
			child.File = string(s.str())
		case "usage":
			used.readUsage(s)
		default:
			s.skip()
		}
	})
	// Any tool may have results, and mean something else by usage.
	if child.Usage = used.usage; child.Counted() && !used.badCount {
		f.subagents = append(f.subagents, child)
	}
}

func (c *counted) readUsage(s *scanner) {
	count := func() int64 {
		n, ok := amount(s)
		c.badCount = c.badCount || !ok
		return int64(n)
	}
	c.hasUsage = s.object(func(key []byte) {
		switch string(key) {
		case "input":
			c.usage.Input = count()
		case "output":
			c.usage.Output = count()
		case "cacheRead":
			c.usage.CacheRead = count()
		case "cacheWrite":
			c.usage.CacheWrite = count()
		case "reasoning":
			c.usage.Reasoning = count()
		case "cost":
			c.readCost(s)
		default:
			s.skip()
		}
	})
}

func (c *counted) readCost(s *scanner) {
	total := func() {
		// Routers give a negative price for one that they do not know.
		unpriced := s.peek() == '-'
		cost, ok := amount(s)
		c.usage.Cost, c.badCount = cost, c.badCount || !ok && !unpriced
	}
	if s.peek() != '{' {
		total()
		return
	}
	s.object(func(key []byte) {
		switch string(key) {
		case "total":
			total()
		case "input":
			c.parts.Input, _ = amount(s)
		case "output":
			c.parts.Output, _ = amount(s)
		case "cacheRead":
			c.parts.CacheRead, _ = amount(s)
		case "cacheWrite":
			c.parts.CacheWrite, _ = amount(s)
		default:
			s.skip()
		}
	})
}

// amount reads a number that sums can hold, or else 0. Null, which is how NaN
// is saved, is 0 in Pi's sums too.
func amount(s *scanner) (float64, bool) {
	if n, ok := s.number(); ok && n >= 0 && n <= 1e12 {
		return n, true
	}
	return 0, false
}

// time returns the zero time if there is none that a date can hold.
func (f *fields) time() time.Time {
	const year9999 = 253e12
	millis := f.millis
	if len(f.date) > 0 {
		var t time.Time
		if t.UnmarshalText(f.date) == nil {
			millis = float64(t.UnixMilli())
		}
	}
	if millis <= 0 || millis >= year9999 {
		return time.Time{}
	}
	return time.UnixMilli(int64(millis))
}

func (f *fields) duration() time.Duration { return time.Duration(f.durationMs) * time.Millisecond }
