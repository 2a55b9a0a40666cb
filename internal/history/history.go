// Package history keeps the figures of past runs and sessions in SQLite.
//
// It only stores. Package merge decides what new entries add, package family who
// is whose subagent, and package tally what the entries add up to. Each entry is stored
// once, however often it is written, so any write can be killed or repeated.
// docs/architecture.md describes the tables.
package history

import (
	"errors"
	"fmt"
	"io/fs"
	"os"
	"path/filepath"
	"time"

	"pi-metrics/internal/atomicfile"
	"pi-metrics/internal/database"
)

// A Store says where the history is.
type Store struct {
	AgentDir string
	// Off says to leave the history alone, and to go by the session files only.
	Off bool
	// Warn is told of trouble that was worked around.
	Warn func(string)
}

// Path returns the name of the history's file.
func (s Store) Path() string { return filepath.Join(s.AgentDir, "pi-metrics", "history.db") }

// Exists reports whether there is a history to read, or to restore.
func (s Store) Exists() bool { return !s.Off && (exists(s.Path()) || exists(s.backupPath())) }

// Upgrading reports whether a new history is being built to take the old one's place.
func (s Store) Upgrading() bool { return exists(atomicfile.Draft(s.Path())) }

func exists(path string) bool {
	_, err := os.Lstat(path)
	return !errors.Is(err, fs.ErrNotExist)
}

// How long to wait for another process to let go of the history.
const (
	recordWait = 3 * time.Second // The run is tried again with the next one.
	reportWait = 8 * time.Second
)

// A connection is an open history.
type connection struct {
	*database.DB
	warn func(string)
}

// Query brings the history up to date with the session files, and calls query with one
// consistent view of it. If that finds damage, it calls query again after a repair.
func (s Store) Query(src Sources, query func(*View) error) error {
	s.Warn = warnOnce(s.Warn)
	answer := func(h *connection) error {
		if err := h.update(src); err != nil {
			return err
		}
		if src.LookOnly && s.Exists() {
			if err := h.borrowTimings(s.Path()); err != nil {
				return err
			}
		}
		return h.Read(func() error { return query(newView(h)) })
	}
	if s.Off || src.LookOnly {
		return s.withScratchHistory(answer)
	}
	return s.withHistoryOrCopy(answer)
}

// withHistoryOrCopy calls f with the history or, if that cannot be written, with a copy of
// it. So a read-only or full disk still gives the right answer.
func (s Store) withHistoryOrCopy(f func(*connection) error) error {
	err := s.withHistoryThenBackUp(f)
	_, isFileError := errors.AsType[*fs.PathError](err)
	if !isFileError && !database.IsUnwritable(err) {
		return err
	}
	s.Warn(fmt.Sprintf("The history could not be brought up to date: %v", err))
	return s.withScratchHistory(func(h *connection) error {
		for _, path := range []string{s.Path(), s.backupPath()} {
			info, err := os.Stat(path)
			if errors.Is(err, fs.ErrPermission) || err == nil && info.Size() > 0 {
				if err := h.addCopyOf(path, thisMachine); err != nil {
					return fmt.Errorf("%s: %w", path, err)
				}
				break
			}
		}
		return f(h)
	})
}

func (s Store) withHistoryThenBackUp(f func(*connection) error) error {
	return s.withHistory(reportWait, func(h *connection) error {
		if err := f(h); err != nil {
			return err
		}
		if !h.Written() || !s.backupIsDue() {
			return nil
		}
		return s.backUp(h)
	})
}

func (s Store) withScratchHistory(f func(*connection) error) error {
	db, err := database.OpenScratch()
	if err != nil {
		return err
	}
	defer db.Close()
	if err := createTables(db); err != nil {
		return err
	}
	return f(&connection{DB: db, warn: s.Warn})
}

// warnOnce passes on each warning only the first time.
func warnOnce(warn func(string)) func(string) {
	said := map[string]bool{}
	return func(text string) {
		if !said[text] {
			said[text] = true
			warn(text)
		}
	}
}
