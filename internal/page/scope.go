package page

import (
	"strings"
	"time"

	"pi-metrics/internal/report"
	"pi-metrics/internal/summary"
)

// scope says what the page covers. It names what the filters matched and not what
// was typed, which may be a part of several names, or a path.
func (d *data) scope() []string {
	q, matched := d.Query, d.projects.Matched
	scope := []string{d.period()}
	if d.OneDirectory {
		scope = append(scope, "only the sessions in one directory")
	}
	if len(q.Providers) > 0 {
		scope = append(scope, describeMatches("provider", matched.Providers, modelName))
	}
	if len(q.Models) > 0 {
		scope = append(scope, describeMatches("model", matched.Models, modelKeyName))
	}
	if len(q.Projects) > 0 {
		scope = append(scope, describeMatches("project", matched.Projects, d.projectName))
	} else if len(d.projects.Rows) == 1 {
		scope = append(scope, "project "+d.projectName(d.projects.Rows[0].Key()))
	}
	if len(q.Sessions) > 0 {
		// A session may have been chosen by its name, which is private.
		scope = append(scope, plural(len(q.Sessions), "chosen session"))
	}
	return scope
}

func describeMatches(noun string, fullNames []string, shorten func(string) string) string {
	var names []string
	for _, name := range fullNames {
		names = append(names, shorten(name))
	}
	switch len(names) {
	case 0:
		return "no matching " + noun
	case 1:
		return noun + " " + names[0]
	}
	return noun + "s " + list(names)
}

// period gives the dates of the first and last usage if no period was asked for.
func (d *data) period() string {
	q := d.Query
	isAllTime := q.Since.IsZero() && q.Until.IsZero()
	if isAllTime && !d.total.First.IsZero() {
		return describePeriod(summary.Query{Since: midnight(d.total.First, 0), Until: midnight(d.total.Last, 1)})
	}
	return describePeriod(q)
}

// describePeriod names the zone if the period begins or ends at a time of day.
func describePeriod(q summary.Query) string {
	text := report.Period(q)
	for _, bound := range []time.Time{q.Until, q.Since} {
		if !bound.IsZero() && !isMidnight(bound) {
			return text + " " + zoneOf(bound)
		}
	}
	return text
}

// zoneOf names a zone by its offset, because an abbreviation such as CST has several meanings.
func zoneOf(t time.Time) string {
	return strings.TrimSuffix("UTC"+t.Format("-07:00"), "+00:00")
}

// timeWithZone formats a moment in the page's zone.
func (d *data) timeWithZone(t time.Time) string {
	t = t.In(d.Now.Location())
	return t.Format("2006-01-02 15:04 ") + zoneOf(t)
}

func (d *data) footer() string {
	made := "Made by pi-metrics on " + d.timeWithZone(d.Now) + "."
	if d.isEmpty() {
		return made
	}
	return sentences(made, "All dates and hours are in that local time.",
		"Costs are in US dollars. They are what the provider billed if it reported that, and otherwise list prices, also on a subscription.")
}
