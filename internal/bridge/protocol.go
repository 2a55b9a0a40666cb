package bridge

import (
	"encoding/json"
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
	Kind   string  `json:"kind"`
	Block  int     `json:"block"`
	Deltas []int64 `json:"deltas"`

	// tool_execution_start has the call's id, and tool_execution_end all four.
	Call       string  `json:"call"`
	Tool       string  `json:"tool"`
	Failed     bool    `json:"failed"`
	DurationMs float64 `json:"durationMs"`

	// A session entry without its text: entry, message_start, message_end.
	Entry json.RawMessage `json:"entry"`

	View question `json:"view"` // view; complete has only its Args
}

type session struct {
	ID       string `json:"id"`
	Project  string `json:"project"`
	File     string `json:"file"` // empty under --no-session
	Dir      string `json:"dir"`
	AgentDir string `json:"agentDir"`
	UI       bool   `json:"ui"`

	// From the session's header.
	Parent string    `json:"parent"` // the file of the session that this one came from
	Began  time.Time `json:"began"`
}

// An output is a line to the adapter.
type output struct {
	Type string `json:"type"`
	Text string `json:"text,omitempty"`
}

// The types of output.
const (
	ready       = "ready"     // the program runs, and has read its config
	exporting   = "exporting" // Pi should wait for bye before it exits
	bye         = "bye"       // Pi need not wait any longer
	working     = "working"
	line        = "line" // the answer to each agent_settled, if there is a screen; it may be empty
	warning     = "warning"
	view        = "view"
	completions = "completions" // the answer to each complete
)

var kinds = map[string]speed.Kind{"text_delta": speed.Text, "thinking_delta": speed.Thinking, "toolcall_delta": speed.Tool}

// century bounds times, so that no sum of two overflows.
const century = 100 * 365 * 24 * time.Hour

func parseEvent(text []byte) (e event, ok bool) {
	err := json.Unmarshal(text, &e)
	return e, err == nil && e.At >= 0 && e.At < float64(century.Milliseconds())
}

func (e *event) at() time.Duration { return time.Duration(e.At*1000+0.5) * time.Microsecond }
func (e *event) wall() time.Time   { return time.UnixMilli(e.Wall) }

func (e *event) toolCall() run.ToolCall {
	took := min(max(0, e.DurationMs), float64(century.Milliseconds()))
	return run.ToolCall{Name: e.Tool, Took: time.Duration(took * float64(time.Millisecond)), Failed: e.Failed}
}

// charge reads the entry as an import will, so that both give it the same ID.
// A count that is not one reads as 0.
func (e *event) charge() usage.Charge {
	c, _ := sessions.ParseEntry(e.Entry)
	return c
}

func (e *event) reply() (run.Reply, bool) {
	var entry struct {
		Message struct {
			Model, StopReason string
			Blocks            []string
		}
	}
	_ = json.Unmarshal(e.Entry, &entry) // the fields that are sound still count
	r := run.Reply{Charge: e.charge(), Requested: entry.Message.Model, Stop: run.StopOf(entry.Message.StopReason)}
	for _, block := range entry.Message.Blocks {
		switch block {
		case "toolCall":
			r.Tools++
		case "redacted":
			r.Redacted = true
		}
	}
	return r, r.Source == usage.Response
}
