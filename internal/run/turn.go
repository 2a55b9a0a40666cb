package run

import (
	"cmp"
	"reflect"
	"slices"
	"time"

	"pi-metrics/internal/usage"
)

// A moment is a point in a run's time.
type moment struct {
	at    time.Duration
	spans int // how many came before it
}

// TurnStart notes that a request is about to be made.
func (r *Recording) TurnStart(wall time.Time) {
	r.request = &request{began: r.now(), wall: wall}
	r.answered = nil
	r.compacting = false
	clear(r.calls)
}

// ReplyStart notes which model was asked.
func (r *Recording) ReplyStart(reply Reply) {
	if r.request != nil {
		r.request.model = usage.ModelKey(reply.Provider, reply.Requested)
	}
}

// ReplyEnd notes an assistant message.
func (r *Recording) ReplyEnd(reply Reply) {
	q := r.request
	if q == nil {
		q = &request{began: r.now()}
	}
	r.endRequest(q, reply)
	r.request = nil
	r.answered = q
	r.replied = moment{r.now(), len(r.record.Spans)}
	r.record.Turns = append(r.record.Turns, r.turn(q, reply))
}

// ReplySaved notes the last reply as Pi saved it. An extension may have
// replaced the one that ReplyEnd saw.
func (r *Recording) ReplySaved(reply Reply) {
	last := r.lastTurn()
	if r.answered != nil && !reflect.DeepEqual(last.Reply, reply) {
		saved := r.turn(r.answered, reply)
		saved.Calls = last.Calls
		saved.ToolTime = last.ToolTime
		saved.Backoff = last.Backoff
		*last = saved
	}
	r.answered = nil
}

// A callStart is the run's two clocks at the start of a tool call.
type callStart struct{ at, inTools time.Duration }

// ToolStart notes that the call with the given id began.
func (r *Recording) ToolStart(id string) { r.calls[id] = callStart{r.now(), r.inTools} }

// ToolEnd notes a call's result. Its time leaves out any wait for the user.
func (r *Recording) ToolEnd(id string, call ToolCall) {
	start, started := r.calls[id]
	delete(r.calls, id)
	turn := r.lastTurn()
	if turn == nil {
		return
	}
	if started {
		working := r.inTools - start.inTools
		call.Took = cmp.Or(call.Took, working)
		// Pi's own timing includes a dialog that the tool opened. With several
		// calls at once, the dialog may have been another's.
		hadDialog := r.now()-start.at > working
		if hadDialog && turn.Tools == 1 {
			call.Took = min(call.Took, working)
		}
	}
	call.Name = usage.ToolName(call.Name)
	turn.Calls = append(turn.Calls, call)
	turn.ToolTime = r.now() - r.replied.at
}

// endBackoff notes that the agent started again or was stopped. Pi has no event
// for its back-off, so only this shows that the pause after a failure was one.
func (r *Recording) endBackoff() {
	// Without a back-off, Pi goes on to a queued prompt or settles sooner than this.
	const shortest = 20 * time.Millisecond
	last := r.lastTurn()
	if last == nil || last.Stop != Failed {
		return
	}
	pause := r.now() - r.replied.at
	sinceFailure := r.record.Spans[r.replied.spans:]
	isWork := func(s Span) bool { return s.Activity != Other && s.Activity != Dialog }
	if pause < shortest || slices.ContainsFunc(sinceFailure, isWork) {
		return
	}
	last.Backoff = pause
	for i := range sinceFailure {
		if sinceFailure[i].Activity == Other {
			sinceFailure[i].Activity = Retrying
		}
	}
}

func (r *Recording) lastTurn() *Turn {
	if len(r.record.Turns) == 0 {
		return nil
	}
	return &r.record.Turns[len(r.record.Turns)-1]
}
