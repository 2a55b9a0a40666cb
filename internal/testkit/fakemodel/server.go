// Package fakemodel is a model server that follows a script. It streams OpenAI
// chat completions on loopback, each piece at a set time.
package fakemodel

import (
	"crypto/rand"
	"encoding/json"
	"fmt"
	"net/http"
	"net/http/httptest"
	"sync/atomic"
	"time"

	"pi-metrics/internal/speed"
)

// A Request is what a script may know of a request.
type Request struct {
	Number    int  // from 0, not counting summaries
	AfterTool bool // the last message is a tool's result
	Summary   bool // Pi is compacting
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
			Messages []struct{ Role string }
			Tools    []any
		}
		if err := json.NewDecoder(r.Body).Decode(&body); err != nil || len(body.Messages) == 0 {
			http.Error(w, "not a chat request", http.StatusBadRequest)
			return
		}
		request := Request{AfterTool: body.Messages[len(body.Messages)-1].Role == "tool", Summary: len(body.Tools) == 0}
		if !request.Summary {
			request.Number = int(count.Add(1)) - 1
		}
		script(request).serve(w, func(at time.Duration) bool {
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

type object = map[string]any

// serve writes the reply. reach waits for a time, and reports whether the client is still there.
func (r Reply) serve(w http.ResponseWriter, reach func(time.Duration) bool) {
	if r.Status != 0 {
		w.WriteHeader(r.Status)
		_ = json.NewEncoder(w).Encode(object{"error": object{"message": http.StatusText(r.Status)}})
		return
	}
	w.Header().Set("Content-Type", "text/event-stream")
	id := rand.Text()
	send := func(chunk object) {
		chunk["id"] = id
		data, _ := json.Marshal(chunk)
		fmt.Fprintf(w, "data: %s\n\n", data)
	}

	calls, finish := 0, "stop"
	for _, c := range r.Chunks {
		if !reach(c.At) {
			return
		}
		delta := object{"content": c.Text}
		if c.Kind == speed.Thinking {
			delta = object{"reasoning_content": c.Text}
		}
		if c.Kind == speed.Tool {
			call := object{"index": calls - 1, "function": object{"arguments": c.Text}}
			if c.Tool != "" {
				call = object{"index": calls, "id": rand.Text(), "function": object{"name": c.Tool, "arguments": c.Text}}
				calls, finish = calls+1, "tool_calls"
			}
			delta = object{"tool_calls": []object{call}}
		}
		send(object{"choices": []object{{"delta": delta}}})
	}
	if !reach(r.End) {
		return
	}
	if r.Breaks {
		send(object{"error": object{"message": "503 Service Unavailable"}})
		return
	}
	last := object{"choices": []object{{"delta": object{}, "finish_reason": finish}}}
	if u := r.Usage; u.Counted() {
		last["usage"] = object{
			"prompt_tokens":             u.Prompt(),
			"completion_tokens":         u.Output,
			"prompt_tokens_details":     object{"cached_tokens": u.CacheRead, "cache_write_tokens": u.CacheWrite},
			"completion_tokens_details": object{"reasoning_tokens": u.Reasoning},
		}
	}
	send(last)
	fmt.Fprint(w, "data: [DONE]\n\n")
}
