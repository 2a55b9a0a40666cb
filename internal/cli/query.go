package cli

import (
	"cmp"
	"path/filepath"
	"slices"
	"strings"

	"pi-metrics/internal/config"
	"pi-metrics/internal/report"
	"pi-metrics/internal/sessions"
	"pi-metrics/internal/summary"
)

// takeWords moves a report's bare words into its flags: a grouping is short for --by, and a date for --on.
func (a *app) takeWords(f reportFlags, args []string) (reportFlags, error) {
	var by []string
	for _, word := range splitAtCommas(args) {
		if summary.DimensionNamed(word) != nil {
			by = append(by, word)
			continue
		}
		_, _, err := spanOf(word, a.Now)
		switch {
		case err != nil:
			return f, usageErrorf("%q is not a command, a grouping or a date. Try: pi-metrics %s, or --help", word, suggestionFor(word))
		case f.on+f.since+f.until != "":
			return f, usageErrorf("%q is a second period. Try: pi-metrics --since DATE --until DATE", word)
		}
		f.on = word
	}
	f.by = slices.Concat(by, f.by)
	return f, nil
}

// suggestionFor guesses at the command line that a stray word belongs in.
func suggestionFor(word string) string {
	looksLikeID := len(word) >= 6 && strings.Trim(word, "0123456789abcdef-") == ""
	if looksLikeID {
		return "session " + word
	}
	if filepath.Ext(word) == ".html" {
		return "--html > " + word
	}
	for _, d := range summary.Dimensions {
		if len(word) >= 3 && strings.HasPrefix(d.Name, strings.ToLower(word[:3])) {
			return "--by " + d.Name
		}
	}
	return "day --since 7d"
}

func (a *app) queryOf(f reportFlags) (q summary.Query, err error) {
	q = summary.Query{Top: f.top, Models: splitAtCommas(f.models), Providers: splitAtCommas(f.providers), Sessions: splitAtCommas(f.sessions)}
	for _, name := range f.projects {
		q.Projects = append(q.Projects, a.projectOf(name))
	}
	if len(q.Sessions) > 0 {
		q.Here = a.currentProject()
	}
	q.By, err = groupingsOf(splitAtCommas(f.by))
	if err != nil {
		return q, err
	}
	q.Since, q.Until, err = periodOf(cmp.Or(f.since, f.on), cmp.Or(f.until, f.on), a.Now)
	if err != nil {
		return q, err
	}
	q.Sort = report.OrderNamed(f.sort, q)

	switch {
	case f.on != "" && f.since+f.until != "":
		return q, usageErrorf("--on is both --since and --until. Try: --on %s", f.on)
	case f.sort != "" && q.Sort == nil:
		return q, usageErrorf("cannot sort by %q. Try --sort %s", f.sort, namesOf(orderChoices()))
	case f.top < 0:
		return q, usageErrorf("--top cannot be below 0. Try --top 10")
	}
	return q, nil
}

func groupingsOf(names []string) ([]*summary.Dimension, error) {
	var by []*summary.Dimension
	for _, name := range names {
		d := summary.DimensionNamed(name)
		if d == nil {
			return nil, usageErrorf("cannot group by %q. Try --by %s", name, namesOf(groupingChoices()))
		}
		if !slices.Contains(by, d) {
			by = append(by, d)
		}
	}
	if len(by) > summary.MostDimensions {
		return nil, usageErrorf("a report has two groupings at most. Try --by %s,%s", by[0].Name, by[1].Name)
	}
	if len(by) == 0 {
		by = append(by, summary.Model)
	}
	return by, nil
}

// projectOf turns a path into its project, and leaves a name as it is.
func (a *app) projectOf(typed string) string {
	path := config.Expand(typed)
	isRelative := !filepath.IsAbs(path)
	if isRelative {
		path = filepath.Join(a.workingDir(), path)
	}
	isName := typed != "." && typed != ".." && typed != "~" && !strings.ContainsAny(typed, `/\`)
	// Something like work/shop, if there is no such directory here, is the end of a project's path.
	isEndOfPath := isRelative && isMissing(path)
	if isName || isEndOfPath {
		return strings.TrimRight(typed, `/\`)
	}
	return sessions.Project(filepath.Clean(path))
}
