package bridge

import (
	"slices"
	"strings"

	"pi-metrics/internal/format"
)

// A tab is one page of /metrics: its name, and the arguments of the command that fills it.
type tab struct{ name, args string }

var standardTabs = []tab{{"session", "session"}, {"models", "model"}, {"days", "day"}, {"tools", "tool"}}

// tabsFor returns the tabs of a view that was opened with args, and the index of
// the one that is shown after the user has moved some steps to the right.
func tabsFor(args string, steps int) (tabs []tab, shown int) {
	tabs, first := openingTabs(strings.TrimSpace(args))
	shown = (first + steps) % len(tabs)
	if shown < 0 {
		shown += len(tabs)
	}
	return tabs, shown
}

// openingTabs gives arguments that name no standard tab a tab of their own, before the others.
func openingTabs(args string) (tabs []tab, first int) {
	if args == "" {
		return standardTabs, 0
	}
	for i, t := range standardTabs {
		if strings.EqualFold(args, t.name) || strings.EqualFold(args, t.args) {
			return standardTabs, i
		}
	}
	own := tab{format.Printable(args), args}
	return slices.Concat([]tab{own}, standardTabs), 0
}

func namesOf(tabs []tab) []string {
	var names []string
	for _, t := range tabs {
		names = append(names, t.name)
	}
	return names
}
