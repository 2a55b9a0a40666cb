package run

import "time"

// Times says how long some turns took, and on what. No moment is in two of the
// parts. What the parts leave of Elapsed went to Pi and its extensions.
type Times struct {
	Elapsed   time.Duration `json:"elapsed"`
	ModelTime time.Duration `json:"model,omitempty"` // requests, compactions among them
	ToolTime  time.Duration `json:"tools,omitempty"`
	Retrying  time.Duration `json:"retrying,omitempty"`
	Dialogs   time.Duration `json:"dialogs,omitempty"` // waiting for the user's answer
}

// Active returns the time without the waits for the user.
func (t Times) Active() time.Duration { return t.Elapsed - t.Dialogs }

// Add adds o to t.
func (t *Times) Add(o Times) {
	t.Elapsed += o.Elapsed
	t.ModelTime += o.ModelTime
	t.ToolTime += o.ToolTime
	t.Retrying += o.Retrying
	t.Dialogs += o.Dialogs
}
