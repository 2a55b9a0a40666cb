package history

import (
	"cmp"
	"slices"
	"time"

	"pi-metrics/internal/family"
	"pi-metrics/internal/sessions"
	"pi-metrics/internal/usage"
)

// linkSubagents stores which sessions are subagents of s, and returns its entries
// with each report reduced to what no subagent's session holds.
func (h *tables) linkSubagents(s *sessions.Info, entries []*sessions.Entry) ([]*sessions.Entry, error) {
	files, err := h.filesOf(s)
	if err != nil {
		return nil, err
	}
	parent := sessions.AsParent(files, entries)
	found := candidates{tables: h, seen: map[int64]bool{s.Number: true}}
	if err := found.addRelatives(parent); err != nil {
		return nil, err
	}
	result := found.match(parent)

	// A report that no relative explains may be of a session that shows no sign of its parent.
	relatives := len(found.list)
	for i := range parent.Reports {
		if len(result.Remainders[i]) == 0 {
			continue
		}
		if err := found.addActiveBefore(&parent.Reports[i], s, entries[0].At); err != nil {
			return nil, err
		}
	}
	if len(found.list) > relatives {
		result = found.match(parent)
	}

	if err := h.Exec("DELETE FROM subagents WHERE parent = ?", s.Number); err != nil {
		return nil, err
	}
	for i, link := range result.Links {
		if link == family.Unrelated {
			continue
		}
		if err := h.Exec("INSERT INTO subagents VALUES (?, ?, ?)", s.Number, found.list[i].Number, link == family.BetweenRuns); err != nil {
			return nil, err
		}
	}
	return sessions.WithRemainders(entries, result.Remainders), nil
}

// candidates gathers the sessions that may be one parent's subagents.
type candidates struct {
	*tables
	list []candidate
	seen map[int64]bool
}

type candidate struct {
	*sessions.Info
	family family.Candidate
}

// addRelatives adds the sessions whose files point to the parent, and those that the parent names.
func (c *candidates) addRelatives(parent family.Parent) error {
	for _, f := range parent.Files {
		if err := c.add("WHERE number IN (SELECT session FROM session_files WHERE ?1 != '' AND (folder = ?1 OR parent = ?1))", f.Key); err != nil {
			return err
		}
	}
	for _, report := range parent.Reports {
		for _, subagent := range report.Subagents {
			if err := c.add("WHERE number IN (SELECT session FROM session_files WHERE ?1 != '' AND key = ?1)", family.KeyOf(subagent.File)); err != nil {
				return err
			}
		}
	}
	return nil
}

// addActiveBefore adds the sessions that were at work just before a report, and those
// that were at work first in its tool's call. They must be younger than the parent,
// whose first entry has the given time, or else come from the session that it was forked from.
func (c *candidates) addActiveBefore(report *usage.Charge, parent *sessions.Info, firstEntry time.Time) error {
	const (
		longestResponse = 30 * time.Minute
		longestCall     = 24 * time.Hour
		clause          = `WHERE number IN (
			SELECT * FROM (SELECT session FROM blocks WHERE slot BETWEEN ?4 AND ?3 AND last >= ?5 AND session != ?1 ORDER BY slot DESC, last DESC LIMIT 64)
			UNION SELECT * FROM (SELECT session FROM blocks WHERE slot BETWEEN ?6 AND ?3 AND last >= ?7 AND session != ?1 ORDER BY slot, last LIMIT 64)
		) AND began <= ?8 AND (began >= ?2 OR EXISTS (
			SELECT 1 FROM session_files own, session_files other
			WHERE own.session = ?1 AND other.session = number AND own.parent != '' AND own.parent IN (other.parent, other.folder)
		))`
	)
	justBefore := report.At.Add(-family.ReportDelay)
	callBegan := report.At.Add(-min(report.Took, longestCall))
	parentBegan := parent.Began
	if firstEntry.Before(parentBegan) {
		parentBegan = firstEntry
	}
	return c.add(clause, parent.Number, parentBegan, slotOf(report.At),
		slotOf(justBefore.Add(-longestResponse)), justBefore, slotOf(callBegan), callBegan, report.At)
}

func (c *candidates) add(clause string, args ...any) error {
	found, err := c.sessionsWhere(clause, args...)
	if err != nil {
		return err
	}
	for _, s := range found {
		if c.seen[s.Number] {
			continue
		}
		c.seen[s.Number] = true
		files, err := c.filesOf(s)
		if err != nil {
			return err
		}
		entries, err := c.entriesOf(s)
		if err != nil {
			return err
		}
		c.list = append(c.list, candidate{s, sessions.AsCandidate(s, files, entries)})
	}
	return nil
}

func (c *candidates) match(parent family.Parent) family.Result {
	slices.SortFunc(c.list, func(a, b candidate) int { return cmp.Or(a.Began.Compare(b.Began), cmp.Compare(a.ID, b.ID)) })
	list := make([]family.Candidate, len(c.list))
	for i := range c.list {
		list[i] = c.list[i].family
	}
	return family.Match(parent, list)
}
