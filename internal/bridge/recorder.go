package bridge

import (
	"fmt"
	"sync"

	"pi-metrics/internal/history"
	"pi-metrics/internal/sessions"
)

// A recorder writes runs to the history. Those it could not write go with the next.
type recorder struct {
	queue queue
	store history.Store

	mu      sync.Mutex
	unsaved []sessions.WatchedRun
}

func newRecorder(agentDir string, out *writer) *recorder {
	return &recorder{store: history.Store{AgentDir: agentDir, Warn: func(text string) { out.warn("history", text) }}}
}

func (r *recorder) record(run sessions.WatchedRun) {
	r.mu.Lock()
	r.unsaved = append(r.unsaved, run)
	r.mu.Unlock()
	r.flush()
}

func (r *recorder) flush() {
	r.queue.addUnlessWaiting(func() {
		r.mu.Lock()
		runs := r.unsaved
		r.unsaved = nil
		r.mu.Unlock()
		if len(runs) == 0 {
			return
		}
		if err := r.store.Record(runs); err != nil {
			r.store.Warn(fmt.Sprintf(`The history could not be written: %v. Set "history": false in pi-metrics.json to do without.`, err))
			const most = 200 // older ones lose their timings; their usage is in the session file
			r.mu.Lock()
			r.unsaved = append(runs[max(0, len(runs)-most):], r.unsaved...)
			r.mu.Unlock()
		}
	})
}
