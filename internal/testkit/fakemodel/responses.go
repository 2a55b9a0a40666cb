package fakemodel

import (
	"crypto/rand"
	"strings"

	"pi-metrics/internal/speed"
	"pi-metrics/internal/usage"
)

// responses is OpenAI's Responses, which repeats each item when it is done.
type responses struct {
	eventWriter
	id, itemID string
	index      int
	firstChunk Chunk
	text       strings.Builder
}

func (p *responses) begin(usage.Usage) {
	p.id = rand.Text()
	p.sendNamed("response.created", object{"response": object{"id": p.id}})
}

func (p *responses) openBlock(c Chunk) {
	p.firstChunk = c
	p.itemID = rand.Text()
	p.text.Reset()
	p.sendItem("response.output_item.added")
}

func (p *responses) delta(c Chunk) {
	p.text.WriteString(c.Text)
	eventByKind := [...]string{
		speed.Text:     "response.output_text.delta",
		speed.Thinking: "response.reasoning_summary_text.delta",
		speed.Tool:     "response.function_call_arguments.delta",
	}
	p.sendNamed(eventByKind[c.Kind], object{"output_index": p.index, "delta": c.Text})
}

func (p *responses) closeBlock() {
	if p.firstChunk.Kind == speed.Thinking && p.text.Len() > 0 {
		p.sendNamed("response.reasoning_summary_part.done", object{"output_index": p.index})
	}
	p.sendItem("response.output_item.done")
	p.index++
}

func (p *responses) sendItem(name string) {
	text := p.text.String()
	itemByKind := [...]object{
		speed.Text:     {"type": "message", "id": "msg_" + p.itemID, "role": "assistant", "content": []object{{"type": "output_text", "text": text}}},
		speed.Thinking: {"type": "reasoning", "id": "rs_" + p.itemID, "summary": []object{{"type": "summary_text", "text": text}}},
		speed.Tool:     {"type": "function_call", "id": "fc_" + p.itemID, "call_id": p.itemID, "name": p.firstChunk.Tool, "arguments": text},
	}
	p.sendNamed(name, object{"output_index": p.index, "item": itemByKind[p.firstChunk.Kind]})
}

func (p *responses) end(u usage.Usage) {
	p.sendNamed("response.completed", object{"response": object{"id": p.id, "status": "completed", "usage": object{
		"input_tokens":          u.Prompt(),
		"output_tokens":         u.Output,
		"input_tokens_details":  object{"cached_tokens": u.CacheRead, "cache_write_tokens": u.CacheWrite},
		"output_tokens_details": object{"reasoning_tokens": u.Reasoning},
	}}})
}
