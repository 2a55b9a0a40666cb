package cli

import (
	"time"

	"pi-metrics/internal/history"
	"pi-metrics/internal/run"
	"pi-metrics/internal/sessions"
	"pi-metrics/internal/tally"
	"pi-metrics/internal/usage"
)

// A Day is what all sessions have cost since a midnight, for {today}.
type Day struct {
	Midnight time.Time
	Cost     run.DayCost
	// HasSubagents says that the cost includes a subagent of Pi's own session.
	HasSubagents bool

	own map[chargeKey]bool // the charges of Pi's own session that are in the cost
}

// A chargeKey tells the charges of one session apart. Unlike an ID, it stays the same if an extension replaces a reply.
type chargeKey struct {
	at     int64
	source usage.Source
}

func keyOf(c usage.Charge) chargeKey { return chargeKey{c.At.UnixMilli(), c.Source} }

// Includes reports whether a charge of Pi's own session is in the day's cost.
func (d *Day) Includes(c usage.Charge) bool { return d.own[keyOf(c)] }

// ReadDay reads the cost since a midnight. If Pi does not save its session, unsavedReports
// has that session's usage reports, because their subagents may have saved theirs.
func ReadDay(env Env, midnight time.Time, unsavedReports []usage.Charge) (day *Day, err error) {
	a := &app{Env: env}
	store := a.store()
	sources := a.sources(store.AgentDir)
	// With no history, each file would be read again each time.
	if store.Off {
		sources.ChangedSince = midnight
	}
	err = store.Query(sources, func(v *history.View) error {
		day = &Day{Midnight: midnight, own: map[chargeKey]bool{}}
		if err := day.addSessions(v, a.Pi); err != nil {
			return err
		}
		return day.addReports(v, unsavedReports, a.Pi.Began)
	})
	return day, err
}

func (d *Day) addSessions(v *history.View, pi *Pi) error {
	var own *sessions.Info
	nextMidnight := d.Midnight.AddDate(0, 0, 1)
	err := v.Tallies(tally.Scope{From: d.Midnight, To: nextMidnight}, func(s *sessions.Info, t *tally.Tally) {
		d.Cost.Dollars += t.Cost
		d.Cost.LacksPrices = d.Cost.LacksPrices || t.UnpricedTokens > 0
		if pi.isSession(s) {
			own = s
		} else if s.Parent != nil && pi.isSession(s.Parent) {
			own = s.Parent
			d.HasSubagents = true
		}
	})
	if err != nil || own == nil {
		return err
	}
	entries, err := v.EntriesSince(own, d.Midnight)
	for _, e := range entries {
		d.own[keyOf(e.Charge)] = true
	}
	return err
}

func (d *Day) addReports(v *history.View, reports []usage.Charge, sessionBegan time.Time) error {
	remainders, err := v.Remainders(reports, sessionBegan)
	for _, c := range remainders {
		d.Cost.Add(c)
	}
	for _, c := range reports {
		d.own[keyOf(c)] = true
	}
	return err
}
