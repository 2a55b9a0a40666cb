package bridge

import (
	"fmt"
	"slices"
	"sync/atomic"
	"time"

	"pi-metrics/internal/cli"
	"pi-metrics/internal/format"
	"pi-metrics/internal/run"
	"pi-metrics/internal/summary"
	"pi-metrics/internal/usage"
)

// today works out the value of {today} without waiting for the disk. The value is the
// last reading of the history, plus the charges of this session that the reading lacks.
type today struct {
	isUnsaved bool           // the session has no file, so no reading has any of its charges
	runBegan  time.Time      // of the latest run; before the first, when the program started
	finished  []usage.Charge // those of today that are not in a run in progress

	requests    requestCounter
	lastReading atomic.Pointer[reading]
}

// A reading is what all sessions had cost between a midnight and some time.
type reading struct {
	cost            run.DayCost
	midnight, until time.Time
	// This session's responses are in it only up to the start of a run. The history
	// sums a run's responses together, so it cannot divide them at another time.
	responsesUntil time.Time
}

// readToday reads today's cost up to a time, in the background, if a template shows it.
func (s *server) readToday(until time.Time) {
	isShown := s.session.UI && (s.format.Has(format.Today) || s.indicator.template.Has(format.Today))
	if !isShown {
		return
	}
	env := s.reportEnv()
	next := reading{midnight: midnightBefore(until), until: until, responsesUntil: s.today.runBegan}
	isLatest := s.today.requests.next()
	s.queueReport(func() {
		if !isLatest() {
			return
		}
		err := s.readHistory(func() (err error) {
			next.cost, err = cli.CostInPeriod(env, next.midnight, next.until, next.responsesUntil)
			return err
		})
		if err != nil {
			s.out.warn("today", fmt.Sprintf("{today} could not be brought up to date: %v", err))
			return
		}
		s.today.lastReading.Store(&next)
	})
}

// addFinished keeps charges for as long as they are today's.
func (t *today) addFinished(charges ...usage.Charge) {
	midnight := midnightBefore(time.Now())
	t.finished = append(t.finished, charges...)
	t.finished = slices.DeleteFunc(t.finished, func(c usage.Charge) bool { return c.At.Before(midnight) })
}

// cost returns today's cost with the current run, or nil until the first reading is done.
func (t *today) cost(current *run.Record, now time.Time) *run.DayCost {
	last := t.lastReading.Load()
	if last == nil {
		return nil
	}
	midnight := midnightBefore(now)
	var total run.DayCost
	if last.midnight.Equal(midnight) {
		total = last.cost
	}

	var responses, extras []usage.Charge
	for _, c := range slices.Concat(t.finished, chargesOf(current)) {
		wasRead := !t.isUnsaved && last.covers(c)
		if wasRead || c.At.Before(midnight) {
			continue
		}
		if c.Source == usage.Response {
			responses = append(responses, c)
		} else {
			extras = append(extras, c)
		}
	}
	// ExtraCharges counts a subagent once, even if it was reported twice.
	unread := run.Record{Extras: extras}
	for _, c := range slices.Concat(responses, unread.ExtraCharges()) {
		total.Dollars += c.Cost
		hasNoPrice := c.Cost == 0 && !c.Billed && c.Tokens() > 0
		total.LacksPrices = total.LacksPrices || hasNoPrice
	}
	return &total
}

// covers reports whether a charge of this session is early enough to be in the reading.
func (r *reading) covers(c usage.Charge) bool {
	if c.Source == usage.Response {
		return c.At.Before(r.responsesUntil)
	}
	return c.At.Before(r.until)
}

func chargesOf(r *run.Record) []usage.Charge {
	charges := slices.Clone(r.Extras)
	for i := range r.Turns {
		charges = append(charges, r.Turns[i].Charge)
	}
	return charges
}

func midnightBefore(t time.Time) time.Time { return summary.Midnight(t.Local(), time.Local) }
