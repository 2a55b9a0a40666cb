// Package usage says what a model was paid for. Its Charge is the one record
// that live runs and session files have in common.
package usage

import "time"

// Usage is tokens and money, as Pi counts them.
type Usage struct {
	Input      int64   `json:"input"` // without cached tokens
	Output     int64   `json:"output"`
	CacheRead  int64   `json:"cache_read"`
	CacheWrite int64   `json:"cache_write"`
	Reasoning  int64   `json:"reasoning"` // part of Output
	Cost       float64 `json:"cost"`      // US dollars
}

// Add adds o to u.
func (u *Usage) Add(o Usage) {
	u.Input += o.Input
	u.Output += o.Output
	u.CacheRead += o.CacheRead
	u.CacheWrite += o.CacheWrite
	u.Reasoning += o.Reasoning
	u.Cost += o.Cost
}

// Prompt returns all prompt tokens, cached or not.
func (u Usage) Prompt() int64 { return u.Input + u.CacheRead + u.CacheWrite }

// Counted reports whether any token was counted.
func (u Usage) Counted() bool { return u.Prompt()+u.Output > 0 }

// Source is the kind of session entry that a charge comes from. The history
// stores these values.
type Source string

// The sources of Pi's own session totals.
const (
	Response  Source = "response"  // an assistant message
	Tool      Source = "tool"      // model work inside a tool, such as a subagent
	Summary   Source = "summary"   // a compaction or a branch summary
	Warming   Source = "warming"   // Pi keeping the prompt cache warm
	Extension Source = "extension" // reported by an extension, such as a subagent
)

// Failure is the kind of error that a response ended in. The history stores these values.
type Failure string

// The kinds of failure.
const (
	RateLimit    Failure = "rate_limit"
	Overload     Failure = "overload"
	Network      Failure = "network"
	BadRequest   Failure = "request"
	OtherFailure Failure = "other"
)

// A Charge is one session entry's usage.
type Charge struct {
	// ID is the same wherever the entry is seen: live, in its file or in a copy.
	ID       uint64        `json:"id"`
	Source   Source        `json:"source"`
	Provider string        `json:"provider"`
	Model    string        `json:"model"` // empty if the entry names none
	At       time.Time     `json:"at"`    // for a response, when its request began
	Took     time.Duration `json:"took"`  // 0 if unknown
	Failure  Failure       `json:"failure,omitempty"`
	Usage
}

// ModelKey names a model as Pi's /session does.
func ModelKey(provider, model string) string {
	if model == "" {
		return "Tools/summaries"
	}
	return provider + "/" + model
}
