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
	deltas       []speed.Delta
	opens        []speed.Opening
	thought      bool
	block        int         // the content block of the last delta
	known        speed.Model // what was known of the model before this request
}

// Open notes that a content block began, which it may do with no delta to follow.
func (r *Recording) Open(kind speed.Kind) {
	if q := r.request; q != nil {
		q.opens = append(q.opens, speed.Opening{At: r.now() - q.began, Kind: kind})
	}
}

// Shut notes that a content block ended.
func (r *Recording) Shut(kind speed.Kind) {
	if q := r.request; q != nil {
		for i := range slices.Backward(q.opens) {
			if o := &q.opens[i]; o.Kind == kind && o.Until == 0 {
				o.Until = r.now() - q.began
				return
			}
		}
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
	}
	q.deltas = append(q.deltas, d)
	q.block = max(q.block, block)
	q.thought = q.thought || kind == speed.Thinking
	if !r.record.Streamed {
		r.record.Streamed, r.record.TTFT = true, d.At
	}
}

func (q *request) doing() Activity {
	switch {
	case len(q.deltas) == 0:
		return Waiting
	case q.deltas[len(q.deltas)-1].Kind == speed.Thinking:
		return Thinking
	}
	return Writing
}

func (r *Recording) liveRate(q *request) speed.Rate { return r.models[q.model].Live(q.deltas) }

// close notes that q has been answered.
func (r *Recording) close(q *request, reply Reply) {
	q.ended, q.model = r.now(), usage.ModelKey(reply.Provider, reply.Requested)
	q.known = r.models[q.model]
}

func (r *Recording) turn(q *request, reply Reply) Turn {
	stream := speed.Stream{
		Deltas: q.deltas, Opens: q.opens, End: q.ended - q.began,
		Output: reply.Output, Reasoning: reply.Reasoning, Calls: reply.Tools, Redacted: reply.Redacted,
	}
	t := Turn{Reply: reply, Streamed: len(q.deltas) > 0, Thought: q.thought, Plain: speed.Plain(stream)}

	stream = q.asPiTimedIt(stream, reply)
	if t.Duration = stream.End; t.Streamed {
		t.TTFT = stream.Deltas[0].At
	}
	// The count of a response that was cut short is stale or missing.
	if reply.Stop == Completed {
		t.Rate, r.models[q.model] = q.known.Measure(stream)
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
		for i := range s.Deltas {
			s.Deltas[i].At -= sent
		}
	}
	return s
}
