// Package merge decides what newly read entries add to those that are stored.
//
// There is one rule: a response that was once counted stays counted, once. So
// nothing is ever removed. A new entry is either another sight of a stored one,
// which it may update, or it is added. The package does no I/O.
package merge

import (
	"cmp"

	"pi-metrics/internal/sessions"
	"pi-metrics/internal/usage"
)

// A Stored is an entry of the history, and the session that it counts for.
type Stored struct {
	*sessions.Entry
	Session *sessions.Info
}

// A Reading is some entries of one session, from its file, a watched run or another history.
type Reading struct {
	Session *sessions.Info
	Entries []sessions.Entry
	// IsLatest says that the reading is newer than all that is stored, as a file that has just changed is.
	IsLatest bool
	// OnlyKnown says to add none of the entries, and only to update those that are stored.
	OnlyKnown bool
}

// A Change is an entry as it is to be stored for the reading's session.
type Change struct {
	Entry *sessions.Entry
	Old   *Stored // what it replaces, under the same time and ID; nil if it is new
}

// Entries returns a change for each of the reading's entries that counts for its
// session, and leaves out those that count for another. The stored entries must
// include all, of any session, that have the time of one in the reading. The
// changes point into the reading's entries, which are updated in place.
func Entries(reading Reading, stored []Stored) []Change {
	pairs := pair(reading, stored)
	changes := make([]Change, 0, len(reading.Entries))
	var added []*sessions.Entry
	for i, old := range pairs {
		entry := &reading.Entries[i]
		switch {
		case old == nil && reading.OnlyKnown:
			continue
		case old == nil:
			added = append(added, entry)
		case old.Session.Number == reading.Session.Number:
			isBetter := entry.Origin > old.Origin || entry.Origin == old.Origin && reading.IsLatest
			combine(entry, old.Entry, isBetter)
		case isMaker(Stored{entry, reading.Session}, *old):
			combine(entry, old.Entry, true)
		default:
			continue
		}
		changes = append(changes, Change{entry, old})
	}
	avoidStoredIDs(added, stored)
	return changes
}

// combine makes one entry of two sights of it, and leaves that in entry. The
// figures are those of the better sight, and the timings those of a watched one.
func combine(entry, old *sessions.Entry, entryIsBetter bool) {
	better, other := *entry, *old
	if !entryIsBetter {
		better, other = other, better
	}
	*entry = better
	// The ID stays, so that copies which were made before an edit are still recognized.
	entry.ID = old.ID

	// An older copy of a file lacks the tool results that came later.
	if len(other.Calls) > len(better.Calls) {
		entry.Calls = other.Calls
		entry.ToolTime = other.ToolTime
	}
	if !hasBetterTiming(&other, &better) {
		return
	}
	entry.Watched = other.Watched
	entry.Run = cmp.Or(other.Run, better.Run)
	if len(other.Calls) == len(better.Calls) {
		entry.Calls = other.Calls
		entry.ToolTime = other.ToolTime
	}
}

func hasBetterTiming(a, b *sessions.Entry) bool {
	if a.Watched == nil || b.Watched == nil {
		return a.Watched != nil
	}
	return a.Watched.Spent.Elapsed > 0 && b.Watched.Spent.Elapsed == 0
}

// isMaker reports whether a's session, and not b's, made an entry that both hold.
// The answer does not depend on which of the two was seen first.
func isMaker(a, b Stored) bool {
	order := cmp.Or(
		trueFirst(a.Watched != nil, b.Watched != nil),
		trueFirst(!a.isForkCopy(), !b.isForkCopy()),
		trueFirst(!a.Session.BeganAfter(a.At), !b.Session.BeganAfter(b.At)),
		trueFirst(!a.Session.Began.IsZero(), !b.Session.Began.IsZero()),
		a.Session.Began.Compare(b.Session.Began),
		cmp.Compare(a.Session.ID, b.Session.ID),
		cmp.Compare(a.Session.Dir, b.Session.Dir),
	)
	return order < 0
}

func (s *Stored) isForkCopy() bool { return isForkCopy(s.Session, s.Entry) }

func isForkCopy(s *sessions.Info, e *sessions.Entry) bool { return s.HasParentSession && s.BeganAfter(e.At) }

func trueFirst(a, b bool) int {
	switch {
	case a == b:
		return 0
	case a:
		return -1
	}
	return 1
}

// avoidStoredIDs gives a new entry another ID if a different one, alike in all that an ID is made of, has taken it.
func avoidStoredIDs(added []*sessions.Entry, stored []Stored) {
	if len(added) == 0 || len(stored) == 0 {
		return
	}
	taken := usage.TakenIDs{}
	for i := range stored {
		taken[stored[i].ID] = true
	}
	for _, e := range added {
		e.ID = taken.Take(e.ID)
	}
}
