// Package family decides which sessions are a parent's subagents, and how much of
// what the parent reported about them is also in their own sessions.
//
// In this package a report is a usage report: a tool's result or an extension's
// message that tells of usage. A subagent's own charges always count, since they name
// its models and times. A parent's reports count for what is left. The package does no I/O,
// and its answer depends on the sessions alone, not on the order in which they were found.
package family

import (
	"regexp"
	"slices"
	"strings"
	"time"

	"pi-metrics/internal/usage"
)

// ReportDelay is how long after a session's last response its parent is taken to
// report it, where nothing else shows that the two belong together.
const ReportDelay = 2 * time.Minute

// A Parent is a session that may have subagents.
type Parent struct {
	Files     []File
	Reports   []usage.Charge // of tools and extensions, in order of time
	ToolCalls []Period       // the times in which its tools ran
	Runs      []Period
}

// A Period is a stretch of time, with both its ends.
type Period struct{ From, To time.Time }

// A Candidate is a session that may be a subagent.
type Candidate struct {
	Files   []File
	Name    string // empty if it has none, or only the one that a fork copies
	Began   time.Time
	Charges []usage.Charge // its own, in order of time
}

// PointsTo reports whether the candidate's header or directory names one of the given files.
func (c *Candidate) PointsTo(files []File) bool {
	return slices.ContainsFunc(c.Files, func(f File) bool { return hasKey(files, f.Parent) || hasKey(files, f.Folder) })
}

// A Link says what a candidate is to the parent.
type Link int

// The links.
const (
	Unrelated   Link = iota
	InRun            // a subagent that a run started
	BetweenRuns      // a subagent that was started while Pi was idle, as by a slash command
)

// A Result is what Match found.
type Result struct {
	// Remainders has, for each report, the charges that no candidate holds.
	Remainders [][]usage.Charge
	// Links has one for each candidate.
	Links []Link
}

// Match matches a parent's reports with the charges of the candidates, which are
// in the order in which they began.
func Match(parent Parent, candidates []Candidate) Result {
	m := matcher{firstReportOf: map[resultKey]*usage.Charge{}}
	for i := range candidates {
		m.candidates = append(m.candidates, parent.examine(&candidates[i]))
	}
	result := Result{Remainders: make([][]usage.Charge, len(parent.Reports))}
	for i := range parent.Reports {
		result.Remainders[i] = m.remainderOf(&parent.Reports[i])
	}
	result.Links = parent.linksOf(m.candidates)
	return result
}

// subagentName matches the names that extensions give their subagents' sessions,
// such as general-purpose#ce895a9d and subagent-scout-1faf1a98.
var subagentName = regexp.MustCompile(`^.+#[0-9a-f]{8}$|^subagent-.+-.`)

// examine says what a session's files and name show, before any report is read.
func (p Parent) examine(session *Candidate) *candidate {
	c := &candidate{Candidate: session, matched: make([]bool, len(session.Charges))}
	c.namesParent = slices.ContainsFunc(c.Files, func(f File) bool { return hasKey(p.Files, f.Parent) })
	c.inFolder = slices.ContainsFunc(c.Files, func(f File) bool { return hasKey(p.Files, f.Folder) })

	// A user's fork or hand-off names its parent too, so that alone is not enough.
	looksLikeSubagent := subagentName.MatchString(c.Name) || startedIn(p.ToolCalls, c.Began)
	c.isSubagent = c.inFolder || c.namesParent && looksLikeSubagent
	return c
}

func startedIn(periods []Period, began time.Time) bool {
	// A background subagent's session is made just after the call that starts it has returned.
	const startUp = time.Second
	return slices.ContainsFunc(periods, func(p Period) bool { return !began.Before(p.From) && !began.After(p.To.Add(startUp)) })
}

// linksOf tells the subagents that a run started from the others. A step of a
// workflow, or an agent in a queue, may begin long after its run has ended, but
// it begins when an earlier subagent of a run is still at work or just done.
func (p Parent) linksOf(candidates []*candidate) []Link {
	links := make([]Link, len(candidates))
	var busyUntil time.Time
	for i, c := range candidates {
		if !c.isSubagent {
			continue
		}
		links[i] = BetweenRuns
		followsAnother := !c.Began.After(busyUntil.Add(ReportDelay))
		if startedIn(p.Runs, c.Began) || followsAnother {
			links[i] = InRun
			if c.end().After(busyUntil) {
				busyUntil = c.end()
			}
		}
	}
	return links
}

// IsDelegated reports whether a remainder is a subagent's, and not a tool's own
// work. Where a report does not list its subagents, only the tool's name can tell.
func IsDelegated(c *usage.Charge) bool { return strings.Contains(strings.ToLower(c.Via), "agent") }
