// Package sessions reads the usage in Pi's session files. It never writes to
// them, and keeps none of their text but a session's name.
package sessions

import (
	"cmp"
	"time"

	"pi-metrics/internal/run"
	"pi-metrics/internal/usage"
)

// A Header says which session a file holds.
type Header struct {
	ID     string    `json:"id"`
	Dir    string    `json:"dir"` // the working directory
	Began  time.Time `json:"began"`
	Parent string    `json:"parent,omitempty"` // the file of the session that forked or started this one
}

// A Session is what a file holds.
type Session struct {
	Header
	Name     string
	Entries  []Entry // in the order of the file
	Faults   []Fault
	CutShort bool // it ends in half a line, as when Pi is still writing
}

// An Entry is a charge, and what the lines around it tell.
type Entry struct {
	usage.Charge
	// Run is when the first request of its run began, or zero between runs.
	Run time.Time

	// The rest is a response's.
	Stop     run.Stop
	Miss     Miss
	Calls    []run.ToolCall
	ToolTime time.Duration // from its end to its last call's
	Backoff  time.Duration // from its failure to the next attempt

	compacted bool // the context was summarized since the entry before
}

// A builder makes a Session of lines.
type builder struct {
	Session
	ids       map[uint64]bool
	compacted bool

	run      time.Time // zero until the run has a response
	response int       // the index of the run's latest
	saved    time.Time // when that was saved
	untimed  []int     // those of its calls that have no time of their own

	lastSaved time.Time // of the run's latest message
	afterTool bool      // which was a tool's result
}

func (b *builder) add(p *parsed) error {
	saved := p.time()
	charge, err := p.charge(saved)
	if err != nil {
		charge = usage.Charge{}
	}
	entry := Entry{Charge: charge, Run: b.run}

	switch typ, role := string(p.typ), string(p.message.role); {
	case charge.Source == usage.Response:
		b.respond(&entry, &p.message, cmp.Or(saved, charge.End()))
	case role == "toolResult":
		entry.Took = b.result(&p.message, p.names.of(p.message.toolName), cmp.Or(saved, p.message.time()))
	case role == "user" || typ == "custom_message":
		b.prompt(cmp.Or(p.message.time(), saved))
	case typ == "compaction" || typ == "branch_summary":
		b.compacted = true
		// Pi compacts by itself as soon as a turn ends, and that takes a few minutes at most.
		if typ == "branch_summary" || saved.Sub(b.lastSaved) > 5*time.Minute {
			entry.Run = time.Time{}
		} else {
			b.lastSaved = saved
		}
	case charge.Source == usage.Warming:
		entry.Run = time.Time{}
	case typ == "session_info":
		b.Name = string(p.name)
	}

	if charge.Source != "" {
		// Twins in one file are two charges.
		for b.ids[entry.ID] {
			entry.ID++
		}
		b.ids[entry.ID] = true
		entry.compacted, b.compacted = b.compacted, false
		b.Entries = append(b.Entries, entry)
	}
	return err
}

// prompt ends the run, unless the message joined it: steering follows a tool's
// result at once, and a follow-up was typed before the run was over.
func (b *builder) prompt(typed time.Time) {
	steering := b.afterTool && typed.Sub(b.lastSaved) < time.Minute
	if !steering && (typed.IsZero() || !typed.Before(b.lastSaved)) {
		b.run = time.Time{}
	}
}

func (b *builder) respond(e *Entry, message *fields, saved time.Time) {
	if b.run.IsZero() {
		b.run = e.At
	} else if before := &b.Entries[b.response]; before.Stop == run.Failed {
		before.Backoff = max(0, e.At.Sub(b.saved))
	}
	e.Run, e.Stop = b.run, run.StopOf(string(message.stopReason))
	b.response, b.saved, b.untimed = len(b.Entries), saved, b.untimed[:0]
	b.lastSaved, b.afterTool = saved, false
}

// result gives a tool's result to the response that called it, and returns
// how long ago that was.
func (b *builder) result(message *fields, tool string, saved time.Time) time.Duration {
	if b.response < 0 {
		return 0
	}
	e := &b.Entries[b.response]
	e.ToolTime = max(e.ToolTime, saved.Sub(b.saved))
	if !message.hasDuration {
		b.untimed = append(b.untimed, len(e.Calls))
	}
	e.Calls = append(e.Calls, run.ToolCall{Name: tool, Took: message.duration(), Failed: message.isError})
	// Pi saves the results of a batch together, when the slowest is done.
	const most = 1000 // no real batch is as large, and each result costs a pass
	for _, i := range b.untimed[:min(len(b.untimed), most)] {
		e.Calls[i].Took, e.Calls[i].Shared = (e.ToolTime / time.Duration(len(e.Calls))).Truncate(time.Millisecond), len(e.Calls) > 1
	}
	b.lastSaved, b.afterTool = saved, true
	return e.ToolTime
}
