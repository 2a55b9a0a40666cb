package fakemodel

import (
	"slices"
	"strings"
	"time"

	"pi-metrics/internal/speed"
	"pi-metrics/internal/usage"
)

const bytesPerToken = 4

// A Reply is one response. Times count from the request's arrival.
type Reply struct {
	Status int // if set, the request fails with this HTTP status
	Chunks []Chunk
	End    time.Duration
	Breaks bool        // the stream ends in an error that Pi retries
	Usage  usage.Usage // not sent if empty

	tokenTime time.Duration // from one token to the next
}

// A Chunk is one delta. One with no text only keeps its block open at that time.
type Chunk struct {
	At   time.Duration
	Kind speed.Kind
	Text string
	Tool string // the name of the tool whose call begins here
}

// After begins a reply whose first token comes after wait, and the others at
// rate tokens a second. Every four bytes are a token.
func After(wait time.Duration, rate float64) Reply {
	tokenTime := time.Duration(float64(time.Second) / rate)
	return Reply{End: wait - tokenTime, tokenTime: tokenTime}
}

// Say returns a reply of the given number of tokens.
func Say(wait time.Duration, tokens int, rate float64) Reply {
	return After(wait, rate).Write(filler(bytesPerToken * tokens))
}

// Think adds reasoning.
func (r Reply) Think(text string) Reply {
	before := r.Usage.Output
	r = r.add(speed.Thinking, "", text)
	r.Usage.Reasoning += r.Usage.Output - before
	return r
}

// Ponder adds reasoning that is counted and not streamed. The pieces of its
// summary, if any, come evenly while its block is open.
func (r Reply) Ponder(tokens int, summary ...string) Reply {
	length := time.Duration(tokens) * r.tokenTime
	r.Chunks = append(slices.Clone(r.Chunks), Chunk{At: r.End, Kind: speed.Thinking})
	for i, text := range summary {
		at := r.End + length*time.Duration(i+1)/time.Duration(len(summary))
		r.Chunks = append(r.Chunks, Chunk{At: at, Kind: speed.Thinking, Text: text})
	}
	r.End += length
	r.Chunks = append(r.Chunks, Chunk{At: r.End, Kind: speed.Thinking})
	r.Usage.Output += int64(tokens)
	r.Usage.Reasoning += int64(tokens)
	return r
}

// InChunks sends the first token of each block at once, and then n tokens in each delta.
func (r Reply) InChunks(n int) Reply {
	var (
		chunks []Chunk
		room   int // how many more tokens fit in the last chunk
	)
	for i, c := range r.Chunks {
		isOneToken := c.Text != "" && len(c.Text) <= bytesPerToken
		switch {
		case r.startsBlock(i) || !isOneToken:
			chunks = append(chunks, c)
			room = 0
		case room == 0:
			chunks = append(chunks, c)
			room = n - 1
		default:
			last := &chunks[len(chunks)-1]
			last.At = c.At
			last.Text += c.Text
			room--
		}
	}
	r.Chunks = chunks
	return r
}

// startsBlock reports whether a block begins at the ith chunk.
func (r Reply) startsBlock(i int) bool {
	return i == 0 || r.Chunks[i].Kind != r.Chunks[i-1].Kind || r.Chunks[i].Tool != ""
}

// Write adds text.
func (r Reply) Write(text string) Reply { return r.add(speed.Text, "", text) }

// WriteDelta adds one delta of text, which holds the given number of tokens.
func (r Reply) WriteDelta(text string, tokens int) Reply {
	r.End += time.Duration(tokens) * r.tokenTime
	r.Usage.Output += int64(tokens)
	r.Chunks = append(slices.Clone(r.Chunks), Chunk{At: r.End, Kind: speed.Text, Text: text})
	return r
}

// Call adds a tool call. Its framing is counted and takes time, but is not streamed.
func (r Reply) Call(tool, arguments string) Reply {
	const framingTokens = 20
	r.End += framingTokens * r.tokenTime
	r.Usage.Output += framingTokens
	return r.add(speed.Tool, tool, arguments)
}

// WithInput sets the number of prompt tokens that were not cached.
func (r Reply) WithInput(tokens int64) Reply {
	r.Usage.Input = tokens
	return r
}

// WithCache sets the number of prompt tokens that were read from the cache.
func (r Reply) WithCache(tokens int64) Reply {
	r.Usage.CacheRead = tokens
	return r
}

func (r Reply) add(kind speed.Kind, tool, ascii string) Reply {
	r.Chunks = slices.Clone(r.Chunks)
	for token := range slices.Chunk([]byte(ascii), bytesPerToken) {
		r.End += r.tokenTime
		r.Usage.Output++
		r.Chunks = append(r.Chunks, Chunk{At: r.End, Kind: kind, Text: string(token), Tool: tool})
		tool = ""
	}
	return r
}

// Play returns a reply with the times, sizes and counts of s. Its tool calls
// run a shell command that does nothing.
func Play(s speed.Stream) Reply {
	r := Reply{End: s.End, Usage: usage.Usage{Input: 100, Output: s.Output, Reasoning: s.Reasoning}}
	for deltas := s.Deltas; len(deltas) > 0; {
		block := firstBlock(deltas)
		r.Chunks = append(r.Chunks, chunksOf(block)...)
		deltas = deltas[len(block):]
	}
	afterThinking := slices.IndexFunc(r.Chunks, func(c Chunk) bool { return c.Kind != speed.Thinking })
	if s.Opened > 0 && afterThinking >= 0 {
		r.Chunks = slices.Insert(r.Chunks, afterThinking, Chunk{At: s.Closed, Kind: speed.Thinking})
		r.Chunks = slices.Insert(r.Chunks, 0, Chunk{At: s.Opened, Kind: speed.Thinking})
	}
	return r
}

// firstBlock returns the deltas up to the next change of kind or the next tool call.
func firstBlock(deltas []speed.Delta) []speed.Delta {
	for i := 1; i < len(deltas); i++ {
		if deltas[i].Kind != deltas[0].Kind || deltas[i].Call {
			return deltas[:i]
		}
	}
	return deltas
}

// chunksOf makes up the text of one block, and cuts it to the sizes of the block's deltas.
func chunksOf(block []speed.Delta) []Chunk {
	var size int
	for _, d := range block {
		size += int(d.Size)
	}
	chunks := make([]Chunk, len(block))
	text := filler(size)
	if block[0].Kind == speed.Tool {
		const prefix, suffix = `{"command":": `, `"}`
		text = prefix + filler(max(0, size-len(prefix+suffix))) + suffix
		chunks[0].Tool = "bash"
	}
	for i, d := range block {
		chunks[i].At = d.At
		chunks[i].Kind = d.Kind
		chunks[i].Text = text[:d.Size]
		text = text[d.Size:]
	}
	// Text is left over if a call is too short to hold valid arguments.
	chunks[len(chunks)-1].Text += text
	return chunks
}

func filler(size int) string {
	const words = "the fox ran far "
	return strings.Repeat(words, size/len(words)+1)[:size]
}
