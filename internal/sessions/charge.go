package sessions

import (
	"cmp"
	"encoding/binary"
	"errors"
	"time"

	"github.com/cespare/xxhash/v2"

	"pi-metrics/internal/run"
	"pi-metrics/internal/usage"
)

var (
	errNotJSON  = errors.New("not valid JSON")
	errBadCount = errors.New("a count or cost is not a number from 0 to 10^12")
)

// ParseEntry returns the charge that a session entry makes, or one with no
// Source if it makes none. With an error, the counts that are wrong are 0.
func ParseEntry(line []byte) (usage.Charge, error) {
	var p parsed
	if !p.parse(line) {
		return usage.Charge{}, errNotJSON
	}
	return p.charge(p.time())
}

// source returns what the entry counts as, and the fields that hold its usage.
func (p *parsed) source() (usage.Source, *fields) {
	typ, role := string(p.typ), string(p.message.role)
	switch {
	case typ == "message" && role == "assistant":
		return usage.Response, &p.message
	case typ == "message" && role == "toolResult" && (p.message.hasUsage || p.message.subagents != nil):
		return usage.Tool, &p.message
	case typ == "compaction" || typ == "branch_summary":
		return usage.Summary, &p.fields
	case typ == "usage" && string(p.kind) == "cache_warm":
		return usage.Warming, &p.fields
	case typ == "usage" || typ == "custom_message" && p.commandSubagents != nil:
		return usage.Extension, &p.fields
	}
	return "", nil
}

// charge returns the charge of an entry that Pi saved at the given time.
func (p *parsed) charge(saved time.Time) (usage.Charge, error) {
	source, f := p.source()
	if f == nil {
		return usage.Charge{}, nil
	}
	c := usage.Charge{Source: source, At: cmp.Or(f.time(), saved), Usage: f.usage, Parts: f.parts, Billed: f.billed}
	if source != usage.Tool && source != usage.Summary {
		c.Provider = p.names.intern(f.provider)
		c.Model = cmp.Or(p.names.intern(f.responseModel), p.names.intern(f.model))
	}

	switch source {
	case usage.Response:
		c.Requested = p.names.intern(f.model)
		c.Thinking = p.names.intern(f.thinkingLevel)
		c.Took = cmp.Or(f.duration(), max(0, saved.Sub(c.At)))
		if string(f.stopReason) == "error" {
			c.Failure = usage.FailureOf(string(f.errorMessage))
		}
	case usage.Tool:
		c.Via = usage.ToolName(p.names.intern(f.toolName))
		c.Took = f.duration()
		c.Subagents = f.subagents
	case usage.Extension:
		c.Via = p.names.intern(f.kind)
		c.Subagents = f.commandSubagents
	case usage.Summary, usage.Warming:
	}
	if !f.hasUsage {
		for _, subagent := range c.Subagents {
			c.Add(subagent.Usage)
		}
	}

	c.ID = idOf(&c, f)
	if f.badCount {
		return c, errBadCount
	}
	return c, nil
}

// toolCall returns the call whose result the line is.
func (p *parsed) toolCall() run.ToolCall {
	return run.ToolCall{Name: usage.ToolName(p.names.intern(p.message.toolName)), Took: p.message.duration(), Failed: p.message.isError}
}

func (p *parsed) thinking() string { return p.names.intern(p.thinkingLevel) }

func (p *parsed) keepsCacheAnHour() bool { return p.cacheWrite1h || p.message.cacheWrite1h }

// names holds the names that entries repeat, so that each is in memory once.
type names map[string]string

func (n *names) intern(text []byte) string {
	if len(text) == 0 {
		return ""
	}
	name, known := (*n)[string(text)]
	if !known {
		if *n == nil {
			*n = names{}
		}
		name = string(text)
		(*n)[name] = name
	}
	return name
}

// idOf hashes what an entry keeps when Pi copies or rewrites it, which Pi's own id
// is not. Histories hold these hashes, so the recipe must never change.
func idOf(c *usage.Charge, f *fields) uint64 {
	var (
		at, duration int64
		responseID   []byte
	)
	if !c.At.IsZero() {
		at = c.At.UnixMilli()
	}
	if c.Source == usage.Response {
		duration = int64(f.durationMs)
		responseID = f.responseID
	}
	b := make([]byte, 0, 256)
	for _, n := range [...]int64{at, duration, c.Input, c.Output, c.CacheRead, c.CacheWrite} {
		b = binary.AppendVarint(b, n)
	}
	for _, s := range [...]string{string(c.Source), c.Provider, c.Model} {
		b = append(b, s...)
		b = append(b, 0)
	}
	b = append(b, responseID...)
	return xxhash.Sum64(append(b, 0))
}
