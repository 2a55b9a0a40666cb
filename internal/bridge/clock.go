package bridge

import "time"

// A clock tells the adapter's time between its events.
type clock struct {
	stamp time.Duration // the adapter's time when the clock was last set
	setAt time.Time
}

func (c *clock) now() time.Duration { return c.stamp + time.Since(c.setAt) }

// set moves the clock to an event's time. An event that is only a little behind
// was delayed in the pipe. It is ignored, or the timer could go back by a second.
func (c *clock) set(stamp time.Duration) {
	behind := c.now() - stamp
	wasDelayed := behind >= 0 && behind <= time.Second
	if !wasDelayed {
		c.stamp = stamp
		c.setAt = time.Now()
	}
}
