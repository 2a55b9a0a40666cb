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
	// within picks a part of the session, when that is opened from a report with a period or a filter.
	within summary.Query
}

func (a *app) sessionCommand() *cobra.Command {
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
	switch {
	case len(args) == 2:
		r.id = args[0]
		r.run = runNumber(args[1])
		if r.run == 0 {
			return fmt.Errorf("%q is not the number of a run", args[1])
		}
	case len(args) == 1 && isRunRatherThanID(args[0]):
		r.run = runNumber(args[0])
	case len(args) == 1:
		r.id = args[0]
	}
	if r.csv && (r.json || r.run > 0) {
		return errors.New("--csv gives all the runs of a session, so it cannot go with a run's number or with --json")
	}
	return nil
}

// runNumber reads 3 or #3. It returns 0 for any other text.
func runNumber(text string) int {
	number, err := strconv.Atoi(strings.TrimPrefix(text, "#"))
	if err != nil || number < 0 {
		return 0
	}
	return number
}

// isRunRatherThanID decides what a lone argument is, since the start of an id may be all digits too.
func isRunRatherThanID(text string) bool {
	number := runNumber(text)
	return number > 0 && number < 1000 && !strings.HasPrefix(text, "0")
}

func (a *app) session(request sessionRequest) error {
	var whole *summary.SessionSummary
	var oneRun *summary.RunDetail
	err := a.withHistory(func(v *history.View) error {
		s, err := a.findSession(v, request.id)
		if err != nil || s == nil {
			return err
		}
		if request.run > 0 {
			oneRun, err = summary.OfRun(v, s, request.run)
		} else {
			whole, err = summaryOfSession(v, s, request.within)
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
		return a.showListing(a.Screen.Session(whole), whole.Query)
	case a.Pi == nil:
		return a.print(a.Screen.Note("There is no session in this project yet. To see those of other projects: pi-metrics sessions"))
	case a.Pi.Last != nil: // The session is not saved, so its last run is all that is known.
		return a.showRun(summary.OfWatchedRun(a.Pi.Last), false)
	}
	return a.print(a.Screen.Note("This session has no run yet."))
}

// summaryOfSession sums a session run by run, within the period, the models and the providers of a query.
func summaryOfSession(h summary.History, s *sessions.Info, within summary.Query) (*summary.SessionSummary, error) {
	result, err := summary.OfSession(h, s)
	if err != nil || !within.Filtered() {
		return result, err
	}
	result.Summary, err = summary.Of(h, summary.Query{
		By: result.Query.By, Sort: result.Query.Sort, Sessions: []string{result.ShortID},
		Since: within.Since, Until: within.Until, Models: within.Models, Providers: within.Providers,
	})
	return result, err
}

// findSession returns nil if no id is given and there is no session to take in its place.
func (a *app) findSession(h summary.History, id string) (*sessions.Info, error) {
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

// pisSession returns the session that Pi is in, or nil if the history does not have it.
func (a *app) pisSession(h summary.History) (*sessions.Info, error) {
	all, err := h.Sessions()
	i := slices.IndexFunc(all, a.Pi.isSession)
	if i < 0 {
		return nil, err
	}
	return all[i], err
}

func (a *app) showRun(r *summary.RunDetail, json bool) error {
	if json {
		return report.RunJSON(a.Out, r)
	}
	return a.print(a.Screen.Run(r))
}
