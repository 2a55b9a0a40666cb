package history

import (
	"cmp"
	"math"

	"pi-metrics/internal/sessions"
	"pi-metrics/internal/usage"
)

// A witness is where rows come from, which decides what they may overrule. The
// zero value is a watched run or another history, and only adds.
type witness struct {
	file bool // the session's file, which is right about each charge in it
	// edited says that the file may have changed in place. A charge that it has
	// replaced is then gone, and so is any that it has dropped, up to heldUntil.
	edited    bool
	heldUntil int64
}

var elsewhere witness

// put stores rows of a registered session. Doing so again changes nothing.
func (h *database) put(s *sessions.Info, rows []row, from witness) error {
	type moment struct {
		at     int64
		source usage.Source
	}
	first, last, taken := int64(math.MaxInt64), int64(math.MinInt64), map[moment]bool{}
	for i := range rows {
		at := rows[i].key().at
		if first, last = min(first, at), max(last, at); from.edited {
			taken[moment{at, rows[i].Source}] = true
		}
	}
	if from.edited {
		first, last = math.MinInt64, math.MaxInt64
	}
	stored, err := h.rows("session = ? AND at BETWEEN ? AND ?", s.Row, first, last)
	if err != nil {
		return err
	}
	pairs, fresh, absent := pair(rows, stored)
	if from.file {
		if err := h.restoreTimings(s, fresh); err != nil {
			return err
		}
	}

	var changed bool
	for _, p := range pairs {
		merged := p.merged(from)
		if sameValues(&merged, p.stored) {
			continue
		}
		if err := h.remove(p.stored.key()); err != nil {
			return err
		}
		fresh = append(fresh, merged)
	}
	for _, r := range absent {
		if at := r.key().at; taken[moment{at, r.Source}] || from.edited && r.filed && at <= from.heldUntil {
			if err := h.remove(r.key()); err != nil {
				return err
			}
			changed = true
		}
	}
	if changed {
		// What was removed may stand in another file of this session, or in a fork's.
		const query = "UPDATE files SET size = -1 WHERE session IN (SELECT id FROM sessions WHERE id = ? OR origin != '' AND origin = ?)"
		if err := h.exec(query, s.Row, s.Handle); err != nil {
			return err
		}
	}
	if !changed && len(fresh) == 0 {
		return nil
	}
	if _, err := h.insert(s, fresh); err != nil {
		return err
	}
	return h.touch(s.Row)
}

// A pairing is two accounts of one charge.
type pairing struct{ given, stored *row }

// pair matches rows by their IDs. Failing that it goes by time and counts, since
// people mask a file's response ids or rename its provider.
func pair(given, stored []row) (pairs []pairing, fresh []row, absent []*row) {
	type likeness struct {
		at     int64
		source usage.Source
		counts usage.Counts
	}
	like := func(r *row) likeness { return likeness{r.key().at, r.Source, r.Counts()} }

	byKey := make(map[rowKey]*row, len(stored))
	for i := range stored {
		byKey[stored[i].key()] = &stored[i]
	}
	var unpaired []*row
	for i := range given {
		if r := &given[i]; byKey[r.key()] != nil {
			pairs = append(pairs, pairing{r, byKey[r.key()]})
			delete(byKey, r.key())
		} else {
			unpaired = append(unpaired, r)
		}
	}
	alike := map[likeness][]*row{}
	for i := range stored {
		if r := &stored[i]; byKey[r.key()] != nil {
			alike[like(r)] = append(alike[like(r)], r)
		}
	}
	for _, r := range unpaired {
		// What format 1 counted apart stays apart, until a file says otherwise.
		if others := alike[like(r)]; len(others) > 0 && (!r.settled || others[0].filed) {
			pairs, alike[like(r)] = append(pairs, pairing{r, others[0]}), others[1:]
		} else {
			fresh = append(fresh, *r)
		}
	}
	for _, others := range alike {
		absent = append(absent, others...)
	}
	return pairs, fresh, absent
}

// merged takes the charge from the better account, and the timings from one that was watched.
func (p pairing) merged(from witness) row {
	better, other := p.stored, p.given
	if from.file || !better.filed && (other.filed || better.settled && !other.settled) {
		better, other = other, better
	}
	r := *better
	// An earlier reading lacks the results that came later.
	if from.heldUntil == 0 && len(other.Calls) > len(r.Calls) {
		r.Calls, r.ToolTime = other.Calls, other.ToolTime
	}
	r.Backoff = max(r.Backoff, other.Backoff)
	if other.watched && (!r.watched || r.ttft == 0 && r.rate.Time == 0) {
		r.watched, r.inherited, r.ttft, r.rate, r.Run = true, false, other.ttft, other.rate, cmp.Or(other.Run, r.Run)
		if len(other.Calls) == len(r.Calls) {
			r.Calls, r.ToolTime = other.Calls, other.ToolTime
		}
	}
	return r
}
