package summary

import (
	"cmp"
	"fmt"
	"slices"
	"strings"

	"pi-metrics/internal/format"
	"pi-metrics/internal/sessions"
)

// SessionIDs names sessions in the ways that FindSession takes. It is the only place that shortens an id.
type SessionIDs struct {
	// The ids are in lower case and sorted, so that a binary search finds an id's nearest neighbours.
	all, topLevel []string
	// numbered has the sessions whose id another has too, as "nightly@1" and "nightly@2".
	numbered map[*sessions.Info]string
}

// IDsOf returns the names of a history's sessions.
func IDsOf(h History) (*SessionIDs, error) {
	list, err := h.Sessions()
	ids := &SessionIDs{numbered: map[*sessions.Info]string{}}
	withID := map[string][]*sessions.Info{}
	for _, s := range list {
		ids.all = append(ids.all, strings.ToLower(s.ID))
		if s.Parent == nil {
			ids.topLevel = append(ids.topLevel, strings.ToLower(s.ID))
		}
		if hasEntries(s) {
			withID[s.ID] = append(withID[s.ID], s)
		}
	}
	for id, same := range withID {
		for i := 0; len(same) > 1 && i < len(same); i++ {
			ids.numbered[same[i]] = fmt.Sprintf("%s@%d", id, i+1)
		}
	}
	slices.Sort(ids.all)
	slices.Sort(ids.topLevel)
	ids.all = slices.Compact(ids.all)
	ids.topLevel = slices.Compact(ids.topLevel)
	return ids, err
}

func hasEntries(s *sessions.Info) bool { return !s.Last.IsZero() }

// Full returns a session's id, with a number if another session has the same.
func (ids *SessionIDs) Full(s *sessions.Info) string { return cmp.Or(ids.numbered[s], s.ID) }

// Short returns as much of a session's id as FindSession needs, and at least eight
// characters. Pi's ids begin with the time, so those of one minute may share all eight.
func (ids *SessionIDs) Short(s *sessions.Info) string {
	if ids.numbered[s] != "" {
		return ids.numbered[s]
	}
	// FindSession prefers a main session to a subagent. So a main session's short id only has to
	// differ from those of other main sessions, and a subagent's from all.
	others := ids.topLevel
	if s.Parent != nil {
		others = ids.all
	}
	id := strings.ToLower(s.ID)
	i, _ := slices.BinarySearch(others, id)
	neighbours := others[max(0, i-1):min(i+2, len(others))]

	characters := []rune(s.ID)
	for length := 8; length < len(characters); length++ {
		short := string(characters[:length])
		isShared := func(other string) bool { return other != id && strings.HasPrefix(other, strings.ToLower(short)) }
		if !slices.ContainsFunc(neighbours, isShared) {
			return short
		}
	}
	return s.ID
}

// A NotFound says that the history does not hold what was asked for, or holds several.
type NotFound string

func (e NotFound) Error() string { return string(e) }

// FindSession returns the session whose id begins with the typed text, or whose name
// is or contains it. Of sessions with the same id, it takes the one in the project here.
func FindSession(h History, typed, here string) (*sessions.Info, error) {
	ids, err := IDsOf(h)
	if err != nil {
		return nil, err
	}
	all, err := h.Sessions()
	if err != nil {
		return nil, err
	}

	lower := strings.ToLower(typed)
	var found []*sessions.Info
	for _, matches := range []func(*sessions.Info) bool{
		func(s *sessions.Info) bool {
			return strings.EqualFold(s.ID, typed) || strings.EqualFold(ids.Full(s), typed)
		},
		func(s *sessions.Info) bool { return strings.HasPrefix(strings.ToLower(s.ID), lower) },
		func(s *sessions.Info) bool { return strings.EqualFold(s.Name, typed) },
		func(s *sessions.Info) bool { return strings.Contains(strings.ToLower(s.Name), lower) },
	} {
		if len(found) == 0 {
			found = where(all, matches)
		}
	}
	if len(found) == 0 {
		return nil, NotFound(fmt.Sprintf("no session's id begins with %q, and no session has that in its name. To see them all: pi-metrics sessions", typed))
	}

	found = prefer(found, func(s *sessions.Info) bool { return s.Parent == nil })
	haveOneID := !slices.ContainsFunc(found, func(s *sessions.Info) bool { return s.ID != found[0].ID })
	if haveOneID {
		found = prefer(found, hasEntries)
		found = prefer(found, func(s *sessions.Info) bool { return s.Project == here })
	}
	if len(found) > 1 {
		return nil, ambiguity(typed, found, ids)
	}
	return found[0], nil
}

func ambiguity(typed string, found []*sessions.Info, ids *SessionIDs) error {
	var names []string
	for _, s := range slices.Backward(found) {
		names = append(names, fmt.Sprintf("%s (%s)", ids.Short(s), cmp.Or(s.Name, s.Project, "no name")))
	}
	return NotFound(fmt.Sprintf("%q could be any of %s. Give one of these ids", typed, format.Names(names)))
}

// LatestSessions returns the main sessions, the most recently used first. If a project is given, it returns only that project's.
func LatestSessions(h History, project string) ([]*sessions.Info, error) {
	all, err := h.Sessions()
	latest := where(all, func(s *sessions.Info) bool {
		isThere := project == "" || project == s.Project || project == s.Dir
		return isThere && s.Parent == nil && hasEntries(s)
	})
	slices.SortStableFunc(latest, func(a, b *sessions.Info) int { return b.Last.Compare(a.Last) })
	return latest, err
}

func where(list []*sessions.Info, keep func(*sessions.Info) bool) []*sessions.Info {
	return slices.DeleteFunc(slices.Clone(list), func(s *sessions.Info) bool { return !keep(s) })
}

// prefer returns the sessions that are better, if any is, and otherwise all.
func prefer(list []*sessions.Info, isBetter func(*sessions.Info) bool) []*sessions.Info {
	if slices.ContainsFunc(list, isBetter) {
		return where(list, isBetter)
	}
	return list
}
