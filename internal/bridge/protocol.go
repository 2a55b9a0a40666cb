package bridge

import (
	"cmp"
	"encoding/json"
	"math"
	"time"

	"pi-metrics/internal/run"
	"pi-metrics/internal/sessions"
	"pi-metrics/internal/speed"
	"pi-metrics/internal/usage"
)

// An event is a line from the adapter. Most have the name of the Pi event that
// they forward. extension/pi-metrics.ts is the other half of this file.
type event struct {
	Type string  `json:"type"`
	At   float64 `json:"at"`   // milliseconds on the adapter's monotonic clock
	Wall int64   `json:"wall"` // Unix milliseconds

	Session session `json:"session"` // session_start

	Queued     bool `json:"queued"`     // input
	FromPrompt bool `json:"fromPrompt"` // before_agent_start
	Aborted    bool `json:"aborted"`    // agent_settled

	// deltas: pairs of microseconds since At and a size in bytes.
	Kind     string  `json:"kind"`
	Block    int     `json:"block"`
	Deltas   []int64 `json:"deltas"`
	NonASCII int     `json:"nonAscii"` // how many of them hold a character outside ASCII

	// tool_execution_start has the call's id, and tool_execution_end all of these.
	Call       string  `json:"call"`
	Tool       string  `json:"tool"`
	Failed     bool    `json:"failed"`
	Nested     bool    `json:"nested"` // another tool made the call
	DurationMs float64 `json:"durationMs"`

	// A session entry without its text: entry, message_start, message_end.
	Entry json.RawMessage `json:"entry"`

	View viewRequest `json:"view"` // view; complete has only its Args
}

type session struct {
	ID         string `json:"id"`
	File       string `json:"file"`       // empty under --no-session
	SessionDir string `json:"sessionDir"` // where Pi saves its sessions
	AgentDir   string `json:"agentDir"`
	Cwd        string `json:"cwd"` // Pi's working directory
	UI         bool   `json:"ui"`

	// From the session's header.
	HeaderCwd string    `json:"headerCwd"` // the directory in which the session began
	Parent    string    `json:"parent"`    // the file of the session that this one came from
	Began     time.Time `json:"began"`
}

// isSaved reports whether Pi keeps the session in a file.
func (s session) isSaved() bool { return s.File != "" }

// An output is a line to the adapter.
type output struct {
	Type string `json:"type"`
	Text string `json:"text,omitempty"`
}

// The types of output.
const (
	ready       = "ready"       // the program runs, and has read its config
	working     = "working"     // the text of the working indicator
	line        = "line"        // the answer to each agent_settled, if there is a screen; it may be empty
	warning     = "warning"     // a text to show once
	accepted    = "accepted"    // the answer to each view, which shows that the program is not frozen
	view        = "view"        // all that /metrics shows, which may take long and may come several times
	completions = "completions" // the answer to a complete, unless a later one has overtaken it
	closing     = "closing"     // the program has handled all of its input, and will exit by itself
	bye         = "bye"         // the export is done, so Pi need not wait any longer
)

var deltaKinds = map[string]speed.Kind{"text_delta": speed.Text, "thinking_delta": speed.Thinking, "toolcall_delta": speed.Tool}

// maxTime limits the times in events, so that the sum of two cannot overflow.
const maxTime = 100 * 365 * 24 * time.Hour

// parseEvent returns nil if the text is not an event.
func parseEvent(text []byte) *event {
	var e event
	err := json.Unmarshal(text, &e)
	hasValidTime := e.At >= 0 && e.At < float64(maxTime.Milliseconds())
	if err != nil || !hasValidTime {
		return nil
	}
	return &e
}

func (e *event) at() time.Duration { return time.Duration(math.Round(e.At*1000)) * time.Microsecond }
func (e *event) wall() time.Time   { return time.UnixMilli(e.Wall) }

// delta returns the time and size of the ith delta in the event.
func (e *event) delta(i int) (at time.Duration, size int32) {
	microseconds := clamp(e.Deltas[2*i], 0, maxTime.Microseconds())
	bytes := clamp(e.Deltas[2*i+1], 0, math.MaxInt32)
	return e.at() + time.Duration(microseconds)*time.Microsecond, int32(bytes)
}

func (e *event) toolCall() run.ToolCall {
	milliseconds := clamp(e.DurationMs, 0, float64(maxTime.Milliseconds()))
	return run.ToolCall{Name: e.Tool, Took: time.Duration(milliseconds * float64(time.Millisecond)), Failed: e.Failed, Nested: e.Nested}
}

// charge reads the entry with the parser of session files, so that it has the same ID here and there.
func (e *event) charge() usage.Charge {
	c, _ := sessions.ParseEntry(e.Entry) // A count that is not valid reads as 0, and the rest is still of use.
	return c
}

// reply reads the entry as an assistant message, and reports whether it is one.
func (e *event) reply() (run.Reply, bool) {
	var entry struct {
		Message struct {
			StopReason string
			Blocks     []string
		}
	}
	_ = json.Unmarshal(e.Entry, &entry) // A field of the wrong type stays empty, and the others are still read.
	message := entry.Message
	reply := run.Reply{Charge: e.charge()}
	reply.Stop = run.StopOf(message.StopReason, reply.Failure)
	for _, block := range message.Blocks {
		switch block {
		case "toolCall":
			reply.Tools++
		case "redacted":
			reply.Redacted = true
		}
	}
	return reply, reply.Source == usage.Response
}

func clamp[T cmp.Ordered](value, lowest, highest T) T { return min(max(value, lowest), highest) }
