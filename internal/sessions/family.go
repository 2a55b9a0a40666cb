package sessions

import (
	"pi-metrics/internal/family"
	"pi-metrics/internal/usage"
)

// AsParent returns what package family needs to know of a session with the given
// files and entries, which are in order of time.
func AsParent(files []family.File, entries []*Entry) family.Parent {
	parent := family.Parent{Files: files}
	for _, e := range entries {
		if e.IsReport() {
			parent.Reports = append(parent.Reports, e.Charge)
		}
		if e.Source != usage.Response {
			continue
		}
		toolsEnd := e.End().Add(e.ToolTime)
		if len(e.Calls) > 0 {
			parent.ToolCalls = append(parent.ToolCalls, family.Period{From: e.End(), To: toolsEnd})
		}
		last := len(parent.Runs) - 1
		if last >= 0 && parent.Runs[last].From.Equal(e.Run) {
			parent.Runs[last].To = toolsEnd
		} else if !e.Run.IsZero() {
			parent.Runs = append(parent.Runs, family.Period{From: e.Run, To: toolsEnd})
		}
	}
	return parent
}

// AsCandidate is as AsParent, for a session that may be a subagent. What a fork
// copied of its parent's name and entries is left out.
func AsCandidate(s *Info, files []family.File, entries []*Entry) family.Candidate {
	candidate := family.Candidate{Files: files, Began: s.Began}
	if s.NamedAt.IsZero() || !s.BeganAfter(s.NamedAt) {
		candidate.Name = s.Name
	}
	for _, e := range entries {
		if !s.IsForkCopy(e) {
			candidate.Charges = append(candidate.Charges, e.Charge)
		}
	}
	return candidate
}

// WithRemainders returns the entries with each report replaced by what package family left of it.
func WithRemainders(entries []*Entry, remainders [][]usage.Charge) []*Entry {
	if len(remainders) == 0 {
		return entries
	}
	var counted []*Entry
	for _, e := range entries {
		if !e.IsReport() {
			counted = append(counted, e)
			continue
		}
		for _, charge := range remainders[0] {
			counted = append(counted, &Entry{Charge: charge, Origin: e.Origin, Run: e.Run})
		}
		remainders = remainders[1:]
	}
	return counted
}
