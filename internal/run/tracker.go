package run

import (
	"cmp"
	"time"

	"pi-metrics/internal/speed"
	"pi-metrics/internal/usage"
)

// A Tracker follows the runs of one Pi session. Times are readings of any one
// monotonic clock. Events that come out of order are ignored.
// The zero value is ready to use.
type Tracker struct {
	current *Recording
	// next begins at a prompt's input, so that the wait before the agent starts
	// counts. It is dropped unless Pi confirms that the prompt starts a run.
	next      *Recording
	confirmed bool

	models map[string]*speed.Model
}

// Input notes a prompt that was not queued behind a run.
func (t *Tracker) Input(at time.Duration) {
	t.next = t.begin(at)
	t.confirmed = false
}

// Prepare notes that a run is about to start, and whether from a prompt.
// If a run is still going on, Pi never said that it settled, so it is dropped.
func (t *Tracker) Prepare(fromPrompt bool) {
	t.current = nil
	t.confirmed = fromPrompt
}

// Start notes that the agent started, and reports whether that began a run.
// It starts again within a run for each retry.
func (t *Tracker) Start(at time.Duration) bool {
	if t.current != nil {
		t.AdvanceTo(at).endBackoff()
		return false
	}
	t.current = t.next
	if t.current == nil || !t.confirmed {
		t.current = t.begin(at)
	}
	t.next = nil
	t.confirmed = false
	return true
}

// Running reports whether a run has started and not settled.
func (t *Tracker) Running() bool { return t.current != nil }

// AdvanceTo adds the time up to an event to the run that the event belongs to.
// It returns that run, or nil if there is none.
func (t *Tracker) AdvanceTo(at time.Duration) *Recording {
	r := t.current
	if r == nil {
		r = t.next
	}
	if r != nil {
		r.advance(at)
	}
	return r
}

// Settle ends the run and returns its record, or nil if none had started.
func (t *Tracker) Settle(at time.Duration, wall time.Time, aborted bool) *Record {
	r := t.current
	if r == nil {
		return nil
	}
	t.current = nil
	r.advance(at)
	if aborted {
		r.endBackoff()
	}
	r.judge()
	record := r.record
	record.Finished = wall
	switch {
	case aborted:
		record.Stop = Aborted
	case len(record.Turns) > 0:
		record.Stop = r.lastTurn().Stop
	default:
		record.Stop = Completed
	}
	return &record
}

// SoFar returns the running run as it stands at the given time. The record is
// valid until the next event.
func (t *Tracker) SoFar(at time.Duration) *Record {
	r := t.current
	r.judge()
	record := r.record
	sinceLastEvent := max(0, at-r.now())
	record.Elapsed += sinceLastEvent
	record.Spans = append(record.Spans, Span{r.Doing(), sinceLastEvent})
	record.Live = &Live{Doing: r.Doing()}
	if r.request != nil && len(r.request.deltas) > 0 {
		record.Live.Streaming = true
		record.Live.Rate = r.model(r.request).Live(r.request.deltas)
	}
	return &record
}

func (t *Tracker) begin(at time.Duration) *Recording {
	if t.models == nil {
		t.models = map[string]*speed.Model{}
	}
	return &Recording{began: at, models: t.models, calls: map[string]callStart{}}
}

// A Recording is a run in progress, on its way to becoming a Record.
type Recording struct {
	record   Record
	began    time.Duration
	models   map[string]*speed.Model
	readings []speed.Reading // one for each turn

	request  *request // in flight
	answered *request // that of the last turn, until its reply is saved
	replied  moment   // the end of the last turn's reply

	calls   map[string]callStart // those that are running, by their ids
	inTools time.Duration        // spent on Tools so far

	dialog     bool
	compacting bool
}

func (r *Recording) now() time.Duration { return r.began + r.record.Elapsed }

// advance gives the time since the last event to what the run was doing.
func (r *Recording) advance(at time.Duration) {
	passed := at - r.now()
	if passed <= 0 {
		return
	}
	r.record.Elapsed += passed
	doing := r.Doing()
	if doing == Tools {
		r.inTools += passed
	}
	last := len(r.record.Spans) - 1
	if last >= 0 && r.record.Spans[last].Activity == doing {
		r.record.Spans[last].Length += passed
	} else {
		r.record.Spans = append(r.record.Spans, Span{doing, passed})
	}
}

// Doing returns the run's activity. Where several overlap, it is the one that
// the others wait for.
func (r *Recording) Doing() Activity {
	// A dialog does not stop a response that is already streaming.
	isStreaming := r.request != nil && r.request.doing != ""
	switch {
	case r.dialog && !isStreaming:
		return Dialog
	case r.compacting:
		return Compacting
	case len(r.calls) > 0:
		return Tools
	case r.request == nil:
		return Other
	}
	return cmp.Or(r.request.doing, Waiting)
}

// Dialog notes that a question to the user opened or closed.
func (r *Recording) Dialog(open bool) { r.dialog = open }

// CompactionStart notes that a compaction began.
func (r *Recording) CompactionStart() { r.compacting = true }

// CompactionEnd notes that a compaction ended, whether or not it succeeded.
func (r *Recording) CompactionEnd(wall time.Time) {
	r.compacting = false
	// A turn that began with a compaction sends its request only now.
	if r.request != nil && len(r.request.deltas) == 0 {
		r.request.began = r.now()
		r.request.wall = wall
	}
}

// Charge adds usage that belongs to no turn.
func (r *Recording) Charge(c usage.Charge) { r.record.Extras = append(r.record.Extras, c) }
