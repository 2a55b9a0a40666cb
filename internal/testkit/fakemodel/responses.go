package fakemodel

import (
	"crypto/rand"
	"strings"

	"pi-metrics/internal/speed"
	"pi-metrics/internal/usage"
)

// responses is OpenAI's Responses, which repeats each item when it is done.
type responses struct {
	events
	id, item string
	index    int
	first    Chunk
	text     strings.Builder
}

func (p *responses) begin(usage.Usage) {
	p.id = rand.Text()
	p.sendAs("response.created", object{"response": object{"id": p.id}})
}

func (p *responses) open(c Chunk) {
	p.first, p.item = c, rand.Text()
	p.text.Reset()
	p.sendItem("response.output_item.added")
}

func (p *responses) delta(c Chunk) {
	p.text.WriteString(c.Text)
	p.sendAs([...]string{
		speed.Text:     "response.output_text.delta",
		speed.Thinking: "response.reasoning_summary_text.delta",
		speed.Tool:     "response.function_call_arguments.delta",
	}[c.Kind], object{"output_index": p.index, "delta": c.Text})
}

func (p *responses) shut() {
	if p.first.Kind == speed.Thinking && p.text.Len() > 0 {
		p.sendAs("response.reasoning_summary_part.done", object{"output_index": p.index})
	}
	p.sendItem("response.output_item.done")
	p.index++
}

func (p *responses) sendItem(name string) {
	text := p.text.String()
	p.sendAs(name, object{"output_index": p.index, "item": [...]object{
		speed.Text:     {"type": "message", "id": "msg_" + p.item, "role": "assistant", "content": []object{{"type": "output_text", "text": text}}},
		speed.Thinking: {"type": "reasoning", "id": "rs_" + p.item, "summary": []object{{"type": "summary_text", "text": text}}},
		speed.Tool:     {"type": "function_call", "id": "fc_" + p.item, "call_id": p.item, "name": p.first.Tool, "arguments": text},
	}[p.first.Kind]})
}

func (p *responses) end(u usage.Usage) {
	p.sendAs("response.completed", object{"response": object{"id": p.id, "status": "completed", "usage": object{
		"input_tokens":          u.Prompt(),
		"output_tokens":         u.Output,
		"input_tokens_details":  object{"cached_tokens": u.CacheRead, "cache_write_tokens": u.CacheWrite},
		"output_tokens_details": object{"reasoning_tokens": u.Reasoning},
	}}})
}
