// Package history keeps the numbers of past runs and sessions in SQLite.
//
// Each charge has one row, however often and from wherever it is written, so
// any write can be killed or repeated. What a session's rows come to, with its
// subagents counted once, is settled after they change and kept as sums. A
// report reads only those.
package history

import (
	"errors"
	"fmt"
	"io/fs"
	"os"
	"path/filepath"
	"sync"
	"time"

	sqlite3 "modernc.org/sqlite/lib"
)

// A Store says where the history is.
type Store struct {
	AgentDir string
	// Off says to leave the history alone, and go by the session files only.
	Off bool
	// Warn is told of trouble that was worked around.
	Warn func(string)
}

// Path returns the name of the history's file.
func (s Store) Path() string { return filepath.Join(s.AgentDir, "pi-metrics", "history.db") }

// Exists reports whether there is a history to read.
func (s Store) Exists() bool {
	_, err := os.Stat(s.Path())
	return !s.Off && !errors.Is(err, fs.ErrNotExist)
}

// How long to wait for another process to let go of the history.
const (
	recordWait = 3 * time.Second // the run is tried again with the next
	reportWait = 10 * time.Second
)

// Ask brings the history up to date with the session files, and calls ask with
// one consistent view of it; again, if damage was found meanwhile. A history
// that can be read but not written still gives the right answer.
func (s Store) Ask(src Sources, ask func(*View) error) error {
	s.Warn = once(s.Warn)
	answer := func(h *database) error {
		if err := h.update(src); err != nil {
			return err
		}
		return h.view(ask)
	}
	switch {
	case s.Off:
		return s.inScratch(answer)
	case src.Only:
		return s.inScratch(func(h *database) error {
			if err := h.update(src); err != nil {
				return err
			}
			if err := errors.Join(s.lendTimings(h), h.settle()); err != nil {
				return err
			}
			return h.view(ask)
		})
	}
	return s.useOrCopy(answer)
}

// useOrCopy is use, on a copy if the history cannot be written.
func (s Store) useOrCopy(f func(*database) error) error {
	err := s.useAndBackUp(f)
	if !unwritable(err) {
		return err
	}
	s.Warn(fmt.Sprintf("The history could not be brought up to date: %v", err))
	return s.inScratch(func(h *database) error {
		if info, err := os.Stat(s.Path()); errors.Is(err, fs.ErrPermission) || err == nil && info.Size() > 0 {
			if err := h.mergeCopy(s.Path(), true); err != nil {
				return fmt.Errorf("%s: %w", s.Path(), err)
			}
		}
		return f(h)
	})
}

func (s Store) useAndBackUp(f func(*database) error) error {
	var written bool
	err := s.use(reportWait, func(h *database) error {
		defer func() { written = h.written }()
		return f(h)
	})
	if written && err == nil {
		s.backUp()
	}
	return err
}

func unwritable(err error) bool {
	_, noDirectory := errors.AsType[*fs.PathError](err)
	return noDirectory || hasCode(err, sqlite3.SQLITE_READONLY, sqlite3.SQLITE_CANTOPEN, sqlite3.SQLITE_FULL, sqlite3.SQLITE_IOERR)
}

func (s Store) inScratch(f func(*database) error) error {
	return connect(scratch, s.Warn, func(h *database) error {
		if err := h.migrate(); err != nil {
			return err
		}
		return f(h)
	})
}

// use opens the history for the length of one call, so that an idle Pi holds no
// file. One that is damaged or in format 1 is rebuilt, and f is called again.
func (s Store) use(wait time.Duration, f func(*database) error) error {
	try := func() error { return s.open(wait, f) }
	err := s.locked(shared, wait, try)
	if needsRebuilding(err) {
		var rebuilt bool
		err = s.locked(exclusive, wait, func() error {
			// Another process may have been first.
			err := try()
			if rebuilt = needsRebuilding(err); rebuilt {
				return s.rebuild(damaged(err))
			}
			return err
		})
		if rebuilt && err == nil {
			err = s.locked(shared, wait, try)
		}
	}
	if err != nil {
		return fmt.Errorf("%s: %w", s.Path(), err)
	}
	return nil
}

func (s Store) open(wait time.Duration, f func(*database) error) error {
	if create(s.Path()) == nil {
		seal(s.Path())
		_ = os.Remove(s.Path() + backupSuffix) // of a history that the user erased
	}
	return connect(fileURI(s.Path(), wait), s.Warn, func(h *database) error {
		h.path = s.Path()
		if _, err := h.format(); err != nil {
			return err
		}
		if err := h.checkUnlessSealed(); err != nil {
			return err
		}
		if err := h.migrate(); err != nil {
			return err
		}
		return f(h)
	})
}

// create makes a file that only the user can read, which SQLite would not. Its
// journal then takes the same mode.
func create(path string) error {
	file, err := os.OpenFile(path, os.O_CREATE|os.O_EXCL|os.O_WRONLY, 0o600)
	if err != nil {
		return err
	}
	return file.Close()
}

// once passes on each warning the first time.
func once(warn func(string)) func(string) {
	var said sync.Map
	return func(text string) {
		if _, before := said.LoadOrStore(text, true); !before {
			warn(text)
		}
	}
}
