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
	session *sessions.Info // nil if the file is none
	rows    []row
	ids     []uint64  // of the rows, in the order of the file
	sums    []daySums // as they are if no other session has its charges; nil if it has claims
	faults  []sessions.Fault
	sound   bool // no line is damaged or half written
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
	r.session.Name, r.sound = s.Name, len(s.Faults) == 0 && !s.CutShort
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

// contents is what the table of files holds of one's charges.
type contents struct {
	charges      int
	hash, latest int64
}

func (h *database) store(r *reading) error {
	var (
		session sql.NullInt64
		faults  []byte
		before  contents
		now     = contents{charges: len(r.ids), hash: hashOfIDs(r.ids)}
	)
	if len(r.rows) > 0 {
		now.latest = r.rows[len(r.rows)-1].key().at
	}
	if r.session != nil {
		isNew, err := h.register(r.session, true)
		if isNew && err == nil {
			err = h.storeNew(r)
		} else if err == nil {
			before, err = h.storeKnown(r)
		}
		if err != nil {
			return err
		}
		session = sql.NullInt64{Int64: r.session.Row, Valid: true}
	}
	if len(r.faults) > 0 {
		faults, _ = json.Marshal(r.faults)
	}
	if !r.sound && before != (contents{}) {
		now = before // the next sound reading is held against the last
	}
	return h.exec("REPLACE INTO files VALUES (?, ?, ?, ?, ?, ?, ?, ?)", r.Path, r.Size, r.Modified, session, now.charges, now.hash, now.latest, string(faults))
}

// witness tells a file that was edited from one that has only grown.
func (r *reading) witness(before contents) witness {
	switch {
	case !r.sound: // a line that is damaged or cut off was paid for all the same
	case before.charges < 0:
		return witness{file: true, edited: true}
	case before.charges > len(r.ids) || hashOfIDs(r.ids[:before.charges]) != before.hash:
		return witness{file: true, edited: true, heldUntil: before.latest}
	}
	return witness{file: true}
}

// storeKnown stores a file of a known session, and returns what the file held before.
func (h *database) storeKnown(r *reading) (before contents, err error) {
	const query = "SELECT charges, hash, latest FROM files WHERE path = ?"
	if err := h.one(query, []any{r.Path}, &before.charges, &before.hash, &before.latest); err != nil {
		return before, err
	}
	return before, h.put(r.session, r.rows, r.witness(before))
}

func (h *database) storeNew(r *reading) error {
	s := r.session
	// A first import is nearly all of this kind, and need not read its rows back.
	uncontested, err := h.insert(s, r.rows)
	if err != nil {
		return err
	}
	if !uncontested || r.sums == nil {
		return h.touch(s.Row)
	}
	if err := h.storeSums(s.Row, r.sums); err != nil {
		return err
	}
	return h.exec("REPLACE INTO pending VALUES (?, 1, 0)", s.Row)
}
