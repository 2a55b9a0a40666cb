package run

import (
	"slices"
	"time"

	"pi-metrics/internal/speed"
	"pi-metrics/internal/usage"
)

// A request is the raw material of a Turn.
type request struct {
	began, ended time.Duration
	wall         time.Time // at began
	model        string
	doing        Activity // empty until a block begins

	deltas         []speed.Delta
	bytes          int64
	block, calls   int           // the content block of the last delta, and the tool calls that had any
	opened, closed time.Duration // the bounds of the thinking
	thought        bool

	index int         // of its turn
	known speed.Model // what was known of the model before this request
}

// Open notes that a content block began, which it may do with no delta to follow.
func (r *Recording) Open(kind speed.Kind) {
	if q := r.request; q != nil {
		if kind == speed.Thinking && !q.thought {
			q.opened = r.now() - q.began
		}
		q.enter(kind)
	}
}

// Shut notes that a content block ended.
func (r *Recording) Shut(kind speed.Kind) {
	// The thinking that leads a response may be in several blocks.
	if q := r.request; q != nil && kind == speed.Thinking && q.doing == Thinking {
		q.closed = r.now() - q.began
	}
}

func (q *request) enter(kind speed.Kind) {
	if q.doing = Writing; kind == speed.Thinking {
		q.doing, q.thought = Thinking, true
	}
}

// Delta notes that size bytes of the given content block arrived.
func (r *Recording) Delta(kind speed.Kind, block int, size int32) {
	q := r.request
	if q == nil || size <= 0 {
		return
	}
	d := speed.Delta{At: r.now() - q.began, Size: size, Kind: kind}
	if kind == speed.Tool && (len(q.deltas) == 0 || block > q.block) {
		d.Call = true
		q.calls++
	}
	q.deltas = append(q.deltas, d)
	q.block, q.bytes = max(q.block, block), q.bytes+int64(size)
	q.enter(kind)
	if !r.record.Streamed {
		r.record.Streamed, r.record.TTFT = true, d.At
	}
}

// model returns what the Pi session has shown of the model that q asked.
func (r *Recording) model(q *request) *speed.Model {
	if r.models[q.model] == nil {
		r.models[q.model] = new(speed.Model)
	}
	return r.models[q.model]
}

// close notes that q has been answered.
func (r *Recording) close(q *request, reply Reply) {
	q.ended, q.model = r.now(), usage.ModelKey(reply.Provider, reply.Requested)
	q.index, q.known = len(r.readings), *r.model(q)
	r.readings = append(r.readings, speed.Reading{})
}

// turn may be called again for the last request, if its reply was replaced.
// The turn's rate is left for judge to give.
func (r *Recording) turn(q *request, reply Reply) Turn {
	stream := speed.Stream{
		Deltas: q.deltas, Opened: q.opened, Closed: q.closed, End: q.ended - q.began,
		Output: reply.Output, Reasoning: reply.Reasoning,
		Withheld: reply.Tools > q.calls || reply.Redacted && reply.Reasoning == 0,
	}
	t := Turn{Reply: reply, Streamed: len(q.deltas) > 0, Thought: q.thought, Plain: speed.Plain(stream)}

	stream = q.asPiTimedIt(stream, reply)
	if t.Duration = stream.End; t.Streamed {
		t.TTFT = stream.Deltas[0].At
	}
	model := r.model(q)
	*model, r.readings[q.index] = q.known, speed.Reading{}
	if reply.Stop == Completed {
		r.readings[q.index] = model.Measure(stream)
	} else {
		// A response that was cut short may keep the count that it began with.
		const largestTokens = 8 // bytes, on average
		t.Stale = reply.Output > 0 && reply.Output < q.bytes/largestTokens
	}
	return t
}

// asPiTimedIt corrects a stream by Pi's own timing of the request, which is out
// of reach of other extensions. They can hold up both the request and its events.
func (q *request) asPiTimedIt(s speed.Stream, reply Reply) speed.Stream {
	const usualSetUp = 250 * time.Millisecond
	sent := reply.At.Sub(q.wall)
	if reply.Took <= 0 || sent < 0 || sent >= s.End || len(s.Deltas) > 0 && sent >= s.Deltas[0].At {
		return s
	}
	s.Late = s.End - sent - reply.Took
	if sent > usualSetUp {
		s.End, s.Deltas = s.End-sent, slices.Clone(s.Deltas)
		s.Opened, s.Closed = max(0, s.Opened-sent), max(0, s.Closed-sent)
		for i := range s.Deltas {
			s.Deltas[i].At -= sent
		}
	}
	return s
}
