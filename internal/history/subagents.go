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
func (h *connection) linkSubagents(s *sessions.Info, entries []*sessions.Entry) ([]*sessions.Entry, error) {
	files, err := h.filesOf(s)
	if err != nil {
		return nil, err
	}
	// A file that Pi exported has the time of the export in its header.
	began := s.Began
	if len(entries) > 0 && entries[0].At.Before(began) {
		began = entries[0].At
	}
	found, result, err := h.findSubagents(s, began, sessions.AsParent(files, entries))
	if err != nil {
		return nil, err
	}

	if err := h.Exec("DELETE FROM subagents WHERE parent = ?", s.Number); err != nil {
		return nil, err
	}
	for i, link := range result.Links {
		if link == family.Unrelated {
			continue
		}
		if err := h.Exec("INSERT INTO subagents VALUES (?, ?, ?)", s.Number, found[i].Number, link == family.BetweenRuns); err != nil {
			return nil, err
		}
	}
	return sessions.WithRemainders(entries, result.Remainders), nil
}

// findSubagents returns the sessions that may be subagents of s, and what package family makes of them.
func (h *connection) findSubagents(s *sessions.Info, began time.Time, parent family.Parent) ([]candidate, family.Result, error) {
	found := candidates{connection: h, seen: map[int64]bool{s.Number: true}}
	if err := found.addRelatives(parent); err != nil {
		return nil, family.Result{}, err
	}
	result := found.match(parent)

	// A report that no relative explains may be of a session that shows no sign of its parent.
	relatives := len(found.list)
	for i := range parent.Reports {
		if len(result.Remainders[i]) == 0 {
			continue
		}
		if err := found.addActiveBefore(&parent.Reports[i], s, began); err != nil {
			return nil, family.Result{}, err
		}
	}
	if len(found.list) > relatives {
		result = found.match(parent)
	}
	return found.list, result, nil
}

// candidates gathers the sessions that may be one parent's subagents.
type candidates struct {
	*connection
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
// that were at work first in its tool's call.
func (c *candidates) addActiveBefore(report *usage.Charge, parent *sessions.Info, parentBegan time.Time) error {
	const (
		longestResponse = 30 * time.Minute
		longestCall     = 24 * time.Hour
		// SQLite numbers the parameters in the order in which they first appear. The limit of 64 blocks,
		// more than a batch of subagents has, keeps the work small when many sessions ran at once.
		clause = `WHERE number IN (
			SELECT * FROM (
				SELECT session FROM blocks WHERE session != :parent AND slot <= :reportSlot AND slot >= :recentSlot AND last >= :justBefore
				ORDER BY slot DESC, last DESC LIMIT 64
			) UNION SELECT * FROM (
				SELECT session FROM blocks WHERE session != :parent AND slot <= :reportSlot AND slot >= :callSlot AND last >= :callBegan
				ORDER BY slot, last LIMIT 64
			)
		) AND began <= :reportedAt AND (began >= :parentBegan OR EXISTS (
			-- A subagent is younger than its parent, unless the parent is a fork of the session that started it.
			SELECT 1 FROM session_files own, session_files other
			WHERE own.session = :parent AND other.session = number AND own.parent != '' AND own.parent IN (other.parent, other.folder)
		))`
	)
	justBefore := report.At.Add(-family.ReportDelay)
	recentSlot := slotOf(justBefore.Add(-longestResponse))
	callBegan := report.At.Add(-min(report.Took, longestCall))
	return c.add(clause, parent.Number, slotOf(report.At), recentSlot, justBefore, slotOf(callBegan), callBegan, report.At, parentBegan)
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
