// Package oldformat reads the formats of the history that earlier releases wrote.
// Nothing else knows of them: a history is upgraded by copying it into a new one.
package oldformat

import (
	"pi-metrics/internal/database"
	"pi-metrics/internal/family"
	"pi-metrics/internal/sessions"
	"pi-metrics/internal/usage"
)

// A Destination takes what is read of a history.
type Destination interface {
	// IsOwn reports whether the history is this machine's, so that its paths mean something here.
	IsOwn() bool
	AddSession(s sessions.Info, files []family.File, entries []sessions.Entry) error
	// AddRun is told whether the run was watched on the machine of the history that is read.
	AddRun(w sessions.WatchedRun, here bool) error
	AddFile(path string) error
}

// ReadRunsAndFiles reads the two tables that have kept their form since format 2.
func ReadRunsAndFiles(from *database.Salvage, to Destination) error {
	var w sessions.WatchedRun
	var here bool
	err := from.EachRow("runs", "here, record", []any{&here, database.JSON(&w)}, func() error {
		if w.Record == nil {
			from.Damaged = true
			return nil
		}
		removeInvalidNames(w)
		return to.AddRun(w, here)
	})
	if err != nil {
		return err
	}
	return readFiles(from, to)
}

func readFiles(from *database.Salvage, to Destination) error {
	var path string
	return from.Each("SELECT path FROM files", nil, []any{&path}, func() error { return to.AddFile(path) })
}

// removeInvalidNames removes what earlier releases kept of garbled tool calls, which may hold secrets.
func removeInvalidNames(w sessions.WatchedRun) {
	for _, turn := range w.Record.Turns {
		for i := range turn.Calls {
			turn.Calls[i].Name = usage.ToolName(turn.Calls[i].Name)
		}
	}
	for i := range w.Record.Extras {
		removeInvalidVia(&w.Record.Extras[i])
	}
}

func removeInvalidVia(c *usage.Charge) {
	if c.Source == usage.Tool {
		c.Via = usage.ToolName(c.Via)
	}
}
