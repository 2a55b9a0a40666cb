package sessions

import "pi-metrics/internal/run"

// A WatchedRun is a run that was watched, and the session that it was in. It is
// stored whole, as JSON, so that its timings outlive damage to any other table.
type WatchedRun struct {
	Session Header      `json:"session"`
	File    string      `json:"file"`
	Record  *run.Record `json:"record"`
}
