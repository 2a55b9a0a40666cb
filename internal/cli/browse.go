package cli

import (
	"time"

	"pi-metrics/internal/report"
	"pi-metrics/internal/summary"
)

// What each row of a report opens in /metrics.

// A Command shows one report. It can be run again, for new figures or another width.
type Command func(Env) error

// Regrouped returns a command that shows the period and filters of a report's arguments by another grouping.
func Regrouped(args []string, by string) Command {
	return func(env Env) error { return (&app{Env: env, regroupBy: by}).run(args) }
}

// A Table is a report whose rows can be opened.
type Table struct {
	report.Listing
	// Opens has the command that opens each of the Rows, or nil for one that cannot be opened.
	Opens []Command
}

// showListing shows the answer to a query, as text in a shell and as a Table in Pi.
func (a *app) showListing(listing report.Listing, q summary.Query) error {
	if a.Pi == nil {
		return a.print(listing.String())
	}
	table := Table{Listing: listing, Opens: make([]Command, len(listing.Rows))}
	for i, listed := range listing.Rows {
		if listed.Row != nil {
			table.Opens[i] = a.commandToOpen(listed.Row, q)
		}
	}
	a.Pi.ShowTable(table)
	return nil
}

// commandToOpen returns the command that shows a run's timeline, a session's runs, or
// the sessions of any other row. It returns nil if the row cannot be opened.
func (a *app) commandToOpen(row *summary.Row, q summary.Query) Command {
	if q.Has(summary.Run) {
		isBetweenRuns := row.Run == 0
		if isBetweenRuns {
			return nil
		}
		return a.sessionOpener(sessionRequest{id: row.ShortID, run: row.Run})
	}

	within, canFilter := narrowedTo(row, q, a.Now)
	if !canFilter {
		return nil
	}
	if q.Has(summary.Session) {
		return a.sessionOpener(sessionRequest{id: row.ShortID, within: within})
	}
	return a.withSameDirs(func(next *app) error { return next.sessionsWithin(within) })
}

func (a *app) sessionOpener(request sessionRequest) Command {
	return a.withSameDirs(func(next *app) error { return next.session(request) })
}

// withSameDirs returns a command that keeps the --agent-dir and --session-dir that were typed.
func (a *app) withSameDirs(show func(*app) error) Command {
	agentDir, sessionDir := a.agentDir, a.sessionDir
	return func(env Env) error { return show(&app{Env: env, agentDir: agentDir, sessionDir: sessionDir}) }
}

func (a *app) sessionsWithin(q summary.Query) error {
	q.By = []*summary.Dimension{summary.Session}
	q.Sort = nil
	q.Top = 0
	s, err := a.summarize(q)
	if err != nil {
		return err
	}
	// The notes say how typed names were understood, and these names came from a row.
	s.Notes = nil
	return a.showListing(a.Screen.Summary(s), q)
}

// narrowedTo returns q with the filters that pick one of its rows, and whether there are such filters.
func narrowedTo(row *summary.Row, q summary.Query, now time.Time) (summary.Query, bool) {
	for i, dimension := range q.By {
		key := row.Keys[i]
		switch {
		case key == summary.Unknown:
			return q, false
		case dimension.IsPeriod:
			from, to, err := spanOf(key, now)
			if err != nil {
				return q, false
			}
			q = withinPeriod(q, from, to)
		case dimension == summary.Model:
			q.Models = []string{key}
			// A router such as OpenRouter may have a model whose name is this whole key.
			if row.Model.Provider != "" {
				q.Providers = []string{row.Model.Provider}
			}
		case dimension == summary.Provider:
			q.Providers = []string{key}
		case dimension == summary.Project:
			q.Projects = []string{key}
		case dimension == summary.Session:
			// The caller opens the session by its id.
		default:
			return q, false
		}
	}
	return q, true
}

// withinPeriod shortens the period of q to the part that lies between two times.
func withinPeriod(q summary.Query, from, to time.Time) summary.Query {
	if from.After(q.Since) {
		q.Since = from
	}
	if q.Until.IsZero() || to.Before(q.Until) {
		q.Until = to
	}
	return q
}
