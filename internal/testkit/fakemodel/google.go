package fakemodel

import (
	"crypto/rand"
	"encoding/json"

	"pi-metrics/internal/speed"
	"pi-metrics/internal/usage"
)

// google is Google's API, which sends a tool call only when it is whole.
type google struct {
	eventWriter
	id        string
	tool      string
	arguments json.RawMessage
}

func (p *google) begin(usage.Usage) { p.id = rand.Text() }

func (p *google) openBlock(c Chunk) {
	p.tool = c.Tool
	p.arguments = nil
}

func (p *google) delta(c Chunk) {
	if c.Kind == speed.Tool {
		p.arguments = append(p.arguments, c.Text...)
	} else {
		p.sendPart(object{"text": c.Text, "thought": c.Kind == speed.Thinking})
	}
}

func (p *google) closeBlock() {
	if p.tool != "" {
		p.sendPart(object{"functionCall": object{"name": p.tool, "args": p.arguments}})
	}
}

func (p *google) sendPart(part object) {
	p.send(object{"responseId": p.id, "candidates": []object{{"content": object{"role": "model", "parts": []object{part}}}}})
}

func (p *google) end(u usage.Usage) {
	p.send(object{"responseId": p.id, "candidates": []object{{"finishReason": "STOP"}}, "usageMetadata": object{
		"promptTokenCount":        u.Prompt(),
		"cachedContentTokenCount": u.CacheRead,
		"candidatesTokenCount":    u.Output - u.Reasoning,
		"thoughtsTokenCount":      u.Reasoning,
	}})
}
