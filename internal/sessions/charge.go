package sessions

import (
	"cmp"
	"encoding/binary"
	"errors"
	"time"

	"github.com/cespare/xxhash/v2"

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
	switch typ, role := string(p.typ), string(p.message.role); {
	case typ == "message" && role == "assistant":
		return usage.Response, &p.message
	case typ == "message" && role == "toolResult" && (p.message.hasUsage || p.message.subagents != nil):
		return usage.Tool, &p.message
	case (typ == "compaction" || typ == "branch_summary") && p.hasUsage:
		return usage.Summary, &p.fields
	case typ == "usage" && string(p.kind) == "cache_warm":
		return usage.Warming, &p.fields
	case typ == "usage":
		return usage.Extension, &p.fields
	}
	return "", nil
}

func (p *parsed) charge(saved time.Time) (c usage.Charge, err error) {
	source, f := p.source()
	if f == nil {
		return c, nil
	}
	c = usage.Charge{Source: source, At: cmp.Or(f.time(), saved, time.UnixMilli(0)), Usage: f.usage, Parts: f.parts}
	if source != usage.Tool && source != usage.Summary {
		c.Provider, c.Model = p.names.of(f.provider), p.names.of(f.model)
		if len(f.responseModel) > 0 {
			c.Model = p.names.of(f.responseModel)
		}
	}
	switch source {
	case usage.Response:
		c.Took = cmp.Or(f.duration(), max(0, saved.Sub(c.At)))
		if string(f.stopReason) == "error" {
			c.Failure = usage.FailureOf(string(f.errorMessage))
		}
	case usage.Tool:
		c.Via, c.Took, c.Subagents = p.names.of(f.toolName), f.duration(), f.subagents
		for i := 0; !f.hasUsage && i < len(c.Subagents); i++ {
			c.Add(c.Subagents[i].Usage)
		}
	case usage.Extension:
		c.Via = p.names.of(f.kind)
	case usage.Summary, usage.Warming:
	}
	c.ID = identify(&c, f)
	if f.badCount {
		err = errBadCount
	}
	return c, err
}

// names holds those that entries repeat, so that each is in memory once.
type names map[string]string

func (n *names) of(b []byte) string {
	name, known := (*n)[string(b)]
	if !known {
		if *n == nil {
			*n = names{}
		}
		name = string(b)
		(*n)[name] = name
	}
	return name
}

// identify hashes what an entry keeps when Pi copies or rewrites it, which its
// id is not. Histories hold these hashes, so the recipe must never change.
func identify(c *usage.Charge, f *fields) uint64 {
	var (
		duration   int64
		responseID []byte
	)
	if c.Source == usage.Response {
		duration, responseID = int64(f.durationMs), f.responseID
	}
	b := make([]byte, 0, 256)
	for _, n := range [...]int64{c.At.UnixMilli(), duration, c.Input, c.Output, c.CacheRead, c.CacheWrite} {
		b = binary.AppendVarint(b, n)
	}
	for _, s := range [...]string{string(c.Source), c.Provider, c.Model} {
		b = append(append(b, s...), 0)
	}
	return xxhash.Sum64(append(append(b, responseID...), 0))
}
