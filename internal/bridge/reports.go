package bridge

import (
	"fmt"
	"runtime/debug"
	"sync/atomic"
	"time"

	"pi-metrics/internal/cli"
)

// What the jobs that read the history have in common.

// reportEnv describes this session to package cli. It ignores warnings and progress, which only /metrics shows.
func (s *server) reportEnv() cli.Env {
	ignore := func(string) {}
	return cli.Env{
		Version: s.sender.version, Now: time.Now(), Warn: ignore, Progress: ignore, InBackground: true,
		Pi: &cli.Pi{
			AgentDir: s.session.AgentDir, Dir: s.session.HeaderCwd, Session: s.session.ID, Began: s.session.Began,
			SessionDir: s.session.SessionDir, Unsaved: !s.session.isSaved(), Last: s.last,
		},
	}
}

// queueReport does a job in the background, after the runs that have ended are in the history.
func (s *server) queueReport(job func()) {
	runsRecorded := s.recorder.queue.drained()
	s.reports.add(func() {
		<-runsRecorded
		job()
		// This takes a moment, so it comes after the job has sent its answer.
		if s.hasMemoryToFree {
			s.hasMemoryToFree = false
			debug.FreeOSMemory()
		}
	})
}

// readHistory calls read in Pi's working directory. Only a job of queueReport may call it.
func (s *server) readHistory(read func() error) (err error) {
	// A fault in a report must not end the program, which may be recording a run.
	defer func() {
		fault := recover()
		if fault != nil {
			err = fmt.Errorf("the report failed: %v", fault)
		}
	}()
	// While a report is made, time matters more than memory.
	usualGCPercent := debug.SetGCPercent(200)
	defer debug.SetGCPercent(usualGCPercent)
	s.hasMemoryToFree = true

	inDirectory(s.session.Cwd, func() { err = read() })
	return err
}

// A requestCounter lets a queued job see that a later request has made it needless.
type requestCounter struct{ count atomic.Int64 }

// next counts a request, and returns a function that reports whether it is still the latest.
func (c *requestCounter) next() (isLatest func() bool) {
	number := c.count.Add(1)
	return func() bool { return c.count.Load() == number }
}
