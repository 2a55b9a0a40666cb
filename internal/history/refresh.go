package history

import (
	"slices"
	"strconv"
	"time"

	"pi-metrics/internal/database"
	"pi-metrics/internal/sessions"
	"pi-metrics/internal/tally"
)

var endOfTime = time.Date(9999, 1, 1, 0, 0, 0, 0, time.UTC)

// markStale notes that a session's entries between two times have changed. Its parent is then
// stale too, and so is any session with an unmatched usage report that those entries may now match.
func (h *connection) markStale(session int64, from, to time.Time) error {
	const relatives = `UPDATE sessions SET stale = 1 WHERE number IN (
		SELECT ?1
		UNION SELECT parent FROM subagents WHERE child = ?1
		UNION SELECT p.session FROM session_files c JOIN session_files p ON p.key IN (c.folder, c.parent)
			WHERE c.session = ?1 AND p.key != ''
	) AND NOT stale`
	if err := h.Exec(relatives, session); err != nil {
		return err
	}
	// Usually a parent is at work before its subagent. But a fork of the parent may collect the
	// subagent's result much later. So if this session names a parent, later sessions are stale too.
	const reporters = `UPDATE sessions SET stale = 1 WHERE unmatched AND NOT stale AND last >= ?2
		AND (first <= ?3 OR (SELECT has_source FROM sessions WHERE number = ?1))`
	return h.Exec(reporters, session, from, to)
}

// refreshStale works out the subagents and sums of each session that needs it.
func (h *connection) refreshStale() error {
	if err := h.expireSums(); err != nil {
		return err
	}
	stale, err := database.Column[int64](h.DB, "SELECT number FROM sessions WHERE stale")
	if err != nil || len(stale) == 0 {
		return err
	}
	return h.Write(func() error {
		for _, number := range stale {
			s, err := h.session(number)
			if err != nil {
				return err
			}
			if err := h.refresh(s, nil); err != nil {
				return err
			}
			if err := h.CommitIfDue(); err != nil {
				return err
			}
		}
		return nil
	})
}

// expireSums marks every session as stale if another version made the sums.
func (h *connection) expireSums() error {
	version := strconv.Itoa(tally.Version)
	stored, err := h.note(sumsNote)
	if err != nil || stored == version {
		return err
	}
	return h.Write(func() error {
		if err := h.Script("UPDATE sessions SET stale = 1"); err != nil {
			return err
		}
		return h.setNote(sumsNote, version)
	})
}

// refresh works out a session's subagents and sums, if it is stale. The caller may pass the
// entries that it has just stored, in order. If the session has no others, that saves reading them.
func (h *connection) refresh(s *sessions.Info, inMemory []*sessions.Entry) error {
	var isStale bool
	var count int64
	const query = "SELECT stale, (SELECT total(count) FROM blocks WHERE session = number) FROM sessions WHERE number = ?"
	err := h.One(query, []any{s.Number}, &isStale, &count)
	if err != nil || !isStale {
		return err
	}
	entries := inMemory
	if int64(len(entries)) != count {
		entries, err = h.entriesOf(s)
		if err != nil {
			return err
		}
	}

	counted, err := h.linkSubagents(s, entries)
	if err != nil {
		return err
	}
	if err := h.storeSums(s, tally.Of(counted)); err != nil {
		return err
	}

	var first, last time.Time
	if len(entries) > 0 {
		first = entries[0].At
		last = entries[len(entries)-1].At
	}
	unmatched := slices.ContainsFunc(counted, (*sessions.Entry).IsReport)
	return h.Exec("UPDATE sessions SET stale = 0, first = ?, last = ?, unmatched = ? WHERE number = ?", first, last, unmatched, s.Number)
}

func (h *connection) storeSums(s *sessions.Info, tallies []tally.Tally) error {
	if err := h.Exec("REPLACE INTO sums VALUES (?, ?)", s.Number, tally.Encode(tallies)); err != nil {
		return err
	}
	if err := h.Exec("DELETE FROM models WHERE session = ?", s.Number); err != nil {
		return err
	}
	for _, use := range tally.ModelUses(tallies) {
		if err := h.Exec("INSERT INTO models VALUES (?, ?, ?, ?, ?)", s.Number, use.Answered, use.Provider, use.Name, use.Requested); err != nil {
			return err
		}
	}
	return nil
}
