package run

import (
	"time"

	"pi-metrics/internal/usage"
)

// TurnStart notes that a request is about to be made.
func (r *Recording) TurnStart(wall time.Time) {
	r.request, r.answered = &request{began: r.now(), wall: wall}, nil
	r.tools, r.compacting = 0, false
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
	r.close(q, reply)
	r.request, r.answered = nil, q
	r.record.Turns = append(r.record.Turns, r.turn(q, reply))
}

// TurnEnd notes the turn's message as Pi saved it. An extension may have
// replaced the one that ReplyEnd saw.
func (r *Recording) TurnEnd(reply Reply) {
	switch turns := r.record.Turns; {
	case r.request != nil:
		r.ReplyEnd(reply)
	case r.answered != nil && turns[len(turns)-1].Reply != reply:
		turns[len(turns)-1] = r.turn(r.answered, reply)
	}
	r.answered, r.tools = nil, 0
}
