package cli

import (
	"fmt"
	"slices"
	"strconv"
	"strings"

	"github.com/spf13/cobra"

	"pi-metrics/internal/history"
	"pi-metrics/internal/report"
	"pi-metrics/internal/sessions"
	"pi-metrics/internal/summary"
)

func (a *asker) sessionCommand() *cobra.Command {
	var json bool
	c := &cobra.Command{
		Use: "session [ID] [RUN]", Short: "What a session cost, run by run, or one of its runs",
		Long: "What a session cost, run by run, or one of its runs. The start of an id will do.\n" +
			"With none it is the latest session in this project; in Pi, the one you are in.",
		Example: "  pi-metrics session 019fdd7a 3   its third run\n  pi-metrics --by session         all sessions, with their ids",
		Args:    argsBetween(0, 2), ValidArgsFunction: cobra.NoFileCompletions,
	}
	c.RunE = func(c *cobra.Command, args []string) error {
		id, number := "", 0
		if len(args) > 0 {
			id = args[0]
			last := args[len(args)-1]
			n, err := strconv.Atoi(strings.TrimPrefix(last, "#"))
			switch {
			case len(args) == 2 && (err != nil || n < 1):
				return withExample(c, fmt.Errorf("%q is not the number of a run", last))
			case len(args) == 2:
				number = n
			case err == nil && n > 0 && n < 1000 && last[0] != '0': // too short to mean an id
				id, number = "", n
			}
		}
		return a.session(id, number, json)
	}
	c.Flags().BoolVar(&json, "json", false, "unrounded figures, for a script")
	a.addSessionDirFlag(c)
	return c
}

func (a *asker) session(id string, number int, json bool) error {
	var (
		s       *sessions.Info
		runs    *summary.Summary
		account *summary.Account
	)
	err := a.ask(func(v *history.View) (err error) {
		switch s, err = a.findSession(v, id); {
		case err != nil || s == nil:
		case number > 0:
			account, err = summary.OfRun(v, s, number)
		default:
			runs, err = summary.OfSession(v, s)
		}
		return err
	})
	switch {
	case err != nil:
		return err
	case account != nil:
		return a.showRun(account, json)
	case json:
		return report.SessionJSON(a.Out, s, runs)
	case s != nil:
		return a.print(a.Screen.Session(s, runs))
	case a.Pi == nil:
		return a.print(a.Screen.Note("There is no session in this project yet. To see those of others: pi-metrics --by session"))
	case a.Pi.Last != nil: // the session is not saved
		return a.showRun(summary.AccountOf(a.Pi.Last), false)
	}
	return a.print(a.Screen.Note("This session has no run yet."))
}

func (a *asker) findSession(v *history.View, id string) (*sessions.Info, error) {
	switch {
	case id != "":
		return summary.FindSession(v, id)
	case a.sessionDir != "":
		return v.Latest("")
	case a.Pi == nil:
		return v.Latest(sessions.Project(a.workingDir()))
	}
	found, err := v.Sessions()
	for _, s := range slices.Backward(found) {
		if s.ID == a.Pi.Session {
			return s, err
		}
	}
	return nil, err
}

func (a *asker) showRun(account *summary.Account, json bool) error {
	if json {
		return report.RunJSON(a.Out, account)
	}
	return a.print(a.Screen.Run(account))
}

func (a *asker) lastCommand() *cobra.Command {
	var json bool
	c := &cobra.Command{
		Use: "last", Short: "Where the latest run's time went",
		Example: "  pi-metrics last --json", Args: argsBetween(0, 0), ValidArgsFunction: cobra.NoFileCompletions,
		RunE: func(*cobra.Command, []string) error { return a.last(json) },
	}
	c.Flags().BoolVar(&json, "json", false, "unrounded figures, for a script")
	return c
}

func (a *asker) last(json bool) (err error) {
	store := a.store()
	var last *sessions.WatchedRun
	switch {
	case a.Pi == nil:
		last, err = store.Last("")
	case a.Pi.Last != nil:
		last = a.Pi.Last
	default:
		last, err = store.Last(a.Pi.Session)
	}
	switch {
	case err != nil:
		return err
	case last != nil || json:
		return a.showRun(summary.AccountOf(last), json)
	case a.Pi != nil:
		return a.print(a.Screen.Note("No run of this session has been watched. /metrics session shows any earlier ones."))
	case store.Off && !missing(store.AgentDir):
		return a.print(a.Screen.Note("History is off, so no run is kept. Inside Pi, /metrics last shows the last one."))
	}
	return a.print(a.Screen.Note("No run yet. Send Pi a prompt with pi-metrics installed, and ask again. For earlier runs: pi-metrics session"))
}
