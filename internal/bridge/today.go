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
	// reports has this session's usage reports. They stay after they are read, since a later one may repeat them.
	reports []usage.Charge
	// finished has its other charges, except for those of the current run.
	finished []usage.Charge

	requests    requestCounter
	lastReading atomic.Pointer[cli.Day]
}

func (s *server) showsToday() bool {
	return s.session.UI && (s.format.Has(format.Today) || s.indicator.template.Has(format.Today))
}

// keepForToday keeps charges that no reading has yet. If {today} is turned on later,
// a reading will find them in the session's file, so a saved session need not keep them.
func (s *server) keepForToday(charges ...usage.Charge) {
	mayBeNeededLater := s.session.UI && !s.session.isSaved()
	if s.showsToday() || mayBeNeededLater {
		s.today.addFinished(charges...)
	}
}

// readToday reads today's cost in the background, if a template shows it.
func (s *server) readToday(now time.Time) {
	if !s.showsToday() {
		return
	}
	env := s.reportEnv()
	midnight := midnightBefore(now)
	reports := slices.Clone(s.today.reports)
	isLatest := s.today.requests.next()
	s.queueReport(func() {
		if !isLatest() {
			return
		}
		var day *cli.Day
		err := s.readHistory(func() (err error) {
			day, err = cli.ReadDay(env, midnight, reports)
			return err
		})
		if err != nil {
			s.out.warn("today", fmt.Sprintf("{today} could not be brought up to date: %v", err))
			return
		}
		s.today.lastReading.Store(day)
	})
}

// addReport keeps a usage report for as long as it is today's.
func (t *today) addReport(report usage.Charge) {
	midnight := midnightBefore(time.Now())
	t.reports = append(t.reports, report)
	t.reports = slices.DeleteFunc(t.reports, func(c usage.Charge) bool { return c.At.Before(midnight) })
}

// addFinished keeps charges until a reading includes them, or their day is over.
func (t *today) addFinished(charges ...usage.Charge) {
	midnight := midnightBefore(time.Now())
	day := t.lastReading.Load()
	t.finished = append(t.finished, charges...)
	t.finished = slices.DeleteFunc(t.finished, func(c usage.Charge) bool {
		isRead := day != nil && day.Includes(c)
		return isRead || c.Source.IsReport() || c.At.Before(midnight)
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

	isReadOrReport := func(c usage.Charge) bool { return day.Includes(c) || c.Source.IsReport() }
	unread := slices.DeleteFunc(slices.Concat(t.finished, chargesOf(current)), isReadOrReport)
	total := day.Cost
	for _, c := range slices.Concat(unread, day.Lacks(t.reports)) {
		if !c.At.Before(midnight) {
			total.Add(c)
		}
	}
	return &total
}

func chargesOf(r *run.Record) []usage.Charge {
	charges := slices.Clone(r.Extras)
	for i := range r.Turns {
		charges = append(charges, r.Turns[i].Charge)
	}
	return charges
}

func midnightBefore(t time.Time) time.Time { return summary.Midnight(t.Local(), time.Local) }
