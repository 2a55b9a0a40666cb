package history

import (
	"cmp"
	"slices"
	"strings"

	"pi-metrics/internal/sessions"
)

func (h *database) remove(k rowKey) error {
	return h.exec("DELETE FROM charges WHERE at = ? AND id = ?", k.at, int64(k.id))
}

// insert stores rows that the session does not have, and reports whether no
// other session had any of them.
func (h *database) insert(s *sessions.Info, rows []row) (uncontested bool, err error) {
	var (
		batch []*row
		args  []any
	)
	uncontested = true
	flush := func(query string) error {
		n, err := h.change(query, args...)
		for i := 0; err == nil && n < len(batch) && i < len(batch); i++ {
			uncontested, err = false, h.contest(s, *batch[i])
		}
		batch, args = batch[:0], args[:0]
		return err
	}
	var others []*row
	for i := range rows {
		r := &rows[i]
		if !r.isPlain() {
			others = append(others, r)
			continue
		}
		payee, err := h.payeeOf(&r.Charge)
		if err != nil {
			return false, err
		}
		if batch, args = append(batch, r), r.appendPlain(args, s.Row, payee); len(batch) == batchSize {
			if err := flush(insertBatch); err != nil {
				return false, err
			}
		}
	}
	if len(batch) > 0 {
		err = flush(insertion(plainColumns, len(batch)))
	}
	for i := 0; err == nil && i < len(others); i++ {
		var payee int64
		if payee, err = h.payeeOf(&others[i].Charge); err == nil {
			batch, args = append(batch, others[i]), others[i].values(s.Row, payee)
			err = flush(insertAny)
		}
	}
	return uncontested, err
}

// batchSize rows to a statement go in a third faster than one; more gains nothing.
const batchSize = 20

var insertAny, insertBatch = insertion(allColumns, 1), insertion(plainColumns, batchSize)

func insertion(columns string, n int) string {
	values := "(?" + strings.Repeat(", ?", strings.Count(columns, ",")) + ")"
	return "INSERT OR IGNORE INTO charges (" + columns + ") VALUES " + strings.Join(slices.Repeat([]string{values}, n), ", ")
}

// contest gives a charge that two sessions hold to the one that made it: the one
// in which it was watched, or else that which it is not older than, or the older.
func (h *database) contest(s *sessions.Info, r row) error {
	var (
		held   row
		holder int64
	)
	err := h.eachRow("at = ? AND id = ?", []any{r.key().at, int64(r.ID)}, func(r *row, session int64) { held, holder = *r, session })
	if err != nil || holder == s.Row {
		return err
	}
	if holder != 0 {
		other, err := h.session(holder)
		switch {
		case err != nil:
			return err
		case r.watched && held.watched && s.ID != other.ID:
			// Each was seen as it was made, so they are two, however alike.
			r.ID++
			_, err := h.insert(s, []row{r})
			return err
		case cmp.Or(falseFirst(!held.watched, !r.watched), falseFirst(held.inherited, r.inherited),
			falseFirst(other.Began.IsZero(), s.Began.IsZero()), other.Began.Compare(s.Began), cmp.Compare(other.ID, s.ID), cmp.Compare(other.Dir, s.Dir)) < 0:
			return nil
		}
		if err := h.touch(holder); err != nil {
			return err
		}
	}
	if err := h.remove(r.key()); err != nil {
		return err
	}
	_, err = h.insert(s, []row{r})
	return err
}

func falseFirst(a, b bool) int {
	switch {
	case a == b:
		return 0
	case b:
		return -1
	}
	return 1
}
