package cli

import (
	"github.com/spf13/cobra"

	"pi-metrics/internal/history"
	"pi-metrics/internal/sessions"
	"pi-metrics/internal/summary"
)

func (a *app) lastCommand() *cobra.Command {
	var json bool
	c := &cobra.Command{
		Use: "last", Short: "Where the latest run's time went",
		Example: "  pi-metrics last --json", Args: argsBetween(0, 0), ValidArgsFunction: cobra.NoFileCompletions,
		RunE: func(*cobra.Command, []string) error { return a.last(json) },
	}
	c.Flags().BoolVar(&json, "json", false, "unrounded figures, for a script")
	return c
}

func (a *app) last(json bool) error {
	store := a.store()
	last, err := a.lastRun(store)
	switch {
	case err != nil:
		return err
	case last != nil || json:
		return a.showRun(summary.OfWatchedRun(last), json)
	case a.Pi != nil:
		return a.print(a.Screen.Note("No run of this session has been watched. /metrics session shows any earlier ones."))
	case store.Off && !isMissing(store.AgentDir):
		return a.print(a.Screen.Note("History is off, so no run is kept. Inside Pi, /metrics last shows the last one."))
	}
	return a.print(a.Screen.Note("No run has been watched yet. Send Pi a prompt with pi-metrics installed, and ask again. For earlier runs: pi-metrics session"))
}

func (a *app) lastRun(store history.Store) (*sessions.WatchedRun, error) {
	switch {
	case a.Pi == nil:
		return store.Last("", "")
	case a.Pi.Last != nil:
		return a.Pi.Last, nil
	}
	return store.Last(a.Pi.Session, a.Pi.Dir)
}
