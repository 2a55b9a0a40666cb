package history

import (
	"cmp"
	"errors"
	"fmt"
	"io"
	"io/fs"
	"os"
	"path/filepath"
	"slices"

	"pi-metrics/internal/sessions"

	sqlite3 "modernc.org/sqlite/lib"
)

// Import adds to the history for good: a session file, a directory of them, or
// another history. It returns how many charges were new.
func (s Store) Import(path string, progress func(done, total int64)) (added int, err error) {
	info, err := os.Stat(path)
	if err != nil {
		return 0, err
	}
	s.Warn = once(s.Warn)
	err = s.useAndBackUp(func(h *database) error {
		var before, after int
		if err := h.one("SELECT count(*) FROM charges", nil, &before); err != nil {
			return err
		}
		own, _ := os.Stat(s.Path())
		var err error
		switch {
		case info.IsDir() || filepath.Ext(path) == ".jsonl":
			err = h.update(Sources{Dirs: []string{path}, Progress: progress})
		case !os.SameFile(info, own):
			if err = h.mergeCopy(path, false); err != nil {
				return foreignError{path, err}
			}
			err = h.settle()
		}
		err = cmp.Or(err, h.one("SELECT count(*) FROM charges", nil, &after))
		added = max(0, after-before)
		return err
	})
	if foreign, ok := errors.AsType[foreignError](err); ok {
		err = foreign
	}
	return added, err
}

// A foreignError hides its cause, which must not be taken for the state of our own history.
type foreignError struct {
	path  string
	cause error
}

func (e foreignError) Error() string { return fmt.Sprintf("%s: %v", e.path, e.cause) }

// mergeCopy merges a copy of a history, which leaves the original as it is.
func (h *database) mergeCopy(path string, own bool) error {
	dir, err := os.MkdirTemp("", "pi-metrics-")
	if err != nil {
		return err
	}
	defer os.RemoveAll(dir)
	copied := filepath.Join(dir, "history.db")
	if err := copyFile(path, copied); err != nil {
		return err
	}
	if err := copyFile(path+"-journal", copied+"-journal"); err != nil && !errors.Is(err, fs.ErrNotExist) {
		return err
	}
	err = h.merge(copied, own)
	if damaged(err) {
		h.warn(path + " is damaged. What could be read of it is used.")
		return nil
	}
	return err
}

func copyFile(from, to string) error {
	if info, err := os.Stat(from); err != nil || !info.Mode().IsRegular() {
		return cmp.Or(err, errNotHistory)
	}
	in, err := os.Open(from)
	if err != nil {
		return err
	}
	defer in.Close()
	out, err := os.Create(to)
	if err != nil {
		return err
	}
	_, err = io.Copy(out, in)
	return errors.Join(err, out.Close())
}

// A merger copies from one history into another. It goes on past damage.
type merger struct {
	from, into *database
	own        bool // from is this machine's history
	damaged    bool
}

// merge adds all that can be read of the history at path, in any format. It
// returns errDamaged if that was not everything.
func (h *database) merge(path string, own bool) error {
	m := merger{into: h, own: own}
	// With writable_schema, SQLite reads a file that has been cut short.
	err := connect(fileURI(path, 0)+"&_pragma=writable_schema(on)", h.warn, func(from *database) error {
		m.from, from.skip = from, func() { m.damaged = true }
		format, err := from.format()
		switch {
		case errors.Is(err, errFormat1):
			return m.format1()
		case hasCode(err, sqlite3.SQLITE_NOTADB) || err == nil && format == 0:
			return errNotHistory
		case err != nil:
			return err
		}
		if err := m.passDamage(from.migrate()); err != nil {
			return err
		}
		return m.current()
	})
	if hasCode(err, sqlite3.SQLITE_NOTADB) {
		return errNotHistory
	}
	if err == nil && m.damaged {
		return errDamaged
	}
	return err
}

// passDamage notes damage, a missing table among it, and returns any other error.
func (m *merger) passDamage(err error) error {
	if damaged(err) || hasCode(err, sqlite3.SQLITE_ERROR) {
		m.damaged = true
		return nil
	}
	return err
}

