package summary

import (
	"cmp"
	"fmt"
	"strconv"
	"strings"
	"time"

	"pi-metrics/internal/sessions"
	"pi-metrics/internal/tally"
	"pi-metrics/internal/usage"
)

// A Dimension is something to group by.
type Dimension struct {
	Name, Help string
	// InTime says that its keys are periods, or times of day, and sort as such.
	InTime bool

	aliases []string
	key     func(*fact) key
	text    func(key) string
}

// The dimensions.
var (
	Model = &Dimension{
		Name: "model", Help: "provider and model",
		key:  func(f *fact) key { return key{name: f.provider, detail: f.Model} },
		text: func(k key) string { return usage.ModelKey(k.name, k.detail) },
	}
	Provider = &Dimension{
		Name: "provider", Help: "who served the model",
		key:  func(f *fact) key { return key{name: f.provider} },
		text: nameOrUnknown,
	}
	Day = &Dimension{
		Name: "day", Help: "local date", InTime: true, aliases: []string{"daily", "date"},
		key:  func(f *fact) key { return key{number: f.local() / secondsPerDay} },
		text: func(k key) string { return dateOf(k.number).Format(time.DateOnly) },
	}
	Week = &Dimension{
		Name: "week", Help: "ISO week, from Monday", InTime: true, aliases: []string{"weekly"},
		// 1970 began on a Thursday, and a week's Thursday says which year it is in.
		key: func(f *fact) key { return key{number: (f.local()/secondsPerDay + 3) / 7 * 7} },
		text: func(k key) string {
			year, week := dateOf(k.number).ISOWeek()
			return fmt.Sprintf("%d-W%02d", year, week)
		},
	}
	Month = &Dimension{
		Name: "month", Help: "calendar month", InTime: true, aliases: []string{"monthly"},
		key: func(f *fact) key {
			days := f.local() / secondsPerDay
			return key{number: days - int64(dateOf(days).Day()-1)}
		},
		text: func(k key) string { return dateOf(k.number).Format("2006-01") },
	}
	Hour = &Dimension{
		Name: "hour", Help: "hour of the day, over all days", InTime: true, aliases: []string{"hourly"},
		key:  func(f *fact) key { return key{number: f.local() % secondsPerDay / 3600} },
		text: func(k key) string { return fmt.Sprintf("%02d", k.number) },
	}
	Project = &Dimension{
		Name: "project", Help: "repository, or else directory", aliases: []string{"repo", "repository"},
		key:  func(f *fact) key { return key{name: f.session.Project} },
		text: nameOrUnknown,
	}
	Session = &Dimension{
		Name: "session", Help: "session, with its subagents",
		key:  func(f *fact) key { return key{name: f.session.ID} },
		text: nameOrUnknown,
	}
	Run = &Dimension{
		Name: "run", Help: "a prompt and all that it led to",
		key:  func(f *fact) key { return key{name: f.session.ID, number: int64(f.run)} },
		text: func(k key) string { return k.name + "#" + strconv.FormatInt(k.number, 10) },
	}
	Tool = &Dimension{
		Name: "tool", Help: "calls, failures and time of each tool",
		key:  func(f *fact) key { return key{name: f.tool.Name} },
		text: nameOrUnknown,
	}
)

// Dimensions feeds --by, the help and the completions.
var Dimensions = []*Dimension{Model, Provider, Day, Week, Month, Hour, Project, Session, Run, Tool}

// DimensionNamed takes a name in any letter case, in the plural too. It returns nil for none.
func DimensionNamed(name string) *Dimension {
	for _, d := range Dimensions {
		if answersTo(name, d.Name, d.aliases) {
			return d
		}
	}
	return nil
}

func answersTo(given, name string, aliases []string) bool {
	given = strings.ToLower(strings.TrimSpace(given))
	for _, known := range append([]string{name}, aliases...) {
		if strings.TrimSuffix(given, "s") == strings.TrimSuffix(known, "s") {
			return true
		}
	}
	return false
}

// A key is a dimension's value, in a form that is cheap to make and compare.
type key struct {
	name, detail string
	number       int64
}

func nameOrUnknown(k key) string { return cmp.Or(k.name, "(unknown)") }

const secondsPerDay = 24 * 60 * 60

func dateOf(days int64) time.Time { return time.Unix(days*secondsPerDay, 0).UTC() }

// A fact is a tally, and all that decides its row.
type fact struct {
	*tally.Tally
	session   *sessions.Info // the top of its family
	delegated bool
	provider  string
	run       int       // its number in the session, or 0 between runs
	began     time.Time // of that run
	tool      tally.Tool
}

// local returns the seconds since 1970 by the local clock.
func (f *fact) local() int64 {
	_, offset := f.At.Zone()
	return max(0, f.At.Unix()+int64(offset))
}
