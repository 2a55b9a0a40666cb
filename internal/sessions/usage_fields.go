package sessions

import (
	"bytes"

	"pi-metrics/internal/usage"
)

// usageFields are those of a usage object.
type usageFields struct {
	usage        usage.Usage
	parts        usage.CostParts
	turns        int64 // of a subagent
	billed       bool
	cacheWrite1h bool // some of the prompt was cached for an hour
	hasUsage     bool
	badCount     bool
}

func (u *usageFields) readUsage(s *scanner) {
	u.hasUsage = s.object(func(key []byte) {
		switch string(key) {
		case "input":
			u.usage.Input = u.readCount(s)
		case "output":
			u.usage.Output = u.readCount(s)
		case "cacheRead":
			u.usage.CacheRead = u.readCount(s)
		case "cacheWrite":
			u.usage.CacheWrite = u.readCount(s)
		case "reasoning":
			u.usage.Reasoning = u.readCount(s)
		case "cacheWrite1h":
			tokens, _ := readAmount(s)
			u.cacheWrite1h = tokens > 0
		case "turns":
			turns, _ := readAmount(s)
			u.turns = int64(turns)
		case "cost":
			u.readCost(s)
		default:
			s.skip()
		}
	})
}

func (u *usageFields) readCount(s *scanner) int64 {
	n, ok := readAmount(s)
	u.badCount = u.badCount || !ok
	return int64(n)
}

// readCost reads an object with the parts and their total or, from some extensions, only a number.
func (u *usageFields) readCost(s *scanner) {
	if s.peek() != '{' {
		u.readTotal(s)
		return
	}
	s.object(func(key []byte) {
		switch string(key) {
		case "total":
			u.readTotal(s)
		case "totalFromProvider":
			u.billed = s.flag()
		case "input":
			u.parts.Input, _ = readAmount(s)
		case "output":
			u.parts.Output, _ = readAmount(s)
		case "cacheRead":
			u.parts.CacheRead, _ = readAmount(s)
		case "cacheWrite":
			u.parts.CacheWrite, _ = readAmount(s)
		default:
			s.skip()
		}
	})
}

func (u *usageFields) readTotal(s *scanner) {
	// Routers give a negative price for one that they do not know.
	isUnknown := s.peek() == '-'
	cost, ok := readAmount(s)
	u.usage.Cost = cost
	u.badCount = u.badCount || !ok && !isUnknown
}

// readAmount reads a number that sums can hold, or else returns 0 and false. Null,
// which is how NaN is saved, is 0 in Pi's sums too.
func readAmount(s *scanner) (float64, bool) {
	n, ok := s.number()
	if !ok || n < 0 || n > 1e12 {
		return 0, false
	}
	return n, true
}

// readDetails finds subagents in the details of a tool's result or of an extension's message.
func (f *fields) readDetails(s *scanner) {
	s.object(func(key []byte) {
		switch string(key) {
		case "results":
			f.subagents = readSubagents(s, f.subagents)
		case "completions": // A wait for background work has the details of each job.
			s.array(func() { f.readDetails(s) })
		case "result": // A slash command wraps what its tool would have returned.
			s.field("details", func() {
				s.field("results", func() { f.commandSubagents = readSubagents(s, f.commandSubagents) })
			})
		default:
			s.skip()
		}
	})
}

// readSubagents reads a list of results, and appends those that are of subagents.
func readSubagents(s *scanner, subagents []usage.Subagent) []usage.Subagent {
	s.array(func() {
		var result fields
		var file []byte
		s.object(func(key []byte) {
			switch string(key) {
			case "sessionFile":
				file = s.str()
			case "model", "usage", "stopReason", "errorMessage":
				result.read(s, key)
			default:
				s.skip()
			}
		})

		subagent := usage.Subagent{Model: usage.ModelName(string(result.model)), Usage: result.usage, Turns: result.turns}
		if bytes.HasSuffix(file, []byte(".jsonl")) {
			subagent.File = string(file)
		}
		// An error that the subagent recovered from stays in its result.
		stop := string(result.stopReason)
		if stop == "error" || len(result.errorMessage) > 0 && stop != "aborted" {
			subagent.Failure = usage.FailureOf(string(result.errorMessage))
		}
		if subagent.Failure != "" && stop == "error" {
			subagent.Turns = max(subagent.Turns, 1)
		}
		if subagent.Turns == 0 {
			subagent.Failure = ""
		}
		// Any tool may have results, and mean something else by usage.
		if result.hasUsage && !result.badCount && (subagent.HasTokens() || subagent.Turns > 0) {
			subagents = append(subagents, subagent)
		}
	})
	return subagents
}
