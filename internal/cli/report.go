package cli

import (
	"github.com/spf13/cobra"

	"pi-metrics/internal/history"
	"pi-metrics/internal/report"
	"pi-metrics/internal/summary"
)

// reportFlags are a query as it was typed.
type reportFlags struct {
	by, models, providers, projects, sessions []string
	since, until, on, sort                    string
	top                                       int
	json, csv, html                           bool
}

// regrouped returns the flags of a plain table by another grouping, with the same period and filters.
func (f reportFlags) regrouped(by string) reportFlags {
	return reportFlags{
		by: []string{by}, since: f.since, until: f.until, on: f.on,
		models: f.models, providers: f.providers, projects: f.projects, sessions: f.sessions,
	}
}

func (a *app) reportCommand(use string) *cobra.Command {
	var f reportFlags
	c := &cobra.Command{
		Use: use, Short: "Speed, tokens and cost, by model or by another grouping", Example: examples,
		Long: "Speed, tokens and cost.\n\n" + reportHelp(),
		Args: cobra.ArbitraryArgs, ValidArgsFunction: offering(groupingChoices()),
	}
	c.RunE = func(c *cobra.Command, args []string) error {
		f, err := a.takeWords(f, args)
		if err != nil {
			return err
		}
		if a.regroupBy != "" {
			f = f.regrouped(a.regroupBy)
		}
		q, err := a.queryOf(f)
		if err != nil {
			return err
		}
		// A history has thousands of runs, which no one wants in a table.
		isTableOfAllRuns := q.Has(summary.Run) && len(q.Sessions) == 0 && !f.json && !f.csv
		if isTableOfAllRuns && !c.Flags().Changed("top") {
			q.Top = 20
		}
		return a.report(q, f)
	}

	flags := c.Flags()
	flags.SortFlags = false
	flags.StringSliceVar(&f.by, "by", nil, "a `GROUPING`, or two such as day,model")
	flags.StringVar(&f.since, "since", "", "from a `DATE`: 2027-01-31, 2027-01, today, 7d, 24h")
	flags.StringVar(&f.until, "until", "", "up to and including a `DATE`")
	flags.StringVar(&f.on, "on", "", "only on a `DATE`: yesterday, 2027-01, \"last month\"")
	flags.StringArrayVar(&f.models, "model", nil, "only this model, by its `NAME` or a part of it")
	flags.StringSliceVar(&f.providers, "provider", nil, "only this provider, by its `NAME` or a part of it")
	flags.StringArrayVar(&f.projects, "project", nil, "only this project, by `NAME` or by a path such as .")
	flags.StringSliceVar(&f.sessions, "session", nil, "only this session, by its name or the start of its `ID`")
	flags.StringVar(&f.sort, "sort", "", "`ORDER`: cost, tps, ttft, time, failed, misses and more")
	flags.IntVar(&f.top, "top", 0, "only the top `N` rows, by cost or --sort; 0 for all")
	flags.BoolVar(&f.json, "json", false, "unrounded figures, for a script")
	flags.BoolVar(&f.csv, "csv", false, "the same, for a spreadsheet")
	flags.BoolVar(&f.html, "html", false, "a page with charts, to look at or to send")
	a.addSessionDirFlag(c)

	// Cobra keeps these for the life of the process, which beside Pi is long.
	for name, complete := range flagValues() {
		if a.Pi == nil {
			_ = c.RegisterFlagCompletionFunc(name, complete) // It fails only for a flag that does not exist.
		}
	}
	return c
}

func (a *app) report(q summary.Query, f reportFlags) error {
	hasTwoFormats := (f.json && f.csv) || (f.json && f.html) || (f.csv && f.html)
	if hasTwoFormats {
		return usageErrorf("choose one of --json, --csv and --html")
	}
	if f.html {
		return a.page(q, f)
	}
	s, err := a.summarize(q)
	if err != nil {
		return err
	}
	if !f.json && !f.csv {
		return a.showListing(a.Screen.Summary(s), q)
	}
	for _, note := range s.Notes {
		a.Warn(note)
	}
	if f.csv {
		return report.SummaryCSV(a.Out, s)
	}
	return report.SummaryJSON(a.Out, s)
}

func (a *app) summarize(q summary.Query) (s *summary.Summary, err error) {
	err = a.withHistory(func(v *history.View) error {
		s, err = summary.Of(v, q)
		return err
	})
	return s, err
}
