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
		var body struct {
			Messages, Input, Contents []json.RawMessage
			Tools                     []any
		}
		err := json.NewDecoder(r.Body).Decode(&body)
		messages := slices.Concat(body.Messages, body.Input, body.Contents)
		if err != nil || len(messages) == 0 {
			http.Error(w, "not a chat request", http.StatusBadRequest)
			return
		}
		request := Request{AfterTool: toolResult.Match(messages[len(messages)-1]), Summary: len(body.Tools) == 0, Messages: messages}
		if !request.Summary {
			request.Number = int(count.Add(1)) - 1
		}
		script(request).serve(w, protocolOf(r.URL.Path, events{w}), func(at time.Duration) bool {
			wait := time.Until(began.Add(at))
			if wait <= 0 {
				return true
			}
			_ = http.NewResponseController(w).Flush() // a client that has gone cancels the context
			select {
			case <-time.After(wait):
				return true
			case <-r.Context().Done():
				return false
			}
		})
	}))
}

// toolResult finds a tool's result in a message of any of the protocols.
var toolResult = regexp.MustCompile(`"role":"tool"|"type":"(tool_result|function_call_output)"|"functionResponse":`)

// A protocol writes one response. Its blocks follow one another.
type protocol interface {
	begin(u usage.Usage)
	open(c Chunk)
	delta(c Chunk)
	shut()
	end(u usage.Usage)
}

func protocolOf(path string, out events) protocol {
	switch {
	case strings.HasSuffix(path, "/messages"):
		return &anthropic{events: out}
	case strings.HasSuffix(path, "/responses"):
		return &responses{events: out}
	case strings.HasSuffix(path, ":streamGenerateContent"):
		return &google{events: out}
	}
	return &completions{events: out}
}

// serve writes the reply. reach waits for a time, and reports whether the client is still there.
func (r Reply) serve(w http.ResponseWriter, p protocol, reach func(time.Duration) bool) {
	if r.Status != 0 {
		w.WriteHeader(r.Status)
		_ = json.NewEncoder(w).Encode(object{"error": object{"message": http.StatusText(r.Status)}})
		return
	}
	w.Header().Set("Content-Type", "text/event-stream")
	p.begin(r.Usage)
	for i, c := range r.Chunks {
		if !reach(c.At) {
			return
		}
		if r.opens(i) {
			p.open(c)
		}
		if c.Text != "" {
			p.delta(c)
		}
		if i == len(r.Chunks)-1 || r.opens(i+1) {
			p.shut()
		}
	}
	switch {
	case !reach(r.End):
	case r.Breaks:
		events{w}.send(object{"error": object{"message": "503 Service Unavailable"}})
	default:
		p.end(r.Usage)
	}
}

type object = map[string]any

// events writes server-sent events.
type events struct{ w io.Writer }

func (e events) send(event object) {
	data, _ := json.Marshal(event) // only a script's malformed arguments can fail
	fmt.Fprintf(e.w, "data: %s\n\n", data)
}

func (e events) sendAs(name string, event object) {
	event["type"] = name
	fmt.Fprintf(e.w, "event: %s\n", name)
	e.send(event)
}
