package history

import (
	"bytes"
	"cmp"
	"maps"
	"slices"
	"time"

	"pi-metrics/internal/merge"
	"pi-metrics/internal/sessions"
	"pi-metrics/internal/tally"
)

// A rewrite is what a block is going to hold.
type rewrite struct {
	entries []*sessions.Entry
	before  []byte // as it was stored; nil for a new block
}

// apply makes the changes to a session in the blocks that they were worked out from.
// It marks each session as stale whose blocks are then different.
func (h *connection) apply(s *sessions.Info, changes []merge.Change, blocks []*block) error {
	rewrites := rewritesOf(s, changes, blocks)
	keys := slices.SortedFunc(maps.Keys(rewrites), func(a, b blockKey) int {
		return cmp.Or(cmp.Compare(a.session, b.session), cmp.Compare(a.slot, b.slot))
	})

	type slots struct{ first, last int64 }
	changed := map[int64]slots{}
	for _, key := range keys {
		isChanged, err := h.writeBlock(key, rewrites[key])
		if err != nil {
			return err
		}
		if !isChanged {
			continue
		}
		span, hasEarlier := changed[key.session]
		if !hasEarlier {
			span.first = key.slot
		}
		span.last = key.slot
		changed[key.session] = span
	}

	for session, span := range changed {
		if err := h.markStale(session, startOf(span.first), startOf(span.last+1)); err != nil {
			return err
		}
	}
	return nil
}

func startOf(slot int64) time.Time { return time.UnixMilli(slot * tally.Slot.Milliseconds()) }

// rewritesOf returns the blocks that the changes touch: those of s, and any that lose an entry to it.
func rewritesOf(s *sessions.Info, changes []merge.Change, blocks []*block) map[blockKey]*rewrite {
	rewrites := map[blockKey]*rewrite{}
	touch := func(key blockKey) *rewrite {
		if rewrites[key] == nil {
			rewrites[key] = new(rewrite)
		}
		return rewrites[key]
	}

	replaced := map[*sessions.Entry]bool{}
	for _, change := range changes {
		slot := slotOf(change.Entry.At)
		own := touch(blockKey{slot, s.Number})
		own.entries = append(own.entries, change.Entry)
		if change.Old != nil {
			replaced[change.Old.Entry] = true
			touch(blockKey{slot, change.Old.Session.Number})
		}
	}

	for _, b := range blocks {
		r := rewrites[b.blockKey]
		if r == nil {
			continue
		}
		r.before = b.encoded
		for i := range b.entries {
			if !replaced[&b.entries[i]] {
				r.entries = append(r.entries, &b.entries[i])
			}
		}
	}
	return rewrites
}

// writeBlock stores a block, and reports whether that changed it.
func (h *connection) writeBlock(key blockKey, r *rewrite) (isChanged bool, err error) {
	if len(r.entries) == 0 {
		return true, h.Exec("DELETE FROM blocks WHERE session = ? AND slot = ?", key.session, key.slot)
	}
	slices.SortFunc(r.entries, sessions.CompareEntries)
	encoded := sessions.EncodeEntries(r.entries)
	if bytes.Equal(encoded, r.before) {
		return false, nil
	}
	first := r.entries[0].At
	last := first
	for _, e := range r.entries {
		if e.End().After(last) {
			last = e.End()
		}
	}
	return true, h.Exec("REPLACE INTO blocks VALUES (?, ?, ?, ?, ?, ?)", key.session, key.slot, first, last, len(r.entries), encoded)
}
