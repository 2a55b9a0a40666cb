// Package sessions reads the usage in Pi's session files, and says what a session
// holds. It never writes to the files, and keeps none of their text but a session's name.
package sessions

import (
	"cmp"
	"time"

	"pi-metrics/internal/run"
	"pi-metrics/internal/speed"
	"pi-metrics/internal/usage"
)

// An Entry is a charge, and what the rest of its session tells about it.
type Entry struct {
	usage.Charge
	Origin Origin
	// Run is when the first request of its run began, or zero between runs.
	Run time.Time
	// Watched is nil unless pi-metrics saw the entry being made.
	Watched *Timing

	// Only a response has the rest.
	Stop        run.Stop
	Miss        Miss
	SincePrompt time.Duration // from the prompt to the request, if it is the first of its run
	Calls       []run.ToolCall
	ToolTime    time.Duration // from its end to that of its last call
}

// Origin says where an entry's figures were read. A greater one tells more. The
// history stores these values.
type Origin int64

// The origins.
const (
	FromOldHistory Origin = iota // It has only counts. A usage report's are already reduced to its remainder.
	FromEvents                   // It is from a watched run.
	FromFile
)

// Timing is what only watching a response tells.
type Timing struct {
	TTFT  time.Duration
	Rate  speed.Rate // the zero value unless it was measured
	Spent run.Times  // the time of its turn
}

// IsReport is true for a usage report that has still to be matched with subagents' sessions.
func (e *Entry) IsReport() bool { return e.Source.IsReport() && e.Origin != FromOldHistory }

// CompareEntries orders entries by time, as the history does.
func CompareEntries(a, b *Entry) int {
	return cmp.Or(a.At.Compare(b.At), cmp.Compare(int64(a.ID), int64(b.ID)))
}