// each visits the rows of a table in the order in which they were added, and
// steps over those on pages that cannot be read.
func (m *merger) each(table, columns string, dest []any, visit func() error) error {
	const mostLost = 10_000 // rows in a row
	var rowid int64
	for lost := 0; lost < mostLost; lost, rowid = lost+1, rowid+1 {
		var failure error
		query := "SELECT rowid, " + columns + " FROM " + table + " WHERE rowid > ?"
		err := m.from.each(query, []any{rowid}, append([]any{&rowid}, dest...), func() error {
			lost, failure = 0, visit()
			return failure
		})
		if err == nil || failure != nil || !damaged(err) {
			return cmp.Or(failure, m.passDamage(err))
		}
		m.damaged = true
	}
	return nil
}

func (m *merger) current() error {
	var (
		sc   sessionScanner
		list []*sessions.Info
	)
	err := m.each("sessions", sessionColumns, sc.dest(), func() error {
		list = append(list, sc.session())
		return nil
	})
	if err != nil {
		return err
	}
	if err := eachInSteps(m.into, list, m.session); err != nil {
		return err
	}

	var (
		text []byte
		here bool
	)
	err = m.runs("runs", "here, record", []any{&here, &text}, func() (sessions.WatchedRun, bool, error) {
		w, err := parseRun(text)
		return w, here, err
	})
	return cmp.Or(err, m.files())
}

func (m *merger) session(s *sessions.Info) error {
	var rows []row
	collect := func(r *row, _ int64) { rows = append(rows, *r) }
	err := m.from.eachRow("session = ? ORDER BY at, id", []any{s.Row}, collect)
	if damaged(err) {
		// What lies beyond a lost page can be reached from the other end.
		_ = m.from.eachRow("session = ? ORDER BY at DESC, id DESC", []any{s.Row}, collect)
		slices.SortFunc(rows, inOrder)
		rows = slices.CompactFunc(rows, func(a, b row) bool { return a.key() == b.key() })
	}
	if err := m.passDamage(err); err != nil {
		return err
	}
	return m.put(s, rows)
}

func (m *merger) put(s *sessions.Info, rows []row) error {
	if _, err := m.into.register(s, false); err != nil {
		return err
	}
	return m.into.put(s, rows, elsewhere)
}

// runs stores the run that parse makes of each row of a table.
func (m *merger) runs(table, columns string, dest []any, parse func() (w sessions.WatchedRun, here bool, err error)) error {
	type parsed struct {
		sessions.WatchedRun
		here bool
	}
	var batch []parsed
	flush := func() error {
		defer func() { batch = nil }()
		return eachInSteps(m.into, batch, func(p parsed) error { return m.into.record(p.WatchedRun, p.here && m.own, false) })
	}
	err := m.each(table, columns, dest, func() error {
		w, here, err := parse()
		if err != nil {
			m.damaged = true
		} else if batch = append(batch, parsed{w, here}); len(batch) == 500 {
			return flush()
		}
		return nil
	})
	return cmp.Or(err, flush())
}

// files has this machine's session files read again, as if they may have been edited.
func (m *merger) files() error {
	if !m.own {
		return nil
	}
	paths, err := column[string](m.from, "SELECT path FROM files")
	return cmp.Or(m.passDamage(err), eachInSteps(m.into, paths, func(path string) error {
		return m.into.exec("REPLACE INTO files (path, charges) VALUES (?, -1)", path)
	}))
}

// lendTimings gives a scratch history the timings of those of its responses that were watched.
func (s Store) lendTimings(h *database) error {
	if !s.Exists() {
		return nil
	}
	list, err := h.sessions("true")
	if err != nil {
		return err
	}
	// Looking changes nothing, so a history that needs work lends none.
	_ = connect(fileURI(s.Path(), recordWait)+"&mode=ro", s.Warn, func(lender *database) error {
		if format, err := lender.format(); err != nil || format != currentFormat() {
			return err
		}
		return eachInSteps(h, list, func(session *sessions.Info) error {
			watched, err := lender.rows("session = (SELECT id FROM sessions WHERE uuid = ? AND dir = ?) AND watched", session.ID, session.Dir)
			if err != nil || len(watched) == 0 {
				return err
			}
			own, err := h.rowsOf(session.Row)
			pairs, _, _ := pair(watched, own)
			watched = nil
			for _, p := range pairs {
				watched = append(watched, *p.given)
			}
			return cmp.Or(err, h.put(session, watched, elsewhere))
		})
	})
	return nil
}
