package cli

import (
	"errors"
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

// A sessionRequest is the arguments of the session command.
type sessionRequest struct {
	id        string // or a name; empty for the default session
	run       int    // 0 for the whole session
	json, csv bool
}

func (a *asker) sessionCommand() *cobra.Command {
	var request sessionRequest
	c := &cobra.Command{
		Use: "session [ID] [RUN]", Short: "What a session cost, run by run, or one of its runs",
		Long: "What a session cost, run by run, or one of its runs. ID is the start of the\n" +
			"session's id, or a part of its name. Without it, you get the latest session in\n" +
			"this project, and in Pi the session that you are in.",
		Example: "  pi-metrics session 019fdd7a 3   its third run\n  pi-metrics sessions             all sessions, with their ids",
		Args:    argsBetween(0, 2), ValidArgsFunction: cobra.NoFileCompletions,
	}
	c.RunE = func(c *cobra.Command, args []string) error {
		if err := request.take(args); err != nil {
			return withExample(c, err)
		}
		return a.session(request)
	}
	c.Flags().BoolVar(&request.json, "json", false, "unrounded figures, for a script")
	c.Flags().BoolVar(&request.csv, "csv", false, "the session's runs, for a spreadsheet")
	a.addSessionDirFlag(c)
	return c
}

func (r *sessionRequest) take(args []string) error {
	if len(args) > 0 {
		r.id = args[0]
		last := args[len(args)-1]
		number, err := strconv.Atoi(strings.TrimPrefix(last, "#"))
		isNumber := err == nil && number > 0
		isTooShortForID := isNumber && number < 1000 && last[0] != '0'
		switch {
		case len(args) == 2 && !isNumber:
			return fmt.Errorf("%q is not the number of a run", last)
		case len(args) == 2:
			r.run = number
		case isTooShortForID:
			r.id = ""
			r.run = number
		}
	}
	if r.csv && (r.json || r.run > 0) {
		return errors.New("--csv gives all the runs of a session, so it cannot go with a run's number or with --json")
	}
	return nil
}

func (a *asker) session(request sessionRequest) error {
	var whole *summary.SessionSummary
	var oneRun *summary.RunDetail
	err := a.ask(func(v *history.View) error {
		s, err := a.findSession(v, request.id)
		if err != nil || s == nil {
			return err
		}
		if request.run > 0 {
			oneRun, err = summary.OfRun(v, s, request.run)
		} else {
			whole, err = summary.OfSession(v, s)
		}
		return err
	})
	switch {
	case err != nil:
		return err
	case oneRun != nil:
		return a.showRun(oneRun, request.json)
	case request.json:
		return report.SessionJSON(a.Out, whole)
	case request.csv:
		return report.SessionCSV(a.Out, whole)
	case whole != nil:
		return a.print(a.Screen.Session(whole))
	case a.Pi == nil:
		return a.print(a.Screen.Note("There is no session in this project yet. To see those of other projects: pi-metrics sessions"))
	case a.Pi.Last != nil: // The session is not saved, so its last run is all that is known.
		return a.showRun(summary.OfWatchedRun(a.Pi.Last), false)
	}
	return a.print(a.Screen.Note("This session has no run yet."))
}

// findSession returns nil if no id is given and there is no session to take in its place.
func (a *asker) findSession(h summary.History, id string) (*sessions.Info, error) {
	if id != "" {
		return summary.FindSession(h, id, a.currentProject())
	}
	if a.Pi != nil && a.sessionDir == "" {
		return a.pisSession(h)
	}
	var project string
	if a.sessionDir == "" {
		project = a.currentProject()
	}
	latest, err := summary.LatestSessions(h, project)
	if len(latest) == 0 {
		return nil, err
	}
	return latest[0], err
}

// pisSession returns the session that Pi is in. Another directory may have one with the same id.
func (a *asker) pisSession(h summary.History) (*sessions.Info, error) {
	all, err := h.Sessions()
	i := slices.IndexFunc(all, func(s *sessions.Info) bool { return s.ID == a.Pi.Session && s.Dir == a.Pi.Dir })
	if i < 0 {
		return nil, err
	}
	return all[i], err
}

func (a *asker) showRun(r *summary.RunDetail, json bool) error {
	if json {
		return report.RunJSON(a.Out, r)
	}
	return a.print(a.Screen.Run(r))
}
