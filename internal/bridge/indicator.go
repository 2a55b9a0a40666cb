package bridge

import (
	"time"

	"pi-metrics/internal/format"
)

// minRedrawInterval limits how often the indicator changes. Events come in
// bursts, and each change makes Pi redraw its screen.
const minRedrawInterval = 50 * time.Millisecond

// An indicator is the working message of one run.
type indicator struct {
	template format.Template
	text     string
	drawnAt  time.Time
}

// drawIndicator brings the indicator up to date, and returns how soon it must be
// called again if no event comes.
func (s *server) drawIndicator() time.Duration {
	indicator := &s.indicator
	if !s.tracker.Running() || len(indicator.template) == 0 {
		return idleLimit
	}
	untilAllowed := minRedrawInterval - time.Since(indicator.drawnAt)
	if untilAllowed > 0 {
		return untilAllowed
	}

	record := s.tracker.SoFar(s.clock.now())
	record.Today = s.today.cost(record, time.Now())
	indicator.drawnAt = time.Now()
	text := indicator.template.Render(record)
	if text != indicator.text {
		indicator.text = text
		s.out.send(working, text)
	}
	untilNextSecond := time.Second - record.Elapsed%time.Second
	return untilNextSecond
}
