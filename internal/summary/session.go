package summary

import (
	"fmt"
	"slices"
	"strings"

	"pi-metrics/internal/format"
	"pi-metrics/internal/run"
	"pi-metrics/internal/sessions"
	"pi-metrics/internal/tally"
	"pi-metrics/internal/usage"
)

// A NotFound says that the history does not hold what was asked for, or holds several.
type NotFound string

func (e NotFound) Error() string { return string(e) }

// FindSession returns the session whose id begins with the given text, or whose name it is.
func FindSession(v History, given string) (*sessions.Info, error) {
	all, err := v.Sessions()
	if err != nil {
		return nil, err
	}
	found := slices.DeleteFunc(slices.Clone(all), func(s *sessions.Info) bool { return !strings.HasPrefix(strings.ToLower(s.ID), strings.ToLower(given)) })
	if len(found) == 0 {
		found = slices.DeleteFunc(all, func(s *sessions.Info) bool { return !strings.EqualFold(s.Name, given) })
	}
	for _, better := range []func(*sessions.Info) bool{
		func(s *sessions.Info) bool { return strings.EqualFold(s.ID, given) },
		func(s *sessions.Info) bool { return s.Parent == nil }, // a subagent's id begins much like its parent's
	} {
		if slices.ContainsFunc(found, better) {
			found = slices.DeleteFunc(found, func(s *sessions.Info) bool { return !better(s) })
		}
	}
	if len(found) == 0 {
		return nil, NotFound(fmt.Sprintf("no session's id begins with %q. To see them all: pi-metrics --by session", given))
	}
	latest := found[len(found)-1]
	if slices.ContainsFunc(found, func(s *sessions.Info) bool { return s.ID != latest.ID }) {
		var ids []string
		for _, s := range slices.Backward(found) {
			ids = append(ids, s.ID)
		}
		return nil, NotFound(fmt.Sprintf("%q could be any of %s. Give more of the id", given, format.Names(ids)))
	}
	return latest, nil
}

// idLength returns how much of its id FindSession needs for each of the rows' sessions.
// Pi's ids begin with the time, so those of one minute may share all of the usual eight characters.
func idLength(v History, rows []*Row) (int, error) {
	length := 8
	if len(rows) == 0 || rows[0].Session == nil {
		return length, nil
	}
	subagents := slices.ContainsFunc(rows, func(r *Row) bool { return r.Session.Parent != nil })
	all, err := v.Sessions()
	var ids []string
	for _, s := range all {
		if subagents || s.Parent == nil {
			ids = append(ids, strings.ToLower(s.ID))
		}
	}
	slices.Sort(ids)
	ids = slices.Compact(ids)
	for _, r := range rows {
		id := strings.ToLower(r.Session.ID)
		i, _ := slices.BinarySearch(ids, id)
		for _, other := range ids[max(0, i-1):min(i+2, len(ids))] {
			for other != id && length < len(id) && strings.HasPrefix(other, id[:length]) {
				length++
			}
		}
	}
	return length, err
}

func filterFor(v History, s *sessions.Info) (*filter, error) {
	f, err := filterOf(v, Query{})
	if err == nil {
		f.scope.Sessions, f.numberRuns = []*sessions.Info{s}, true
	}
	return f, err
}

// OfSession returns a session's runs in order, with its subagents' work in them.
func OfSession(v History, s *sessions.Info) (*Summary, error) {
	f, err := filterFor(v, s)
	if err != nil {
		return nil, err
	}
	all, err := f.summarize(Query{By: []*Dimension{Run}, Sort: ByKey})
	if err != nil {
		return nil, err
	}
	return all[0], nil
}

// An Account is one run, and where it was.
type Account struct {
	*run.Record
	Session, Dir string
	Number       int // in its session; 0 if unknown
	Watched      bool
}

// AccountOf returns the account of a run as it was watched.
func AccountOf(w *sessions.WatchedRun) *Account {
	if w == nil {
		return nil
	}
	return &Account{Record: w.Record, Session: w.Session.ID, Dir: w.Session.Dir, Watched: true}
}

// OfRun returns a session's run by its number, from 1. Its extras are what the
// history has settled, so that they include subagents that never reported.
func OfRun(v History, s *sessions.Info, number int) (*Account, error) {
	runs, err := v.Runs(s)
	if err != nil {
		return nil, err
	}
	if number < 1 || number > len(runs) {
		return nil, NotFound(fmt.Sprintf("there is no run %d in that session, which has %d", number, len(runs)))
	}
	a := &Account{Session: s.ID, Dir: s.Dir, Number: number}
	if a.Record, a.Watched, err = v.Run(s, runs[number-1]); err != nil {
		return nil, err
	}
	f, err := filterFor(v, s)
	if err != nil {
		return nil, err
	}
	a.Extras = nil
	return a, f.each(func(f *fact) {
		if f.run == number && (f.delegated || f.Role != tally.Own) {
			a.addExtra(f)
		}
	})
}

func (a *Account) addExtra(f *fact) {
	extra := usage.Charge{Source: usage.Tool, Provider: f.provider, Model: f.Model, Usage: f.Usage}
	if f.delegated {
		extra.Via = "subagent"
	} else if f.Role == tally.Summaries {
		extra.Source = usage.Summary
	}
	a.Extras = append(a.Extras, extra)
}
