package fakemodel

import (
	"crypto/rand"

	"pi-metrics/internal/speed"
	"pi-metrics/internal/usage"
)

// anthropic is Anthropic's Messages. It begins with a token count, which is all
// that a client has if it leaves early.
type anthropic struct {
	eventWriter
	blockIndex  int
	hasToolCall bool
}

func (p *anthropic) begin(u usage.Usage) {
	counts := object{
		"input_tokens":                u.Input,
		"output_tokens":               2,
		"cache_read_input_tokens":     u.CacheRead,
		"cache_creation_input_tokens": u.CacheWrite,
	}
	message := object{"id": rand.Text(), "role": "assistant", "model": "m", "content": []object{}, "usage": counts}
	p.sendNamed("message_start", object{"message": message})
}

func (p *anthropic) openBlock(c Chunk) {
	if c.Kind == speed.Tool {
		p.hasToolCall = true
	}
	blockByKind := [...]object{
		speed.Text:     {"type": "text", "text": ""},
		speed.Thinking: {"type": "thinking", "thinking": "", "signature": "signed"},
		speed.Tool:     {"type": "tool_use", "id": rand.Text(), "name": c.Tool, "input": object{}},
	}
	p.sendNamed("content_block_start", object{"index": p.blockIndex, "content_block": blockByKind[c.Kind]})
}

func (p *anthropic) delta(c Chunk) {
	deltaByKind := [...]object{
		speed.Text:     {"type": "text_delta", "text": c.Text},
		speed.Thinking: {"type": "thinking_delta", "thinking": c.Text},
		speed.Tool:     {"type": "input_json_delta", "partial_json": c.Text},
	}
	p.sendNamed("content_block_delta", object{"index": p.blockIndex, "delta": deltaByKind[c.Kind]})
}

func (p *anthropic) closeBlock() {
	p.sendNamed("content_block_stop", object{"index": p.blockIndex})
	p.blockIndex++
}

func (p *anthropic) end(u usage.Usage) {
	reason := "end_turn"
	if p.hasToolCall {
		reason = "tool_use"
	}
	p.sendNamed("message_delta", object{
		"delta": object{"stop_reason": reason},
		"usage": object{"output_tokens": u.Output, "output_tokens_details": object{"thinking_tokens": u.Reasoning}},
	})
	p.sendNamed("message_stop", object{})
}
