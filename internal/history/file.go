package history

import (
	"database/sql"
	"encoding/json"
	"os"
	"slices"

	"pi-metrics/internal/sessions"
)

// A reading is a session file's contents, ready to be stored.
type reading struct {
	sessions.File
	session *Session // nil if the file is none
	rows    []row
	ids     []uint64  // of the rows, in the order of the file
	sums    []daySums // as they are if no other session has its charges; nil if it has claims
	faults  []sessions.Fault
	err     error
}

func readFile(reader *sessions.Reader, f sessions.File) *reading {
	r := &reading{File: f}
	in, err := os.Open(f.Path)
	if err != nil {
		r.err = err
		return r
	}
	defer in.Close()
	s, ok, err := reader.Read(in)
	if r.faults, r.err = s.Faults, err; !ok {
		return r
	}

	r.session = sessionOf(s.Header, f.Path)
	r.session.Name = s.Name
	r.rows, r.ids = make([]row, len(s.Entries)), make([]uint64, len(s.Entries))
	claims, sorted := false, true
	for i := range s.Entries {
		e := &s.Entries[i]
		claims, sorted = claims || e.Source.Claims(), sorted && (i == 0 || e.At.After(s.Entries[i-1].At))
		r.rows[i], r.ids[i] = row{Entry: *e, filed: true, inherited: e.At.Before(s.Began)}, e.ID
	}
	if !sorted {
		slices.SortFunc(r.rows, inOrder)
	}
	if !claims {
		r.sums = sumUp(r.rows, nil)
	}
	return r
}

func hashOfIDs(ids []uint64) (hash int64) {
	for _, id := range ids {
		hash = hash*31 + int64(id)
	}
	return hash
}

func (h *database) store(r *reading) error {
	var (
		session sql.NullInt64
		faults  []byte
	)
	if r.session != nil {
		if err := h.storeSession(r); err != nil {
			return err
		}
		session = sql.NullInt64{Int64: r.session.row, Valid: true}
	}
	charges := len(r.ids)
	if len(r.faults) > 0 {
		faults, _ = json.Marshal(r.faults)
		charges = -1 // so that it counts as rewritten when it has been mended
	}
	return h.exec("REPLACE INTO files VALUES (?, ?, ?, ?, ?, ?, ?)", r.Path, r.Size, r.Modified, session, charges, hashOfIDs(r.ids), string(faults))
}

func (h *database) storeSession(r *reading) error {
	s := r.session
	isNew, err := h.register(s, true)
	if err != nil {
		return err
	}
	if !isNew {
		var (
			charges int
			hash    int64
			from    = ownFile
		)
		if err := h.one("SELECT charges, hash FROM files WHERE path = ?", []any{r.Path}, &charges, &hash); err != nil {
			return err
		}
		// A line that has been damaged was paid for all the same.
		if len(r.faults) == 0 && (charges < 0 || charges > len(r.ids) || hashOfIDs(r.ids[:charges]) != hash) {
			from = rewrittenFile
		}
		return h.put(s, r.rows, from)
	}

	// A first import is nearly all of this kind, and need not read its rows back.
	uncontested, err := h.insert(s, r.rows)
	if err != nil {
		return err
	}
	if !uncontested || r.sums == nil {
		return h.touch(s.row)
	}
	if err := h.storeSums(s.row, r.sums); err != nil {
		return err
	}
	return h.exec("REPLACE INTO pending VALUES (?, 1, 0)", s.row)
}
