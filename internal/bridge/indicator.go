package bridge

import (
	"time"

	"pi-metrics/internal/format"
)

// An indicator is the working message of one run.
type indicator struct {
	template format.Template
	shown    string
	drawn    time.Time
}

// draw brings the indicator up to date, and returns how long it will stay so
// if nothing happens.
func (s *server) draw() time.Duration {
	in := &s.indicator
	if !s.tracker.Running() || len(in.template) == 0 {
		return idleLimit
	}
	// Events come in flurries, and each change makes Pi redraw.
	const rest = 50 * time.Millisecond
	if wait := rest - time.Since(in.drawn); wait > 0 {
		return wait
	}

	r := s.tracker.SoFar(s.clock.now())
	in.drawn = time.Now()
	if text := in.template.Render(r); text != in.shown {
		in.shown = text
		s.out.send(working, text)
	}
	return time.Second - r.Elapsed%time.Second
}

// A clock tells the adapter's time between its events.
type clock struct {
	stamp time.Duration
	seen  time.Time
}

func (c *clock) now() time.Duration { return c.stamp + time.Since(c.seen) }

// set never goes back by the little that an event spent in the pipe, which
// could turn the timer back a second.
func (c *clock) set(stamp time.Duration) {
	if behind := c.now() - stamp; behind < 0 || behind > time.Second {
		c.stamp, c.seen = stamp, time.Now()
	}
}
