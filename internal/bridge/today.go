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
	finished []usage.Charge // this session's, but for those of a run in progress

	requests    requestCounter
	lastReading atomic.Pointer[cli.Day]
}

// readToday reads today's cost in the background, if a template shows it. The run may be nil.
func (s *server) readToday(current *run.Record, now time.Time) {
	isShown := s.session.UI && (s.format.Has(format.Today) || s.indicator.template.Has(format.Today))
	if !isShown {
		return
	}
	env := s.reportEnv()
	midnight := midnightBefore(now)
	var unsavedReports []usage.Charge
	if env.Pi.Unsaved {
		isLeftOut := func(c usage.Charge) bool { return !c.Source.IsReport() || c.At.Before(midnight) }
		unsavedReports = slices.DeleteFunc(slices.Concat(s.today.finished, chargesOf(current)), isLeftOut)
	}

	isLatest := s.today.requests.next()
	s.queueReport(func() {
		if !isLatest() {
			return
		}
		var day *cli.Day
		err := s.readHistory(func() (err error) {
			day, err = cli.ReadDay(env, midnight, unsavedReports)
			return err
		})
		if err != nil {
			s.out.warn("today", fmt.Sprintf("{today} could not be brought up to date: %v", err))
			return
		}
		s.today.lastReading.Store(day)
	})
}

// addFinished keeps charges for as long as they are today's, and no reading includes them.
func (t *today) addFinished(charges ...usage.Charge) {
	midnight := midnightBefore(time.Now())
	day := t.lastReading.Load()
	t.finished = append(t.finished, charges...)
	t.finished = slices.DeleteFunc(t.finished, func(c usage.Charge) bool {
		// If the session is not saved, each reading needs its usage reports again.
		isRead := day != nil && day.Includes(c) && !c.Source.IsReport()
		return isRead || c.At.Before(midnight)
	})
}

// cost returns today's cost with the current run, or nil until the first reading is done.
func (t *today) cost(current *run.Record, now time.Time) *run.DayCost {
	day := t.lastReading.Load()
	if day == nil {
		return nil
	}
	midnight := midnightBefore(now)
	if !day.Midnight.Equal(midnight) {
		day = &cli.Day{}
	}

	total := day.Cost
	var reports []usage.Charge
	for _, c := range slices.Concat(t.finished, chargesOf(current)) {
		switch {
		case day.Includes(c) || c.At.Before(midnight):
		case !c.Source.IsReport():
			total.Add(c)
		// A report may repeat a subagent that is in the reading. It then waits for the next reading, which has begun.
		case !day.HasSubagents:
			reports = append(reports, c)
		}
	}
	// ExtraCharges counts a subagent once, even if it was reported twice.
	unread := run.Record{Extras: reports}
	for _, c := range unread.ExtraCharges() {
		total.Add(c)
	}
	return &total
}

func chargesOf(r *run.Record) []usage.Charge {
	if r == nil {
		return nil
	}
	charges := slices.Clone(r.Extras)
	for i := range r.Turns {
		charges = append(charges, r.Turns[i].Charge)
	}
	return charges
}

func midnightBefore(t time.Time) time.Time { return summary.Midnight(t.Local(), time.Local) }
