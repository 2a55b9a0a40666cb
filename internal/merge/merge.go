// Package merge decides what newly read entries add to those that are stored.
//
// There is one rule: a response that was once counted stays counted, once. So
// nothing is ever removed. A new entry is either the same response as a stored
// one, which it may update, or it is added. The package does no I/O.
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
			if isBetter {
				*entry = combine(entry, old.Entry)
			} else {
				*entry = combine(old.Entry, entry)
			}
		case isOriginal(Stored{entry, reading.Session}, *old):
			*entry = combine(entry, old.Entry)
		default:
			continue
		}
		if old != nil {
			// The ID stays, so that copies which were made before an edit are still recognized.
			entry.ID = old.ID
		}
		changes = append(changes, Change{entry, old})
	}
	avoidStoredIDs(added, stored)
	return changes
}

// combine makes one entry of two versions of a response. The counts and the cost
// are those of the preferred version, and the timings are those of a watched one.
func combine(preferred, other *sessions.Entry) sessions.Entry {
	combined := *preferred
	takesTiming := hasBetterTiming(other, preferred)
	if takesTiming {
		combined.Watched = other.Watched
		combined.Run = cmp.Or(other.Run, preferred.Run)
	}

	// An older copy of a file lacks the tool results that came later.
	hasMoreCalls := len(other.Calls) > len(preferred.Calls)
	hasTimedCalls := takesTiming && len(other.Calls) == len(preferred.Calls)
	if hasMoreCalls || hasTimedCalls {
		combined.Calls = other.Calls
		combined.ToolTime = other.ToolTime
	}
	return combined
}

// hasBetterTiming reports whether only a was watched. If both were, one from an old history may lack its turn's time.
func hasBetterTiming(a, b *sessions.Entry) bool {
	if a.Watched == nil || b.Watched == nil {
		return a.Watched != nil
	}
	return a.Watched.Spent.Elapsed > 0 && b.Watched.Spent.Elapsed == 0
}

// isOriginal reports whether a is the original and b the copy, of an entry that two
// sessions hold. The answer does not depend on which of the two was seen first.
func isOriginal(a, b Stored) bool {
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

func (s *Stored) isForkCopy() bool { return s.Session.IsForkCopy(s.Entry) }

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
