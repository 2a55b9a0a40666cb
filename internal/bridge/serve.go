// Package bridge is the program that runs beside Pi. It reads the adapter's
// events as lines of JSON, and answers with the text to show.
//
// One goroutine follows the run and draws. Recording, the export and reports
// each have a queue of their own, so that none of them ever delays a line.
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
	// closeLimit is how long queued work may go on after Pi has left.
	closeLimit = 4 * time.Second
	// upgradeLimit is how much longer an upgrade of the history may take. If it
	// were cut off, it would begin again with each Pi, and no run would be recorded.
	upgradeLimit = 2 * time.Minute
	// hangLimit is how long the last events may take after the input has ended.
	hangLimit = 10 * time.Second
	// idleLimit is how long an idle program with no screen stays. Some hosts drop
	// a subagent's session without closing it, and the adapter can start another program.
	idleLimit = 10 * time.Minute

	// maxPendingEvents is large so that the end of the input is noticed even if the server hangs.
	maxPendingEvents = 1 << 14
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
	today     today
	viewer    viewer
	// reports has the jobs that read the history: /metrics, its completions and {today}.
	reports queue
	// hasMemoryToFree is set by a job of that queue that has left much garbage.
	hasMemoryToFree bool
}

// Serve answers the events in in until it ends. The first says which session they are from.
func Serve(in io.Reader, out io.Writer, version string) {
	events := make(chan *event, maxPendingEvents)
	hung := make(chan struct{})
	go func() {
		readEvents(in, events)
		time.AfterFunc(hangLimit, func() { close(hung) })
	}()

	first := <-events
	if first == nil || first.Type != "session_start" {
		return
	}
	s := newServer(first.Session, out, version)
	finished := make(chan struct{})
	go func() {
		s.handleEvents(events)
		close(finished)
	}()

	// A Pi that was killed cannot end a program that hangs, so the program gives up by itself.
	select {
	case <-finished:
		s.close()
	case <-hung:
	}
}

func newServer(session session, out io.Writer, version string) *server {
	resolveFileVariables(session.Cwd)
	w := &writer{enc: json.NewEncoder(out), warned: map[string]bool{}}
	return &server{
		out:      w,
		session:  session,
		recorder: newRecorder(session.AgentDir, w),
		sender:   newSender(version, session, w),
	}
}

// readEvents skips each line that is not an event, and closes the channel at the end of the input.
func readEvents(in io.Reader, events chan<- *event) {
	defer close(events)
	lines := bufio.NewReader(in)
	for {
		text, err := lines.ReadBytes('\n')
		e := parseEvent(text)
		if e != nil {
			events <- e
		}
		if err != nil {
			return
		}
	}
}

// handleEvents returns when the events end, or when a program with no screen has been idle for too long.
func (s *server) handleEvents(events <-chan *event) {
	s.loadConfig()
	s.out.send(ready, "")
	s.readToday(time.Now())

	timer := time.NewTimer(idleLimit)
	defer timer.Stop()
	for {
		select {
		case e, open := <-events:
			if !open {
				return
			}
			s.handle(e)
		case <-timer.C:
			mayBeAbandoned := !s.session.UI && !s.tracker.Running()
			if mayBeAbandoned {
				return
			}
		}
		timer.Reset(s.drawIndicator())
	}
}

// close keeps the responses of a run that Pi left, since they were paid for, and lets the queues finish.
func (s *server) close() {
	s.out.send(closing, "")
	const aborted = true
	unfinished := s.tracker.Settle(s.clock.now(), time.Now(), aborted)
	if unfinished != nil && len(unfinished.Turns) > 0 {
		s.keep(unfinished)
	}
	if s.config.History {
		s.recorder.flush()
	}
	s.sender.flush()

	ctx, cancel := context.WithTimeout(context.Background(), closeLimit)
	defer cancel()
	s.sender.wait(ctx)
	// Pi's container may end with Pi, so Pi waits for the export. It need not wait for the disk.
	s.out.send(bye, "")

	s.recorder.queue.wait(ctx)
	if s.recorder.store.Upgrading() {
		ctx, cancel := context.WithTimeout(context.Background(), upgradeLimit)
		defer cancel()
		s.recorder.queue.wait(ctx)
	}
}
