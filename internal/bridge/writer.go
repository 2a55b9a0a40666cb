package bridge

import (
	"encoding/json"
	"sync"

	"pi-metrics/internal/format"
)

// A writer sends output from any goroutine.
type writer struct {
	mu     sync.Mutex
	enc    *json.Encoder
	warned map[string]bool
}

// send ignores errors. They mean that Pi has gone, which the end of the input shows too.
func (w *writer) send(kind, text string) {
	w.mu.Lock()
	defer w.mu.Unlock()
	_ = w.enc.Encode(output{kind, text})
}

// warn sends one warning for each topic.
func (w *writer) warn(topic, text string) {
	w.mu.Lock()
	first := !w.warned[topic]
	w.warned[topic] = true
	w.mu.Unlock()
	if first {
		w.send(warning, "pi-metrics: "+format.Printable(text))
	}
}
