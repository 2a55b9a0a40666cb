// Package usage says what a model was paid for. Its Charge is the one record
// that live runs and session files have in common.
package usage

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

// Minus returns what is left of u without o. No part of it is below zero.
func (u Usage) Minus(o Usage) Usage {
	return Usage{
		Input:      max(0, u.Input-o.Input),
		Output:     max(0, u.Output-o.Output),
		CacheRead:  max(0, u.CacheRead-o.CacheRead),
		CacheWrite: max(0, u.CacheWrite-o.CacheWrite),
		Reasoning:  max(0, u.Reasoning-o.Reasoning),
		Cost:       max(0, u.Cost-o.Cost),
	}
}

// Counts are the four counts of tokens that every report of usage has.
type Counts [4]int64

// Counts returns the figures that are the same wherever this usage is reported.
// The cost may be rounded, and the reasoning left out.
func (u Usage) Counts() Counts { return Counts{u.Input, u.Output, u.CacheRead, u.CacheWrite} }

// Prompt returns all prompt tokens, cached or not.
func (u Usage) Prompt() int64 { return u.Input + u.CacheRead + u.CacheWrite }

// Tokens returns the prompt tokens and the output together.
func (u Usage) Tokens() int64 { return u.Prompt() + u.Output }

// HasTokens reports whether any token was counted.
func (u Usage) HasTokens() bool { return u.Tokens() > 0 }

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

// Scaled returns each part multiplied by factor.
func (p CostParts) Scaled(factor float64) CostParts {
	return CostParts{p.Input * factor, p.Output * factor, p.CacheRead * factor, p.CacheWrite * factor}
}
