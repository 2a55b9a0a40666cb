package sessions

import (
	"bytes"
	"time"

	"pi-metrics/internal/run"
	"pi-metrics/internal/usage"
)

// A parsed line holds the fields that are read of an entry. Its byte slices point into
// the line, so they are valid only until the next line is read.
type parsed struct {
	fields
	message fields
	names   names
}

// fields are those of an entry, or of the message in it.
type fields struct {
	typ, kind, role                            []byte
	id, parentID, cwd, parentSession, name     []byte
	provider, model, responseModel, responseID []byte
	thinkingLevel                              []byte
	stopReason, errorMessage, toolName         []byte
	date                                       []byte  // an entry's timestamp
	millis                                     float64 // a message's timestamp
	durationMs                                 float64
	hasDuration, isError                       bool
	isRoot                                     bool // its parentId is null
	usageFields
	subagents        []usage.Subagent // those that a tool reports
	commandSubagents []usage.Subagent // those that a slash command reports
	nestedCalls      []run.ToolCall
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
	case "parentId":
		f.isRoot = s.peek() == 'n'
		f.parentID = s.str()
	case "thinkingLevel":
		f.thinkingLevel = s.str()
	case "nestedCalls":
		s.field("calls", func() { s.array(func() { f.readNestedCall(s) }) })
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
		f.durationMs, f.hasDuration = readAmount(s)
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

// readNestedCall reads a call that a tool made itself, as a code-mode script does.
func (f *fields) readNestedCall(s *scanner) {
	call := run.ToolCall{Nested: true}
	var status string
	s.object(func(key []byte) {
		switch string(key) {
		case "name":
			call.Name = usage.ToolName(string(s.str()))
		case "status":
			status = string(s.str())
		case "durationMs":
			millis, _ := readAmount(s)
			call.Took = time.Duration(millis) * time.Millisecond
		default:
			s.skip()
		}
	})
	call.Failed = status == "error"
	if status != "unfinished" {
		f.nestedCalls = append(f.nestedCalls, call)
	}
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
