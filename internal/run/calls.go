package run

import (
	"regexp"
	"strings"
	"time"
)

// A ToolCall is one call that got a result. The calls of one turn may overlap.
type ToolCall struct {
	Name   string        `json:"name"`
	Took   time.Duration `json:"took"`
	Failed bool          `json:"failed,omitempty"`
	Shared bool          `json:"shared,omitempty"` // Took is a share of its batch's time
	Nested bool          `json:"nested,omitempty"` // another tool made the call, and not the model
}

// AsksUser reports whether the tool asks the user a question. It goes by the name,
// because a session file does not show a dialog. An answer can take all night,
// which would otherwise pass for work.
func (c ToolCall) AsksUser() bool {
	name := strings.ToLower(c.Name)
	// This spares almost every call the slower pattern below.
	if !strings.Contains(name, "ask") && !strings.Contains(name, "question") {
		return false
	}
	// A name such as mcp__docs__ask_question may put its question to a server. That answers or times out within a minute.
	return asksUser.MatchString(name) || strings.Contains(name, "question") && c.Took > time.Minute
}

// asksUser matches the names that only a question to the user has.
var asksUser = regexp.MustCompile(`^(ask|questions?|questionnaire)$|(^|[^a-z])ask[_-]?(user|questions|followup)|user[_-]?question`)

// WaitForUser returns how much of a batch of calls, which took the given time
// in all, went on questions to the user.
func WaitForUser(calls []ToolCall, batch time.Duration) time.Duration {
	var wait time.Duration
	for _, call := range calls {
		if !call.AsksUser() {
			continue
		}
		// Where the calls have no times of their own, the user is the likeliest to have been slowest.
		if call.Shared {
			return batch
		}
		wait += call.Took
	}
	return min(wait, batch)
}
