package fakemodel

import (
	"crypto/rand"

	"pi-metrics/internal/speed"
	"pi-metrics/internal/usage"
)

// anthropic is Anthropic's Messages. It begins with a token count, which is all
// that a client has if it leaves early.
type anthropic struct {
	events
	index  int
	called bool
}

func (p *anthropic) begin(u usage.Usage) {
	p.sendAs("message_start", object{"message": object{"id": rand.Text(), "role": "assistant", "model": "m", "content": []object{}, "usage": object{
		"input_tokens": u.Input, "output_tokens": 2, "cache_read_input_tokens": u.CacheRead, "cache_creation_input_tokens": u.CacheWrite,
	}}})
}

func (p *anthropic) open(c Chunk) {
	p.called = p.called || c.Kind == speed.Tool
	p.sendAs("content_block_start", object{"index": p.index, "content_block": [...]object{
		speed.Text:     {"type": "text", "text": ""},
		speed.Thinking: {"type": "thinking", "thinking": "", "signature": "signed"},
		speed.Tool:     {"type": "tool_use", "id": rand.Text(), "name": c.Tool, "input": object{}},
	}[c.Kind]})
}

func (p *anthropic) delta(c Chunk) {
	p.sendAs("content_block_delta", object{"index": p.index, "delta": [...]object{
		speed.Text:     {"type": "text_delta", "text": c.Text},
		speed.Thinking: {"type": "thinking_delta", "thinking": c.Text},
		speed.Tool:     {"type": "input_json_delta", "partial_json": c.Text},
	}[c.Kind]})
}

func (p *anthropic) shut() {
	p.sendAs("content_block_stop", object{"index": p.index})
	p.index++
}

func (p *anthropic) end(u usage.Usage) {
	reason := "end_turn"
	if p.called {
		reason = "tool_use"
	}
	p.sendAs("message_delta", object{
		"delta": object{"stop_reason": reason},
		"usage": object{"output_tokens": u.Output, "output_tokens_details": object{"thinking_tokens": u.Reasoning}},
	})
	p.sendAs("message_stop", object{})
}
