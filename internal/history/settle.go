package history

import (
	"cmp"
	"time"

	"pi-metrics/internal/family"
	"pi-metrics/internal/usage"
)

const (
	// lookBack is how long before a claim the last response that it reports may have begun.
	lookBack = family.Delay + 30*time.Minute
	// longestCall is how long a tool is taken to wait for a subagent at most.
	longestCall = 24 * time.Hour
)

// touch notes that a session's rows have changed.
func (h *database) touch(session int64) error {
	return h.exec("REPLACE INTO pending VALUES (?, 1, 1)", session)
}

// settle brings kin and sums up to date with the charges.
func (h *database) settle() error {
	if err := h.expireSums(); err != nil {
		return err
	}
	var work bool
	if err := h.one("SELECT EXISTS (SELECT 1 FROM pending)", nil, &work); err != nil || !work {
		return err
	}
	if err := h.write(h.spread); err != nil {
		return err
	}
	// What Pi records meanwhile is for the next report.
	stale, err := column[int64](h, "SELECT session FROM pending WHERE stale")
	return cmp.Or(err, eachInSteps(h, stale, h.refresh))
}

// spread finds the other sessions that those which changed bear on.
func (h *database) spread() error {
	if err := h.dropCopies(); err != nil {
		return err
	}
	err := h.exec(changedSessions+`INSERT INTO pending SELECT parent, 0, 1 FROM (
			SELECT p.id AS parent FROM changed c JOIN sessions p ON p.handle = c.folder WHERE c.folder != ''
			UNION SELECT p.id FROM changed c JOIN sessions p ON p.handle = c.origin WHERE c.origin != ''
			UNION SELECT c.id FROM changed c JOIN sessions s ON s.folder != '' AND s.folder = c.handle
			UNION SELECT c.id FROM changed c JOIN sessions s ON s.origin != '' AND s.origin = c.handle
			UNION SELECT parent FROM changed c JOIN kin ON kin.child = c.id
			UNION SELECT parent FROM changed c JOIN kin ON kin.handle = c.handle
			UNION SELECT session FROM changed c CROSS JOIN charges INDEXED BY claims ON claim != '' AND at BETWEEN c.first AND c.last + ?1
				AND (at <= c.last + ?2 OR at - took <= c.first)
		) WHERE true ON CONFLICT DO UPDATE SET stale = 1`, longestCall.Milliseconds(), lookBack.Milliseconds())
	if err != nil {
		return err
	}
	return h.script("DELETE FROM pending WHERE NOT stale; UPDATE pending SET changed = 0")
}

// dropCopies removes a fork's copy of a charge whose original has another ID, as
// it does once the original has been edited.
func (h *database) dropCopies() error {
	times, err := column[int64](h, changedSessions+`SELECT DISTINCT at FROM charges AS copy
		WHERE inherited AND at BETWEEN (SELECT min(first) FROM changed) AND (SELECT max(last) FROM changed)
		AND EXISTS (SELECT 1 FROM charges WHERE at = copy.at AND session != copy.session)`)
	for i := 0; err == nil && i < len(times); i++ {
		var (
			holders = map[usage.Counts]int64{}
			copies  = map[rowKey]int64{}
		)
		err = h.eachRow("at = ? ORDER BY inherited, id", []any{times[i]}, func(r *row, session int64) {
			if holder, held := holders[r.Counts()]; !held {
				holders[r.Counts()] = session
			} else if r.inherited && holder != session {
				copies[r.key()] = session
			}
		})
		for key, session := range copies {
			err = cmp.Or(err, h.remove(key), h.touch(session))
		}
	}
	return err
}

const changedSessions = `WITH changed AS MATERIALIZED (
	SELECT s.id, handle, folder, origin,
		(SELECT min(at) FROM charges WHERE session = s.id) AS first,
		(SELECT max(at) FROM charges WHERE session = s.id) AS last
	FROM pending JOIN sessions s ON s.id = pending.session WHERE pending.changed) `

// refresh works out a session's subagents and sums anew.
func (h *database) refresh(session int64) error {
	s, err := h.session(session)
	if err != nil {
		return err
	}
	rows, err := h.rowsOf(session)
	if err != nil {
		return err
	}
	if rows, err = h.settleFamily(s, rows); err != nil {
		return err
	}
	times, err := h.watchedTimes(session)
	if err != nil {
		return err
	}
	if err := h.exec("DELETE FROM sums WHERE session = ?", session); err != nil {
		return err
	}
	if err := h.storeSums(session, sumUp(rows, times)); err != nil {
		return err
	}
	if err := h.exec("UPDATE pending SET stale = 0 WHERE session = ?", session); err != nil {
		return err
	}
	return h.exec("DELETE FROM pending WHERE session = ? AND NOT changed", session)
}

// expireSums has the sums made again if another version made them.
func (h *database) expireSums() error {
	const topic, version = "sums", "2"
	stored, err := h.note(topic)
	if err != nil || stored == version {
		return err
	}
	return h.write(func() error {
		return cmp.Or(h.script("REPLACE INTO pending SELECT id, 1, 1 FROM sessions"), h.setNote(topic, version))
	})
}
