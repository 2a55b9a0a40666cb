// Package bridge is the program that runs beside Pi. It reads the adapter's
// events as lines of JSON, and answers with the text to show.
//
// One goroutine follows the run and draws. The history and the export each have
// a queue of their own, so that neither ever delays a line.
package bridge

import (
	"bufio"
	"context"
	"encoding/json"
	"io"
	"time"

	"pi-metrics/internal/config"
	"pi-metrics/internal/format"
	"pi-metrics/internal/run"
	"pi-metrics/internal/sessions"
)

const (
	// grace is how long queued work may go on after Pi has left.
	grace = 4 * time.Second
	// idleLimit is how long an idle program with no screen stays. Some hosts drop
	// a subagent's session without closing it; the adapter can start another.
	idleLimit = 10 * time.Minute
)

type server struct {
	out *writer

	session session
	config  config.Config
	format  format.Template
	tracker run.Tracker
	last    *sessions.WatchedRun

	indicator indicator
	clock     clock
	recorder  *recorder
	sender    *sender
	viewer    viewer
}

// Serve answers the events in in until it ends. The first says which session they are from.
func Serve(in io.Reader, out io.Writer, version string) {
	events := make(chan event, 16)
	go read(in, events)
	first := <-events
	if first.Type != "session_start" {
		return
	}

	w := &writer{enc: json.NewEncoder(out), warned: map[string]bool{}}
	s := &server{
		out:      w,
		session:  first.Session,
		recorder: newRecorder(first.Session.AgentDir, w),
		sender:   newSender(version, first.Session, w),
	}
	defer s.close()
	s.configure()
	w.send(ready, "")

	timer := time.NewTimer(idleLimit)
	defer timer.Stop()
	for {
		select {
		case e, open := <-events:
			if !open {
				return
			}
			s.handle(&e)
		case <-timer.C:
			if !s.session.UI && !s.tracker.Running() {
				return
			}
		}
		timer.Reset(s.draw())
	}
}

// read skips what is not an event.
func read(in io.Reader, events chan<- event) {
	defer close(events)
	for lines := bufio.NewReader(in); ; {
		text, err := lines.ReadBytes('\n')
		if e, ok := parseEvent(text); ok {
			events <- e
		}
		if err != nil {
			return
		}
	}
}

// close keeps what was paid for in a run that Pi left, and lets the queues drain.
func (s *server) close() {
	if r := s.tracker.Settle(s.clock.now(), time.Now(), true); r != nil && len(r.Turns) > 0 {
		s.keep(r)
	}
	if s.config.History {
		s.recorder.flush()
	}
	s.sender.flush()

	ctx, cancel := context.WithTimeout(context.Background(), grace)
	defer cancel()
	s.sender.wait(ctx)
	// Pi's container may end with Pi, so it waits for the export. It need not wait for the disk.
	s.out.send(bye, "")
	// An upgrade that was cut off would begin again with each Pi, and no run be recorded.
	if s.recorder.queue.wait(ctx); s.recorder.store.Upgrading() {
		ctx, cancel := context.WithTimeout(context.Background(), 2*time.Minute)
		defer cancel()
		s.recorder.queue.wait(ctx)
	}
}
