package history

import (
	"cmp"
	"slices"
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

// settleFamily stores who s's subagents are, and returns its rows with each
// claim replaced by what counts of it.
func (h *database) settleFamily(s *Session, rows []row) ([]row, error) {
	parent, named := parentOf(s, rows)
	c := candidates{database: h, seen: map[int64]bool{s.row: true}}
	if s.handle != "" {
		c.add("folder != '' AND folder = ?1 OR origin != '' AND origin = ?1", s.handle)
	}
	for _, handle := range named {
		c.add("handle = ?", handle)
	}
	settled := c.settle(parent)

	// A claim that kin do not explain may be of a session with no sign of its parent.
	kin := len(c.list)
	for i, claim := range parent.Claims {
		if len(settled.Counted[i]) > 0 {
			c.add(strangers, min(millis(s.Began), rows[0].key().at), s.origin, s.row, claim.At.UnixMilli(),
				lookBack.Milliseconds(), family.Delay.Milliseconds(), min(claim.Took, longestCall).Milliseconds())
		}
	}
	if len(c.list) > kin {
		settled = c.settle(parent)
	}

	err := cmp.Or(c.err, h.exec("DELETE FROM kin WHERE parent = ?", s.row))
	for i := 0; err == nil && i < len(c.list); i++ {
		if settled.Children[i] {
			err = h.exec("INSERT INTO kin (parent, child) VALUES (?, ?)", s.row, c.list[i].row)
		}
	}
	for i := 0; err == nil && i < len(named); i++ {
		err = h.exec("INSERT INTO kin (parent, handle) VALUES (?, ?)", s.row, named[i])
	}
	// A model that only a claim names can be asked for too.
	for _, charge := range slices.Concat(settled.Counted...) {
		if err == nil {
			_, err = h.payeeOf(&charge)
		}
	}
	return withCounted(rows, settled.Counted), err
}

// strangers picks, of the sessions that are younger than the parent or its siblings,
// those at work just before a claim, and those at work first in its tool's call.
const strangers = `(began >= ?1 OR ?2 != '' AND ?2 IN (origin, folder)) AND id IN (
	SELECT * FROM (SELECT session FROM charges WHERE at BETWEEN ?4 - ?5 AND ?4 AND at + took >= ?4 - ?6 AND session != ?3 ORDER BY at DESC, id DESC LIMIT 64)
	UNION SELECT * FROM (SELECT session FROM charges WHERE at BETWEEN ?4 - ?7 AND ?4 AND session != ?3 ORDER BY at, id LIMIT 64))`

func parentOf(s *Session, rows []row) (p family.Parent, named []string) {
	p.Handle = s.handle
	for i := range rows {
		r := &rows[i]
		if len(r.Calls) > 0 {
			p.Batches = append(p.Batches, family.Batch{From: r.End(), To: r.End().Add(r.ToolTime)})
		}
		if r.isClaim() {
			p.Claims = append(p.Claims, r.Charge)
			for _, child := range r.Subagents {
				named = append(named, family.Handle(child.File))
			}
		}
	}
	slices.Sort(named)
	return p, slices.DeleteFunc(slices.Compact(named), func(handle string) bool { return handle == "" })
}

func withCounted(rows []row, counted [][]usage.Charge) []row {
	if len(counted) == 0 {
		return rows
	}
	var result []row
	for _, r := range rows {
		if !r.isClaim() {
			result = append(result, r)
			continue
		}
		for _, r.Charge = range counted[0] {
			result = append(result, r)
		}
		counted = counted[1:]
	}
	return result
}

// candidates gathers sessions that may be one parent's subagents.
type candidates struct {
	*database
	list []candidate
	seen map[int64]bool
	err  error
}

type candidate struct {
	*Session
	charges []usage.Charge
}

func (c *candidates) add(where string, args ...any) {
	found, err := c.sessions(where, args...)
	c.err = cmp.Or(c.err, err)
	for _, s := range found {
		if c.seen[s.row] {
			continue
		}
		c.seen[s.row] = true
		var charges []usage.Charge
		err := c.eachRow("session = ? AND NOT inherited ORDER BY at, id", []any{s.row}, func(r *row, _ int64) { charges = append(charges, r.Charge) })
		c.list, c.err = append(c.list, candidate{s, charges}), cmp.Or(c.err, err)
	}
}

func (c *candidates) settle(parent family.Parent) family.Settlement {
	slices.SortFunc(c.list, func(a, b candidate) int { return cmp.Or(a.Began.Compare(b.Began), cmp.Compare(a.ID, b.ID)) })
	list := make([]family.Candidate, len(c.list))
	for i, s := range c.list {
		list[i] = family.Candidate{Handle: s.handle, Folder: s.folder, Origin: s.origin, Began: s.Began, Charges: s.charges}
	}
	return family.Settle(parent, list)
}
