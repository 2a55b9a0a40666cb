package history

import (
	"fmt"
	"slices"
	"time"

	"pi-metrics/internal/database"
	"pi-metrics/internal/merge"
	"pi-metrics/internal/sessions"
	"pi-metrics/internal/tally"
)

// Entries are stored in blocks: one row has those of one session in one quarter of an
// hour, a tally.Slot. Two versions of an entry always have the same time, so adding entries reads
// and writes only the blocks of their times, however long their session is.

type blockKey struct{ slot, session int64 }

func slotOf(t time.Time) int64 { return database.Millis(t) / tally.Slot.Milliseconds() }

// A block is a row of the table of blocks.
type block struct {
	blockKey
	encoded []byte
	entries []sessions.Entry
}

// blocksWhere returns the blocks that a clause picks.
func (h *connection) blocksWhere(clause string, args ...any) ([]*block, error) {
	var blocks []*block
	var row block
	var count int64
	err := h.Each("SELECT slot, session, count, entries FROM blocks "+clause, args, []any{&row.slot, &row.session, &count, &row.encoded}, func() error {
		entries, err := sessions.DecodeEntries(row.encoded, make([]sessions.Entry, 0, min(count, int64(len(row.encoded)))))
		if err != nil {
			return fmt.Errorf("%w: %w", database.ErrDamaged, err)
		}
		blocks = append(blocks, &block{row.blockKey, slices.Clone(row.encoded), entries})
		return nil
	})
	return blocks, err
}

// entriesWhere returns the entries of the blocks that a clause picks.
func (h *connection) entriesWhere(clause string, args ...any) ([]*sessions.Entry, error) {
	blocks, err := h.blocksWhere(clause, args...)
	var entries []*sessions.Entry
	for _, b := range blocks {
		for i := range b.entries {
			entries = append(entries, &b.entries[i])
		}
	}
	return entries, err
}

func (h *connection) entriesOf(s *sessions.Info) ([]*sessions.Entry, error) {
	return h.entriesWhere("WHERE session = ? ORDER BY slot", s.Number)
}

// add stores what a reading adds, and returns those of its entries that count for
// its session, in order. Adding the same reading again changes nothing.
func (h *connection) add(reading merge.Reading) ([]*sessions.Entry, error) {
	times := make([]int64, len(reading.Entries))
	for i := range reading.Entries {
		times[i] = database.Millis(reading.Entries[i].At)
	}
	slices.Sort(times)
	blocks, err := h.blocksAround(reading.Session, times)
	if err != nil {
		return nil, err
	}
	stored, err := h.storedAt(times, blocks)
	if err != nil {
		return nil, err
	}

	changes := merge.Entries(reading, stored)
	slices.SortFunc(changes, func(a, b merge.Change) int { return sessions.CompareEntries(a.Entry, b.Entry) })
	own := make([]*sessions.Entry, len(changes))
	for i, change := range changes {
		own[i] = change.Entry
	}
	return own, h.apply(reading.Session, changes, blocks)
}

// blocksAround returns the blocks of s in the slots of the sorted times, and those of other sessions that overlap the times.
func (h *connection) blocksAround(s *sessions.Info, times []int64) ([]*block, error) {
	var blocks []*block
	for len(times) > 0 {
		slot := times[0] / tally.Slot.Milliseconds()
		inSlot, _ := slices.BinarySearch(times, (slot+1)*tally.Slot.Milliseconds())
		const clause = "INDEXED BY blocks_by_time WHERE slot = ? AND (session = ? OR last >= ? AND first <= ?)"
		found, err := h.blocksWhere(clause, slot, s.Number, times[0], times[inSlot-1])
		if err != nil {
			return nil, err
		}
		blocks = append(blocks, found...)
		times = times[inSlot:]
	}
	return blocks, nil
}

// storedAt returns the entries of the blocks that have one of the sorted times.
func (h *connection) storedAt(times []int64, blocks []*block) ([]merge.Stored, error) {
	var stored []merge.Stored
	owners := map[int64]*sessions.Info{}
	for _, b := range blocks {
		for i := range b.entries {
			if _, found := slices.BinarySearch(times, database.Millis(b.entries[i].At)); !found {
				continue
			}
			if owners[b.session] == nil {
				owner, err := h.session(b.session)
				if err != nil {
					return nil, err
				}
				owners[b.session] = owner
			}
			stored = append(stored, merge.Stored{Entry: &b.entries[i], Session: owners[b.session]})
		}
	}
	return stored, nil
}
