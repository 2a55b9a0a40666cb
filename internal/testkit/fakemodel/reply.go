package fakemodel

import (
	"slices"
	"strings"
	"time"

	"pi-metrics/internal/speed"
	"pi-metrics/internal/usage"
)

const tokenSize = 4 // bytes

// A Reply is one response. Times count from the request's arrival.
type Reply struct {
	Status int // if set, the request fails with this HTTP status
	Chunks []Chunk
	End    time.Duration
	Breaks bool        // the stream ends in an error that Pi retries
	Usage  usage.Usage // not sent if empty

	step time.Duration // between tokens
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
	step := time.Duration(float64(time.Second) / rate)
	return Reply{End: wait - step, step: step}
}

// Say returns a reply of the given number of tokens.
func Say(wait time.Duration, tokens int, rate float64) Reply {
	return After(wait, rate).Write(filler(tokenSize * tokens))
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
	length := time.Duration(tokens) * r.step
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

// InChunks sends the first token of each block at once, and then n to a delta.
func (r Reply) InChunks(n int) Reply {
	var (
		chunks []Chunk
		room   int
	)
	for i, c := range r.Chunks {
		switch last := len(chunks) - 1; {
		case r.opens(i) || len(c.Text) > tokenSize || c.Text == "":
			chunks, room = append(chunks, c), 0
		case room == 0:
			chunks, room = append(chunks, c), n-1
		default:
			chunks[last].At, chunks[last].Text, room = c.At, chunks[last].Text+c.Text, room-1
		}
	}
	r.Chunks = chunks
	return r
}

// opens reports whether a block begins at the ith chunk.
func (r Reply) opens(i int) bool {
	return i == 0 || r.Chunks[i].Kind != r.Chunks[i-1].Kind || r.Chunks[i].Tool != ""
}

// Write adds text.
func (r Reply) Write(text string) Reply { return r.add(speed.Text, "", text) }

// WriteDelta adds one delta of text, which holds the given number of tokens.
func (r Reply) WriteDelta(text string, tokens int) Reply {
	r.End += time.Duration(tokens) * r.step
	r.Usage.Output += int64(tokens)
	r.Chunks = append(slices.Clone(r.Chunks), Chunk{At: r.End, Kind: speed.Text, Text: text})
	return r
}

// Call adds a tool call. Its framing is counted and takes time, but is not streamed.
func (r Reply) Call(tool, arguments string) Reply {
	const framing = 20
	r.End += framing * r.step
	r.Usage.Output += framing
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
	for token := range slices.Chunk([]byte(ascii), tokenSize) {
		r.End += r.step
		r.Usage.Output++
		r.Chunks = append(r.Chunks, Chunk{r.End, kind, string(token), tool})
		tool = ""
	}
	return r
}

// Play returns a reply with the times, sizes and counts of s. Its tool calls
// run a shell command that does nothing.
func Play(s speed.Stream) Reply {
	r := Reply{End: s.End, Usage: usage.Usage{Input: 100, Output: s.Output, Reasoning: s.Reasoning}}
	for deltas := s.Deltas; len(deltas) > 0; {
		n, size := 1, int(deltas[0].Size)
		for ; n < len(deltas) && deltas[n].Kind == deltas[0].Kind && !deltas[n].Call; n++ {
			size += int(deltas[n].Size)
		}
		text, tool := filler(size), ""
		if deltas[0].Kind == speed.Tool {
			const open, shut = `{"command":": `, `"}`
			text, tool = open+filler(max(0, size-len(open+shut)))+shut, "bash"
		}
		for i, d := range deltas[:n] {
			piece := text[:d.Size]
			if i == n-1 {
				piece = text
			}
			r.Chunks = append(r.Chunks, Chunk{d.At, d.Kind, piece, tool})
			text, tool = text[len(piece):], ""
		}
		deltas = deltas[n:]
	}
	if answer := slices.IndexFunc(r.Chunks, func(c Chunk) bool { return c.Kind != speed.Thinking }); s.Opened > 0 && answer >= 0 {
		r.Chunks = slices.Insert(r.Chunks, answer, Chunk{At: s.Closed, Kind: speed.Thinking})
		r.Chunks = slices.Insert(r.Chunks, 0, Chunk{At: s.Opened, Kind: speed.Thinking})
	}
	return r
}

func filler(size int) string {
	const words = "the fox ran far "
	return strings.Repeat(words, size/len(words)+1)[:size]
}
