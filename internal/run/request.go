package run

import (
	"slices"
	"time"

	"pi-metrics/internal/speed"
	"pi-metrics/internal/usage"
)

// A request is what was seen of one request to the model. It becomes a Turn.
type request struct {
	began, ended time.Duration
	wall         time.Time // at began
	model        string
	doing        Activity // empty until a block begins

	deltas    []speed.Delta
	bytes     int64
	nonASCII  int // the deltas with a character outside ASCII
	lastBlock int // the index of the content block of the last delta
	calls     int // the tool calls that had any delta

	thought                        bool
	thinkingOpened, thinkingClosed time.Duration // since began

	// A later extension may replace the reply. These let it be measured again.
	turnIndex   int
	modelBefore speed.Model
}

// BlockStart notes that a content block began, which it may do with no delta to follow.
func (r *Recording) BlockStart(kind speed.Kind) {
	q := r.request
	if q == nil {
		return
	}
	if kind == speed.Thinking && !q.thought {
		q.thinkingOpened = r.now() - q.began
	}
	q.enter(kind)
}

// BlockEnd notes that a content block ended.
func (r *Recording) BlockEnd(kind speed.Kind) {
	q := r.request
	// The thinking that leads a response may be in several blocks, so a later end replaces an earlier one.
	endsThinking := q != nil && kind == speed.Thinking && q.doing == Thinking
	if endsThinking {
		q.thinkingClosed = r.now() - q.began
	}
}

func (q *request) enter(kind speed.Kind) {
	if kind == speed.Thinking {
		q.doing = Thinking
		q.thought = true
	} else {
		q.doing = Writing
	}
}

// Delta notes that size bytes of the given content block arrived.
func (r *Recording) Delta(kind speed.Kind, block int, size int32) {
	q := r.request
	if q == nil || size <= 0 {
		return
	}
	d := speed.Delta{At: r.now() - q.began, Size: size, Kind: kind}
	beginsBlock := len(q.deltas) == 0 || block > q.lastBlock
	if kind == speed.Tool && beginsBlock {
		d.Call = true
		q.calls++
	}
	q.deltas = append(q.deltas, d)
	q.lastBlock = max(q.lastBlock, block)
	q.bytes += int64(size)
	q.enter(kind)
	if !r.record.Streamed {
		r.record.Streamed = true
		r.record.TTFT = d.At
	}
}

// NonASCII notes that n more of the request's deltas held a character outside ASCII.
func (r *Recording) NonASCII(n int) {
	if r.request != nil {
		r.request.nonASCII += n
	}
}

// model returns what the Pi session has shown of the model that q asked.
func (r *Recording) model(q *request) *speed.Model {
	if r.models[q.model] == nil {
		r.models[q.model] = new(speed.Model)
	}
	return r.models[q.model]
}

// endRequest notes that q has been answered.
func (r *Recording) endRequest(q *request, reply Reply) {
	q.ended = r.now()
	q.model = usage.ModelKey(reply.Provider, reply.Requested)
	q.turnIndex = len(r.readings)
	q.modelBefore = *r.model(q)
	r.readings = append(r.readings, speed.Reading{})
}

// turn returns the turn of q, without its rate, which judge gives later.
// It is called again for the last request if its reply was replaced.
func (r *Recording) turn(q *request, reply Reply) Turn {
	asSeen := q.stream(reply)
	stream := q.correctedByPi(asSeen, reply)
	t := Turn{Reply: reply, Duration: stream.End, Streamed: len(q.deltas) > 0, Thought: q.thought, Plain: speed.Plain(asSeen)}
	if t.Streamed {
		t.TTFT = stream.Deltas[0].At
	}

	// Forget what an earlier version of this reply showed.
	model := r.model(q)
	*model = q.modelBefore
	r.readings[q.turnIndex] = speed.Reading{}

	if reply.Stop == Completed {
		r.readings[q.turnIndex] = model.Measure(stream)
	} else {
		// A response that was cut short may keep the count that it began with.
		const maxBytesPerToken = 8
		t.Stale = reply.Output > 0 && reply.Output < q.bytes/maxBytesPerToken
	}
	return t
}

func (q *request) stream(reply Reply) speed.Stream {
	hasUnstreamedCall := reply.Tools > q.calls
	hasUncountedThinking := reply.Redacted && reply.Reasoning == 0
	return speed.Stream{
		Deltas:    q.deltas,
		End:       q.ended - q.began,
		Output:    reply.Output,
		Reasoning: reply.Reasoning,
		Withheld:  hasUnstreamedCall || hasUncountedThinking,
		Opened:    q.thinkingOpened,
		Closed:    q.thinkingClosed,

		ThinkingOff: reply.Thinking == "off",
		NonASCII:    q.nonASCII,
	}
}

// correctedByPi corrects a stream by Pi's own timing of the request. Other
// extensions can hold up both the request and its events, but not that timing.
func (q *request) correctedByPi(s speed.Stream, reply Reply) speed.Stream {
	sent := reply.At.Sub(q.wall)
	firstResponse := s.End
	if len(s.Deltas) > 0 {
		firstResponse = s.Deltas[0].At
	}
	isPlausible := reply.Took > 0 && sent >= 0 && sent < firstResponse
	if !isPlausible {
		return s
	}
	s.Late = s.End - sent - reply.Took

	// Pi always takes a moment to send a request, and that counts as part of the wait.
	const usualSetUp = 250 * time.Millisecond
	if sent <= usualSetUp {
		return s
	}
	s.End -= sent
	s.Opened = max(0, s.Opened-sent)
	s.Closed = max(0, s.Closed-sent)
	s.Deltas = slices.Clone(s.Deltas)
	for i := range s.Deltas {
		s.Deltas[i].At -= sent
	}
	return s
}
