package cli

import (
	"cmp"
	"errors"
	"os"
	"path/filepath"
	"slices"
	"strings"
	"time"

	"github.com/spf13/cobra"

	"pi-metrics/internal/config"
	"pi-metrics/internal/history"
	"pi-metrics/internal/report"
	"pi-metrics/internal/sessions"
	"pi-metrics/internal/summary"
)

// reportFlags are a query as it was typed.
type reportFlags struct {
	by, models, providers, projects, sessions []string
	since, until, on, sort                    string
	top                                       int
	json, csv, html                           bool
}

func (a *asker) reportCommand(use string) *cobra.Command {
	var f reportFlags
	c := &cobra.Command{
		Use: use, Short: "Speed, tokens and cost, by model or by another grouping", Example: examples,
		Long: "Speed, tokens and cost. A grouping by itself is short for --by.\n\n" + groupingsHelp(),
		Args: cobra.ArbitraryArgs, ValidArgsFunction: offering(groupingChoices()),
	}
	c.RunE = func(c *cobra.Command, args []string) error {
		q, err := a.queryOf(f, args)
		if err != nil {
			return err
		}
		// A history has thousands of runs.
		if q.Has(summary.Run) && len(q.Sessions) == 0 && !f.json && !f.csv && !c.Flags().Changed("top") {
			q.Top = 20
		}
		return a.report(q, f)
	}

	flags := c.Flags()
	flags.SortFlags = false
	flags.StringSliceVar(&f.by, "by", nil, "a `GROUPING`, or two such as day,model")
	flags.StringVar(&f.since, "since", "", "from a `DATE`: 2027-01-31, 2027-01, today, 7d, 24h")
	flags.StringVar(&f.until, "until", "", "up to and including a `DATE`")
	flags.StringVar(&f.on, "on", "", "both at once: a `DATE`, yesterday, \"last month\"")
	flags.StringArrayVar(&f.models, "model", nil, "only models of this `NAME`, or with it in theirs")
	flags.StringSliceVar(&f.providers, "provider", nil, "only providers of this `NAME`, or with it in theirs")
	flags.StringArrayVar(&f.projects, "project", nil, "only this project, by `NAME` or by a path such as .")
	flags.StringSliceVar(&f.sessions, "session", nil, "only the session whose `ID` begins so")
	flags.StringVar(&f.sort, "sort", "", "`ORDER`: cost, tps, ttft, time, failed, misses and more")
	flags.IntVar(&f.top, "top", 0, "only the first `N` rows; 0 for all")
	flags.BoolVar(&f.json, "json", false, "unrounded figures, for a script")
	flags.BoolVar(&f.csv, "csv", false, "the same, for a spreadsheet")
	flags.BoolVar(&f.html, "html", false, "a page with charts, to look at or to send")
	a.addSessionDirFlag(c)

	// Cobra keeps these for the life of the process, which beside Pi is long.
	for name, complete := range flagValues() {
		if a.Pi == nil {
			_ = c.RegisterFlagCompletionFunc(name, complete) // each flag is there
		}
	}
	return c
}

func (a *asker) report(q summary.Query, f reportFlags) error {
	if f.json && f.csv || f.html && (f.json || f.csv) {
		return UsageError{errors.New("choose one of --json, --csv and --html")}
	}
	if f.html {
		return a.page(q)
	}
	var s *summary.Summary
	err := a.ask(func(v *history.View) (err error) {
		s, err = summary.Of(v, q)
		return err
	})
	if err != nil {
		return err
	}
	if !f.json && !f.csv {
		return a.print(a.Screen.Summary(s))
	}
	for _, note := range s.Notes {
		a.Warn(note)
	}
	if f.csv {
		return report.SummaryCSV(a.Out, s)
	}
	return report.SummaryJSON(a.Out, s)
}

func (a *asker) queryOf(f reportFlags, args []string) (q summary.Query, err error) {
	if q.By, err = groupingsOf(args, f.by); err != nil {
		return q, err
	}
	if q.Since, q.Until, err = periodOf(cmp.Or(f.since, f.on), cmp.Or(f.until, f.on), a.Now); err != nil {
		return q, err
	}
	switch q.Top, q.Sort = f.top, summary.OrderNamed(f.sort); {
	case f.on != "" && f.since+f.until != "":
		return q, mistake("--on is both --since and --until. Try: --on %s", f.on)
	case f.sort != "" && q.Sort == nil:
		return q, mistake("cannot sort by %q. Try --sort %s", f.sort, namesOf(orderChoices()))
	case f.top < 0:
		return q, mistake("--top cannot be below 0. Try --top 10")
	}
	q.Models, q.Providers, q.Sessions = words(f.models), words(f.providers), words(f.sessions)
	for _, name := range f.projects {
		q.Projects = append(q.Projects, a.projectOf(name))
	}
	return q, nil
}

// words splits each text at its commas.
func words(texts []string) (list []string) {
	for word := range strings.SplitSeq(strings.Join(texts, ","), ",") {
		if word = strings.TrimSpace(word); word != "" {
			list = append(list, word)
		}
	}
	return list
}

func groupingsOf(args, flags []string) (by []*summary.Dimension, err error) {
	bare := words(args)
	for i, name := range slices.Concat(bare, words(flags)) {
		switch d := summary.DimensionNamed(name); {
		case d == nil && i < len(bare):
			return nil, mistake("%q is no command or grouping. Try: pi-metrics %s, or --help", name, meant(name))
		case d == nil:
			return nil, mistake("cannot group by %q. Try --by %s", name, namesOf(groupingChoices()))
		case !slices.Contains(by, d):
			by = append(by, d)
		}
	}
	if len(by) > summary.MostDimensions {
		return nil, mistake("a report has two groupings at most. Try --by %s,%s", by[0].Name, by[1].Name)
	}
	if len(by) == 0 {
		by = append(by, summary.Model)
	}
	return by, nil
}

// meant guesses at the command line that a stray word belongs in.
func meant(word string) string {
	if _, _, err := spanOf(word, time.Now()); err == nil {
		return "--on " + word
	}
	if len(word) >= 6 && strings.Trim(word, "0123456789abcdef-") == "" {
		return "session " + word
	}
	for _, d := range summary.Dimensions {
		if len(word) >= 4 && strings.HasPrefix(d.Name, strings.ToLower(word[:4])) {
			return "--by " + d.Name
		}
	}
	return "day --since 7d"
}

// projectOf turns a path into its project, and leaves a name as it is.
func (a *asker) projectOf(given string) string {
	path := config.Expand(given)
	if !filepath.IsAbs(path) {
		path = filepath.Join(a.workingDir(), path)
	}
	isName := given != "." && given != ".." && given != "~" && !strings.ContainsAny(given, `/\`)
	if isName || missing(path) && !filepath.IsAbs(config.Expand(given)) {
		return strings.TrimRight(given, `/\`)
	}
	return sessions.Project(filepath.Clean(path))
}

func (a *asker) workingDir() string {
	if a.Pi != nil {
		return a.Pi.Dir
	}
	dir, _ := os.Getwd()
	return sessions.Canonical(dir)
}
