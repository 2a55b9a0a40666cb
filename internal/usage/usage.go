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

// Less returns what is left of u without o. No part of it is below zero.
func (u Usage) Less(o Usage) Usage {
	return Usage{
		max(0, u.Input-o.Input), max(0, u.Output-o.Output), max(0, u.CacheRead-o.CacheRead), max(0, u.CacheWrite-o.CacheWrite),
		max(0, u.Reasoning-o.Reasoning), max(0, u.Cost-o.Cost),
	}
}

// Counts are the four counts of tokens that every report of usage has.
type Counts [4]int64

// Counts returns what two reports of the same usage agree on.
func (u Usage) Counts() Counts { return Counts{u.Input, u.Output, u.CacheRead, u.CacheWrite} }

// Prompt returns all prompt tokens, cached or not.
func (u Usage) Prompt() int64 { return u.Input + u.CacheRead + u.CacheWrite }

// Counted reports whether any token was counted.
func (u Usage) Counted() bool { return u.Prompt()+u.Output > 0 }

// CostParts says what a cost was for, in US dollars. Where only the whole
// was reported, the parts add up to less.
type CostParts struct {
	Input      float64 `json:"input"`
	Output     float64 `json:"output"`
	CacheRead  float64 `json:"cache_read"`
	CacheWrite float64 `json:"cache_write"`
}

// Add adds o to p.
func (p *CostParts) Add(o CostParts) {
	p.Input += o.Input
	p.Output += o.Output
	p.CacheRead += o.CacheRead
	p.CacheWrite += o.CacheWrite
}

// Sum returns the cost that the parts account for.
func (p CostParts) Sum() float64 { return p.Input + p.Output + p.CacheRead + p.CacheWrite }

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

// Claims reports whether a charge from s may repeat what another session holds.
func (s Source) Claims() bool { return s == Tool || s == Extension }

// A Charge is one session entry's usage.
type Charge struct {
	// ID is the same wherever the entry is seen: live, in its file or in a copy.
	ID       uint64        `json:"id"`
	Source   Source        `json:"source"`
	Provider string        `json:"provider"`
	Model    string        `json:"model"` // empty if the entry names none
	At       time.Time     `json:"at"`    // when a response's request began, or when anything else ended
	Took     time.Duration `json:"took"`  // 0 if unknown
	Failure  Failure       `json:"failure,omitempty"`
	Usage
	Parts CostParts `json:"cost_parts,omitzero"`

	Via       string     `json:"via,omitempty"`       // the tool that reported it, or an extension's word for it
	Subagents []Subagent `json:"subagents,omitempty"` // whose usage is part of it
}

// End returns when the usage was complete.
func (c *Charge) End() time.Time {
	if c.Source == Response {
		return c.At.Add(c.Took)
	}
	return c.At
}

// A Subagent is what a tool's result says of one child. The history stores it as JSON.
type Subagent struct {
	Model string `json:"model,omitempty"` // as the user named it, such as provider/model:high
	File  string `json:"file,omitempty"`  // its session's
	Usage
}

// ModelKey names a model as Pi's /session does.
func ModelKey(provider, model string) string {
	switch {
	case model == "":
		return "Tools/summaries"
	case provider == "":
		return model
	}
	return provider + "/" + model
}
