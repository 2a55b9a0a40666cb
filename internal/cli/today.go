package cli

import (
	"time"

	"pi-metrics/internal/history"
	"pi-metrics/internal/run"
	"pi-metrics/internal/sessions"
	"pi-metrics/internal/tally"
)

// CostInPeriod returns the cost of all sessions in a period, for {today}. It leaves out
// the responses that Pi's own session has had since ownUntil, which the caller sees live.
func CostInPeriod(env Env, from, to, ownUntil time.Time) (cost run.DayCost, err error) {
	a := &app{Env: env}
	store := a.store()
	sources := a.sources(store.AgentDir)
	// With no history, each file would be read again each time.
	if store.Off {
		sources.ChangedSince = from
	}
	err = store.Query(sources, func(v *history.View) error {
		cost = run.DayCost{}
		return v.Tallies(tally.Scope{From: from, To: to}, func(s *sessions.Info, t *tally.Tally) {
			isOwnResponse := a.Pi.isSession(s) && t.Role == tally.ForResponses
			if isOwnResponse && !t.At.Before(ownUntil) {
				return
			}
			cost.Dollars += t.Cost
			cost.LacksPrices = cost.LacksPrices || t.UnpricedTokens > 0
		})
	})
	return cost, err
}
