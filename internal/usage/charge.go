package usage

import "time"

// Source is the kind of session entry that a charge comes from. The history
// stores these values.
type Source string

// The sources of a charge.
const (
	Response  Source = "response"  // an assistant message
	Tool      Source = "tool"      // model work inside a tool, such as a subagent
	Summary   Source = "summary"   // a compaction or a branch summary
	Warming   Source = "warming"   // Pi keeping the prompt cache warm
	Extension Source = "extension" // reported by an extension, such as a subagent
)

// IsReport is true if a charge from s is a usage report: a tool or an extension
// tells of work that was done elsewhere. A subagent's own session may hold the same usage.
func (s Source) IsReport() bool { return s == Tool || s == Extension }

// A Charge is one session entry's usage. The history stores it as JSON in the record of a run.
type Charge struct {
	// ID is a hash of the entry's time, model and counts. It is therefore the same
	// whether the entry is seen live, in its file or in a fork's copy.
	ID        uint64        `json:"id"`
	Source    Source        `json:"source"`
	Provider  string        `json:"provider"`
	Model     string        `json:"model"`               // the one that answered; empty if the entry names none
	Requested string        `json:"requested,omitempty"` // the model that a response was asked of
	Thinking  string        `json:"thinking,omitempty"`  // Pi's thinking level; empty if unknown
	At        time.Time     `json:"at"`                  // when a response's request began, or when anything else ended
	Took      time.Duration `json:"took"`                // 0 if unknown
	Failure   Failure       `json:"failure,omitempty"`
	Usage
	Parts  CostParts `json:"cost_parts,omitzero"` // at list prices
	Billed bool      `json:"billed,omitempty"`    // Cost is what the provider billed, and not a list price

	Via       string     `json:"via,omitempty"`       // the tool that reported it, or an extension's word for it
	Subagents []Subagent `json:"subagents,omitempty"` // whose usage is part of it
	Turns     int64      `json:"turns,omitempty"`     // the responses that it stands for, if it is one subagent's
}

// End returns when the usage was complete.
func (c *Charge) End() time.Time {
	if c.Source == Response {
		return c.At.Add(c.Took)
	}
	return c.At
}

// IsEmpty reports whether c is of nothing that a report counts, as is a
// compaction whose usage an older Pi did not save.
func (c *Charge) IsEmpty() bool {
	return c.Source != Response && c.Turns == 0 && !c.HasTokens() && c.Cost == 0
}

// UnpricedTokens returns c's tokens if Pi had no price for them. A bill of zero is a price.
func (c *Charge) UnpricedTokens() int64 {
	if c.Cost > 0 || c.Billed {
		return 0
	}
	return c.Tokens()
}

// ListToCost returns the factor that turns an amount at list prices into its share
// of Cost. It is 1 unless the provider billed another sum than the list gives.
func (c *Charge) ListToCost() float64 {
	const rounding = 1e-9
	listed := c.Parts.Sum()
	if listed > 0 && (c.Billed || listed > c.Cost*(1+rounding)) {
		return c.Cost / listed
	}
	return 1
}

// A Subagent is what a parent session says of one child.
type Subagent struct {
	Model string `json:"model,omitempty"` // as the user named it, such as provider/model:high
	File  string `json:"file,omitempty"`  // of its session
	Usage
	Turns   int64   `json:"turns,omitempty"`   // its responses, a failed one included
	Failure Failure `json:"failure,omitempty"` // of the last response that failed
}

// TakenIDs holds the IDs that are in use. Two entries can be alike in all that an ID is made of.
type TakenIDs map[uint64]bool

// Take returns the first ID from id upwards that is not in use, and marks it as used.
func (taken TakenIDs) Take(id uint64) uint64 {
	for taken[id] {
		id++
	}
	taken[id] = true
	return id
}
