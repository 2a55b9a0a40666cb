package history

import (
	"slices"
	"time"

	"pi-metrics/internal/database"
	"pi-metrics/internal/merge"
	"pi-metrics/internal/sessions"
)

// eachEntry visits the entries that a clause picks. An entry is valid only until visit returns.
func (h *tables) eachEntry(clause string, args []any, visit func(e *sessions.Entry, session int64)) error {
	row := &h.entries
	return h.Each(selectEntries+clause, args, row.pointers(), func() error {
		visit(&row.Entry, row.session)
		return nil
	})
}

// entriesWhere returns the entries that a clause picks.
func (h *tables) entriesWhere(clause string, args ...any) ([]*sessions.Entry, error) {
	var entries []*sessions.Entry
	err := h.eachEntry(clause, args, func(e *sessions.Entry, _ int64) { entries = append(entries, new(*e)) })
	return entries, err
}

func (h *tables) entriesOf(s *sessions.Info) ([]*sessions.Entry, error) {
	return h.entriesWhere("WHERE session = ? ORDER BY at, id", s.Number)
}

// add stores what a reading adds, and returns those of its entries that count for
// its session, in order. Adding the same reading again changes nothing.
func (h *tables) add(reading merge.Reading) ([]*sessions.Entry, error) {
	changes, err := h.changesOf(reading)
	if err != nil {
		return nil, err
	}
	own := make([]*sessions.Entry, len(changes))
	for i, change := range changes {
		own[i] = change.Entry
	}
	return own, h.apply(reading.Session, changes)
}

// changesOf returns what a reading would change, in the order of the table, in which rows go in fastest.
func (h *tables) changesOf(reading merge.Reading) ([]merge.Change, error) {
	stored, err := h.storedAtTimesOf(reading.Entries)
	if err != nil {
		return nil, err
	}
	changes := merge.Entries(reading, stored)
	slices.SortFunc(changes, func(a, b merge.Change) int { return sessions.CompareEntries(a.Entry, b.Entry) })
	return changes, nil
}

// storedAtTimesOf returns the stored entries, of any session, that have the time of one of the given entries.
func (h *tables) storedAtTimesOf(entries []sessions.Entry) ([]merge.Stored, error) {
	times := make([]int64, len(entries))
	for i := range entries {
		times[i] = database.Millis(entries[i].At)
	}
	slices.Sort(times)
	times = slices.Compact(times)
	taken, err := h.takenAmong(times)
	if err != nil {
		return nil, err
	}

	stored := make([]merge.Stored, 0, len(taken))
	owners := map[int64]*sessions.Info{}
	err = h.eachEntry("WHERE at IN (SELECT value FROM json_each(?))", []any{database.JSON(&taken)}, func(e *sessions.Entry, session int64) {
		if owners[session] == nil {
			owners[session] = new(sessions.Info)
		}
		stored = append(stored, merge.Stored{Entry: *e, Session: owners[session]})
	})
	if err != nil {
		return nil, err
	}
	for number, owner := range owners {
		found, err := h.session(number)
		if err != nil {
			return nil, err
		}
		*owner = *found
	}
	return stored, nil
}

// takenAmong returns those of the sorted times that some entry has. Each query skips
// to the next stored time, so a session that no other overlaps takes only one.
func (h *tables) takenAmong(times []int64) ([]int64, error) {
	taken := []int64{}
	for len(times) > 0 {
		next := times[len(times)-1] + 1
		if err := h.One("SELECT at FROM entries WHERE at >= ? ORDER BY at LIMIT 1", []any{times[0]}, &next); err != nil {
			return nil, err
		}
		i, found := slices.BinarySearch(times, next)
		if found {
			taken = append(taken, next)
			i++
		}
		times = times[i:]
	}
	return taken, nil
}

// apply writes those changes that differ from what is stored, and marks the sessions that they bear on as stale.
func (h *tables) apply(s *sessions.Info, changes []merge.Change) error {
	var (
		oldRow   entryRow
		from, to time.Time
		changed  = map[int64]*sessions.Info{}
	)
	for _, change := range changes {
		row := h.entries.holding(change.Entry, s.Number)
		if change.Old != nil && database.Equal(row, oldRow.holding(&change.Old.Entry, change.Old.Session.Number)) {
			continue
		}
		if err := h.Exec(replaceEntry, row...); err != nil {
			return err
		}
		if len(changed) == 0 {
			from = change.Entry.At
		}
		to = change.Entry.At
		changed[s.Number] = s
		if change.Old != nil {
			changed[change.Old.Session.Number] = change.Old.Session
		}
	}
	for _, session := range changed {
		if err := h.markStale(session, from, to); err != nil {
			return err
		}
	}
	return nil
}
