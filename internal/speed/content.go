package speed

// maxTokenSize is in bytes. A larger delta holds several tokens.
const maxTokenSize = 32

// A content is the amount that some deltas hold.
type content struct {
	bytes  float64
	deltas float64
	calls  float64

	callStartBytes float64 // in the first delta of each tool call, which may hold the whole call
	oversizeBytes  float64 // in other deltas that are too large to be one token
}

func (c *content) add(d Delta) {
	size := float64(d.Size)
	c.bytes += size
	c.deltas++
	switch {
	case d.Call:
		c.calls++
		c.callStartBytes += size
	case d.Size > maxTokenSize:
		c.oversizeBytes += size
	}
}

func (s Stream) allContent() content {
	return s.contentWhere(func(Kind) bool { return true })
}

// answerContent returns the text and the tool calls.
func (s Stream) answerContent() content {
	return s.contentWhere(func(k Kind) bool { return k != Thinking })
}

func (s Stream) thinkingContent() content {
	return s.contentWhere(func(k Kind) bool { return k == Thinking })
}

// countedContent returns the deltas whose tokens are Output less Reasoning.
func (s Stream) countedContent() content {
	if s.Reasoning > 0 {
		return s.answerContent()
	}
	return s.allContent()
}

func (s Stream) contentWhere(wanted func(Kind) bool) content {
	var c content
	for _, d := range s.Deltas {
		if wanted(d.Kind) {
			c.add(d)
		}
	}
	return c
}

func (s Stream) streamedThinking() bool { return s.thinkingContent().deltas > 0 }
