package cli

import (
	"slices"
	"time"

	"pi-metrics/internal/family"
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

	// These describe Pi's own session.
	charges   map[chargeKey]bool // those that are in the cost
	files     []family.File
	subagents []family.Candidate // sessions whose work its usage reports may repeat
}

// A chargeKey tells the charges of one session apart. Unlike an ID, it stays the same if an extension replaces a reply.
type chargeKey struct {
	at     int64
	source usage.Source
}

func keyOf(c usage.Charge) chargeKey { return chargeKey{c.At.UnixMilli(), c.Source} }

// Includes reports whether a charge of Pi's own session is in the day's cost.
func (d *Day) Includes(c usage.Charge) bool { return d.charges[keyOf(c)] }

// Lacks returns what the day's cost lacks of the usage reports of Pi's own session. That is less
// than they say where the cost has a subagent's own session, or an earlier report on it.
func (d *Day) Lacks(reports []usage.Charge) (lacking []usage.Charge) {
	isUnread := func(c usage.Charge) bool { return !d.Includes(c) }
	if !slices.ContainsFunc(reports, isUnread) {
		return nil
	}
	matched := family.Match(family.Parent{Files: d.files, Reports: reports}, d.subagents)
	for i, report := range reports {
		if isUnread(report) {
			lacking = append(lacking, matched.Remainders[i]...)
		}
	}
	return lacking
}

// ReadDay reads the cost since a midnight. The usage reports that Pi's own session
// has had so far help to find its subagents, even if Pi does not save that session.
func ReadDay(env Env, midnight time.Time, reports []usage.Charge) (day *Day, err error) {
	a := &app{Env: env}
	store := a.store()
	sources := a.sources(store.AgentDir)
	// With no history, each file would be read again each time.
	if store.Off {
		sources.ChangedSince = midnight
	}
	err = store.Query(sources, func(v *history.View) error {
		day = &Day{Midnight: midnight, charges: map[chargeKey]bool{}}
		own, err := day.readCost(v, a.Pi)
		if err != nil {
			return err
		}
		return day.readOwnSession(v, own, reports)
	})
	return day, err
}

// readCost returns Pi's own session. If neither it nor a subagent of it has usage today, that is a session with no entries.
func (d *Day) readCost(v *history.View, pi *Pi) (own *sessions.Info, err error) {
	own = &sessions.Info{Began: pi.Began}
	today := tally.Scope{From: d.Midnight, To: d.Midnight.AddDate(0, 0, 1)}
	err = v.Tallies(today, func(s *sessions.Info, t *tally.Tally) {
		d.Cost.Dollars += t.Cost
		d.Cost.LacksPrices = d.Cost.LacksPrices || t.UnpricedTokens > 0
		for ; s != nil; s = s.Parent {
			if pi.isSession(s) {
				own = s
			}
		}
	})
	return own, err
}

func (d *Day) readOwnSession(v *history.View, own *sessions.Info, reports []usage.Charge) error {
	entries, err := v.EntriesSince(own, d.Midnight)
	if err != nil {
		return err
	}
	for _, e := range entries {
		d.charges[keyOf(e.Charge)] = true
	}
	// A subagent may have worked yesterday and report today. Older ones are left out, to save memory.
	d.files, d.subagents, err = v.Family(own, reports, d.Midnight.AddDate(0, 0, -1))
	return err
}
