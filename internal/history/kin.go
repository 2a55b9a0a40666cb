package history

import (
	"cmp"
	"slices"

	"pi-metrics/internal/family"
	"pi-metrics/internal/sessions"
	"pi-metrics/internal/usage"
)

// settleFamily stores who s's subagents are, and returns its rows with each
// claim replaced by what counts of it.
func (h *database) settleFamily(s *sessions.Info, rows []row) ([]row, error) {
	parent, named := parentOf(s, rows)
	c := candidates{database: h, seen: map[int64]bool{s.Row: true}}
	if s.Handle != "" {
		c.add("folder != '' AND folder = ?1 OR origin != '' AND origin = ?1", s.Handle)
	}
	for _, handle := range named {
		c.add("handle = ?", handle)
	}
	settled := c.settle(parent)

	// A claim that kin do not explain may be of a session with no sign of its parent.
	kin := len(c.list)
	for i, claim := range parent.Claims {
		if len(settled.Counted[i]) > 0 {
			c.add(strangers, min(millis(s.Began), rows[0].key().at), s.Origin, s.Row, claim.At.UnixMilli(),
				lookBack.Milliseconds(), family.Delay.Milliseconds(), min(claim.Took, longestCall).Milliseconds())
		}
	}
	if len(c.list) > kin {
		settled = c.settle(parent)
	}

	err := cmp.Or(c.err, h.exec("DELETE FROM kin WHERE parent = ?", s.Row))
	for i := 0; err == nil && i < len(c.list); i++ {
		if settled.Children[i] {
			err = h.exec("INSERT INTO kin (parent, child) VALUES (?, ?)", s.Row, c.list[i].Row)
		}
	}
	for i := 0; err == nil && i < len(named); i++ {
		err = h.exec("INSERT INTO kin (parent, handle) VALUES (?, ?)", s.Row, named[i])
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

func parentOf(s *sessions.Info, rows []row) (p family.Parent, named []string) {
	p.Handle = s.Handle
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
	*sessions.Info
	charges []usage.Charge
}

func (c *candidates) add(where string, args ...any) {
	found, err := c.sessions(where, args...)
	c.err = cmp.Or(c.err, err)
	for _, s := range found {
		if c.seen[s.Row] {
			continue
		}
		c.seen[s.Row] = true
		var charges []usage.Charge
		err := c.eachRow("session = ? AND NOT inherited ORDER BY at, id", []any{s.Row}, func(r *row, _ int64) { charges = append(charges, r.Charge) })
		c.list, c.err = append(c.list, candidate{s, charges}), cmp.Or(c.err, err)
	}
}

func (c *candidates) settle(parent family.Parent) family.Settlement {
	slices.SortFunc(c.list, func(a, b candidate) int { return cmp.Or(a.Began.Compare(b.Began), cmp.Compare(a.ID, b.ID)) })
	list := make([]family.Candidate, len(c.list))
	for i, s := range c.list {
		list[i] = family.Candidate{Handle: s.Handle, Folder: s.Folder, Origin: s.Origin, Began: s.Began, Charges: s.charges}
	}
	return family.Settle(parent, list)
}
