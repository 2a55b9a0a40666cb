// Package fakemodel is a model server that follows a script. It streams on
// loopback, each piece at a set time, in the protocol that the request's path
// names: OpenAI's chat completions or Responses, Anthropic's Messages, or Google's.
package fakemodel

import (
	"encoding/json"
	"fmt"
	"io"
	"net/http"
	"net/http/httptest"
	"regexp"
	"slices"
	"strings"
	"sync/atomic"
	"time"

	"pi-metrics/internal/usage"
)

// A Request is what a script may know of a request.
type Request struct {
	Number    int  // from 0, not counting summaries
	AfterTool bool // the last message is a tool's result
	Summary   bool // Pi is compacting
	Messages  []json.RawMessage
}

// A Script decides the replies.
type Script func(Request) Reply

// InOrder gives the replies one by one, and repeats the last.
func InOrder(replies ...Reply) Script {
	return func(r Request) Reply {
		if r.Summary {
			return Say(500*time.Millisecond, 30, 300).WithInput(2000)
		}
		return replies[min(r.Number, len(replies)-1)]
	}
}

// Start serves the script until the server is closed.
func Start(script Script) *httptest.Server {
	var count atomic.Int64
	return httptest.NewServer(http.HandlerFunc(func(w http.ResponseWriter, r *http.Request) {
		began := time.Now()
		request, ok := readRequest(r.Body)
		if !ok {
			http.Error(w, "not a chat request", http.StatusBadRequest)
			return
		}
		if !request.Summary {
			request.Number = int(count.Add(1)) - 1
		}
		waitUntil := func(at time.Duration) bool {
			wait := time.Until(began.Add(at))
			if wait <= 0 {
				return true
			}
			// Flush fails if the client has gone, but the context tells us that too.
			_ = http.NewResponseController(w).Flush()
			select {
			case <-time.After(wait):
				return true
			case <-r.Context().Done():
				return false
			}
		}
		reply := script(request)
		reply.serve(w, protocolOf(r.URL.Path, eventWriter{w}), waitUntil)
	}))
}

// readRequest reads a request in any of the protocols, each of which has its own name for the messages.
func readRequest(r io.Reader) (request Request, ok bool) {
	var body struct {
		Messages, Input, Contents []json.RawMessage
		Tools                     []any
	}
	if err := json.NewDecoder(r).Decode(&body); err != nil {
		return Request{}, false
	}
	messages := slices.Concat(body.Messages, body.Input, body.Contents)
	if len(messages) == 0 {
		return Request{}, false
	}
	return Request{
		AfterTool: toolResult.Match(messages[len(messages)-1]),
		Summary:   len(body.Tools) == 0,
		Messages:  messages,
	}, true
}

// toolResult finds a tool's result in a message of any of the protocols.
var toolResult = regexp.MustCompile(`"role":"tool"|"type":"(tool_result|function_call_output)"|"functionResponse":`)

// A protocol writes one response. Its blocks follow one another.
type protocol interface {
	begin(u usage.Usage)
	openBlock(c Chunk)
	delta(c Chunk)
	closeBlock()
	end(u usage.Usage)
}

func protocolOf(path string, out eventWriter) protocol {
	switch {
	case strings.HasSuffix(path, "/messages"):
		return &anthropic{eventWriter: out}
	case strings.HasSuffix(path, "/responses"):
		return &responses{eventWriter: out}
	case strings.HasSuffix(path, ":streamGenerateContent"):
		return &google{eventWriter: out}
	}
	return &completions{eventWriter: out}
}

// serve writes the reply. waitUntil waits for a time, and reports whether the client is still there.
func (r Reply) serve(w http.ResponseWriter, p protocol, waitUntil func(time.Duration) bool) {
	if r.Status != 0 {
		w.WriteHeader(r.Status)
		_ = json.NewEncoder(w).Encode(object{"error": object{"message": http.StatusText(r.Status)}})
		return
	}
	w.Header().Set("Content-Type", "text/event-stream")
	p.begin(r.Usage)
	for i, c := range r.Chunks {
		if !waitUntil(c.At) {
			return
		}
		if r.startsBlock(i) {
			p.openBlock(c)
		}
		if c.Text != "" {
			p.delta(c)
		}
		endsBlock := i == len(r.Chunks)-1 || r.startsBlock(i+1)
		if endsBlock {
			p.closeBlock()
		}
	}
	if !waitUntil(r.End) {
		return
	}
	if r.Breaks {
		eventWriter{w}.send(object{"error": object{"message": "503 Service Unavailable"}})
		return
	}
	p.end(r.Usage)
}

type object = map[string]any

// eventWriter writes server-sent events.
type eventWriter struct{ w io.Writer }

func (e eventWriter) send(event object) {
	// Marshal fails only if a script gives a tool malformed arguments.
	data, _ := json.Marshal(event)
	fmt.Fprintf(e.w, "data: %s\n\n", data)
}

func (e eventWriter) sendNamed(name string, event object) {
	event["type"] = name
	fmt.Fprintf(e.w, "event: %s\n", name)
	e.send(event)
}
