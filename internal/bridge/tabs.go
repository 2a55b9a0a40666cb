package bridge

import (
	"slices"
	"strings"

	"pi-metrics/internal/cli"
	"pi-metrics/internal/format"
)

// A tab is one of the reports at the top of /metrics.
type tab struct {
	name string
	// pages has the tab's own report, and then each that was opened from the one before.
	pages []*page
}

func newTab(name string, command cli.Command) *tab {
	return &tab{name: name, pages: []*page{{command: command}}}
}

// standardTabs has the argument that fills each tab. Each is also the name of a grouping.
var standardTabs = []struct{ name, arg string }{{"session", "session"}, {"models", "model"}, {"days", "day"}, {"tools", "tool"}}

// tabsFor returns the tabs for what was typed after /metrics, and the index of the one to show first.
// Arguments that name no standard tab get a tab of their own, before the others.
func tabsFor(typed string) (tabs []*tab, first int) {
	typed = strings.TrimSpace(typed)
	if typed == "" {
		return unfilteredTabs(), 0
	}
	for i, standard := range standardTabs {
		if strings.EqualFold(typed, standard.name) || strings.EqualFold(typed, standard.arg) {
			return unfilteredTabs(), i
		}
	}

	args, splitErr := cli.Split(typed)
	own := newTab(format.Printable(typed), func(env cli.Env) error {
		if splitErr != nil {
			return splitErr
		}
		return cli.Run(args, env)
	})
	own.pages[0].runsOnce = cli.HasSideEffects(args)
	if cli.IsFilteredReport(args) {
		return slices.Insert(filteredTabs(args), 0, own), 0
	}
	return slices.Insert(unfilteredTabs(), 0, own), 0
}

func unfilteredTabs() (tabs []*tab) {
	for _, standard := range standardTabs {
		tabs = append(tabs, newTab(standard.name, func(env cli.Env) error { return cli.Run([]string{standard.arg}, env) }))
	}
	return tabs
}

// filteredTabs keep the period and filters of a report. The first then lists all
// the sessions that match, in place of the one that Pi is in.
func filteredTabs(args []string) (tabs []*tab) {
	for _, standard := range standardTabs {
		tabs = append(tabs, newTab(standard.name, cli.Regrouped(args, standard.arg)))
	}
	tabs[0].name = "sessions"
	return tabs
}
