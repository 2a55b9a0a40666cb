package fakemodel

import (
	"crypto/rand"
	"fmt"

	"pi-metrics/internal/speed"
	"pi-metrics/internal/usage"
)

// completions is OpenAI's chat completions, which does not mark where a block begins or ends.
type completions struct {
	eventWriter
	id    string
	calls int
}

func (p *completions) begin(usage.Usage) { p.id = rand.Text() }
func (*completions) openBlock(Chunk)     {}
func (*completions) closeBlock()         {}

func (p *completions) delta(c Chunk) {
	delta := object{"content": c.Text}
	switch {
	case c.Kind == speed.Thinking:
		delta = object{"reasoning_content": c.Text}
	case c.Tool != "":
		delta = object{"tool_calls": []object{{"index": p.calls, "id": rand.Text(), "function": object{"name": c.Tool, "arguments": c.Text}}}}
		p.calls++
	case c.Kind == speed.Tool:
		delta = object{"tool_calls": []object{{"index": p.calls - 1, "function": object{"arguments": c.Text}}}}
	}
	p.send(object{"id": p.id, "choices": []object{{"delta": delta}}})
}

func (p *completions) end(u usage.Usage) {
	finish := "stop"
	if p.calls > 0 {
		finish = "tool_calls"
	}
	last := object{"id": p.id, "choices": []object{{"delta": object{}, "finish_reason": finish}}}
	if u.HasTokens() {
		last["usage"] = object{
			"prompt_tokens":             u.Prompt(),
			"completion_tokens":         u.Output,
			"prompt_tokens_details":     object{"cached_tokens": u.CacheRead, "cache_write_tokens": u.CacheWrite},
			"completion_tokens_details": object{"reasoning_tokens": u.Reasoning},
		}
	}
	p.send(last)
	fmt.Fprint(p.w, "data: [DONE]\n\n")
}
