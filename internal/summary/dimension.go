package summary

import (
	"cmp"
	"fmt"
	"slices"
	"strconv"
	"strings"
	"time"

	"pi-metrics/internal/tally"
	"pi-metrics/internal/usage"
)

// A Dimension is something to group by.
type Dimension struct {
	Name, Help string
	// IsOrdered says that its keys have an order of their own, as dates do, which rows follow by default.
	IsOrdered bool
	// IsPeriod says that its keys are stretches of the calendar.
	IsPeriod bool

	aliases []string
	key     func(*item) key
	text    func(key) string
}

// A key is a dimension's value, in a form that is cheap to make and compare.
type key struct {
	name, detail string
	number       int64
}

// Unknown is the key of usage for which a dimension has no value.
const Unknown = "(unknown)"

func (d *Dimension) keyOf(it *item) key {
	needsTime := d.IsPeriod || d == Hour
	if needsTime && it.At.IsZero() {
		return key{name: Unknown}
	}
	return d.key(it)
}

func (d *Dimension) textOf(k key) string {
	if k.name == Unknown {
		return Unknown
	}
	return d.text(k)
}

// The dimensions.
var (
	Model = &Dimension{
		Name: "model", Help: "provider and model",
		key:  func(it *item) key { return key{name: it.model.Provider, detail: it.model.Name} },
		text: func(k key) string { return usage.ModelKey(k.name, k.detail) },
	}
	Provider = &Dimension{
		Name: "provider", Help: "who served the model",
		key:  func(it *item) key { return key{name: it.model.Provider} },
		text: nameOrUnknown,
	}
	Day = &Dimension{
		Name: "day", Help: "local date", IsOrdered: true, IsPeriod: true, aliases: []string{"daily", "date"},
		key:  func(it *item) key { return key{number: it.localDay()} },
		text: func(k key) string { return dateOf(k.number).Format(time.DateOnly) },
	}
	Week = &Dimension{
		Name: "week", Help: "ISO week, from Monday", IsOrdered: true, IsPeriod: true, aliases: []string{"weekly"},
		// The key is the week's Thursday, which says which year the week is in. Day 0 was a Thursday.
		key: func(it *item) key { return key{number: (it.localDay() + 3) / 7 * 7} },
		text: func(k key) string {
			year, week := dateOf(k.number).ISOWeek()
			return fmt.Sprintf("%d-W%02d", year, week)
		},
	}
	Month = &Dimension{
		Name: "month", Help: "calendar month", IsOrdered: true, IsPeriod: true, aliases: []string{"monthly"},
		key: func(it *item) key {
			day := it.localDay()
			return key{number: day - int64(dateOf(day).Day()-1)}
		},
		text: func(k key) string { return dateOf(k.number).Format("2006-01") },
	}
	Hour = &Dimension{
		Name: "hour", Help: "hour of the day, over all days", IsOrdered: true, aliases: []string{"hourly"},
		key:  func(it *item) key { return key{number: it.localSeconds() % secondsPerDay / 3600} },
		text: func(k key) string { return fmt.Sprintf("%02d", k.number) },
	}
	Project = &Dimension{
		Name: "project", Help: "repository, or else directory", aliases: []string{"repo", "repository"},
		key:  func(it *item) key { return key{name: it.session.Project} },
		text: nameOrUnknown,
	}
	Session = &Dimension{
		Name: "session", Help: "session, with its subagents",
		key:  func(it *item) key { return key{name: it.sessionID} },
		text: nameOrUnknown,
	}
	Run = &Dimension{
		Name: "run", Help: "a prompt and all that it led to",
		key:  func(it *item) key { return key{name: it.sessionID, number: int64(it.run)} },
		text: func(k key) string { return k.name + "#" + strconv.FormatInt(k.number, 10) },
	}
	Tool = &Dimension{
		Name: "tool", Help: "calls, failures and time of each tool",
		key:  func(it *item) key { return key{name: it.tool.Name} },
		text: nameOrUnknown,
	}
	Context = &Dimension{
		Name: "context", Help: "size of the prompt", IsOrdered: true, aliases: []string{"size"},
		key:  contextKey,
		text: nameOrUnknown,
	}
	Thinking = &Dimension{
		Name: "thinking", Help: "Pi's thinking level", IsOrdered: true, aliases: []string{"level", "effort"},
		key:  thinkingKey,
		text: nameOrUnknown,
	}
)

// Dimensions feeds --by, the keys in JSON and CSV, the help and the completions.
var Dimensions = []*Dimension{Model, Provider, Day, Week, Month, Hour, Project, Session, Run, Tool, Context, Thinking}

// contextNames has a name for each tally.ContextSize.
var contextNames = [len(tally.ContextBounds) + 1]string{"", "<50K", "50-100K", "100-200K", "200-400K", "400K+"}

func contextKey(it *item) key {
	if it.Context == 0 {
		return key{number: int64(len(contextNames))}
	}
	return key{name: contextNames[it.Context], number: int64(it.Context)}
}

// thinkingKey orders levels from least to most, then any that a later Pi adds, and the unknown last.
func thinkingKey(it *item) key {
	rank := slices.Index(usage.ThinkingLevels, it.Thinking)
	if it.Thinking == "" {
		rank = len(usage.ThinkingLevels) + 1
	} else if rank < 0 {
		rank = len(usage.ThinkingLevels)
	}
	return key{name: it.Thinking, number: int64(rank)}
}

// DimensionNamed takes a name in any letter case, in the plural too. It returns nil for none.
func DimensionNamed(name string) *Dimension {
	for _, d := range Dimensions {
		if IsNameOf(name, d.Name, d.aliases) {
			return d
		}
	}
	return nil
}

// IsNameOf reports whether a typed word is a name or one of its aliases, in any letter case and in the plural too.
func IsNameOf(typed, name string, aliases []string) bool {
	singular := strings.TrimSuffix(strings.ToLower(strings.TrimSpace(typed)), "s")
	isTyped := func(known string) bool { return strings.TrimSuffix(known, "s") == singular }
	return isTyped(name) || slices.ContainsFunc(aliases, isTyped)
}

func nameOrUnknown(k key) string { return cmp.Or(k.name, Unknown) }

const secondsPerDay = 24 * 60 * 60

// dateOf returns the date that is so many days after the start of 1970.
func dateOf(day int64) time.Time { return time.Unix(day*secondsPerDay, 0).UTC() }
