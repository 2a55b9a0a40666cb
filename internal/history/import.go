package history

import (
	"errors"
	"fmt"
	"io/fs"
	"os"
	"path/filepath"

	"pi-metrics/internal/database"
	"pi-metrics/internal/sessions"
)

// Import adds to the history for good: a session file, a directory of them, or
// another history. It returns how many entries were new.
func (s Store) Import(path string, progress func(done, total int64)) (added int64, err error) {
	info, err := os.Stat(path)
	if err != nil {
		return 0, err
	}
	isSessions := info.IsDir() || filepath.Ext(path) == ".jsonl" || info.Mode().IsRegular() && hasSessionHeader(path)
	if !isSessions && !info.Mode().IsRegular() {
		return 0, fmt.Errorf("%s: %w", path, errNotHistory)
	}

	s.Warn = warnOnce(s.Warn)
	// This is kept apart, so that it is not taken for the state of our own history.
	var otherErr error
	err = s.withHistoryThenBackUp(func(h *connection) error {
		before, err := h.countEntries()
		if err != nil {
			return err
		}
		own, _ := os.Stat(s.Path())
		if isSessions {
			err = h.update(Sources{Paths: []string{path}, skipsKnownFiles: true, Progress: progress})
		} else if !os.SameFile(info, own) {
			otherErr = h.addCopyOf(path, otherMachine)
			err = h.refreshStale()
		}
		if err != nil {
			return err
		}
		after, err := h.countEntries()
		added = after - before
		return err
	})
	if otherErr != nil {
		return 0, fmt.Errorf("%s: %w", path, otherErr)
	}
	return added, err
}

func hasSessionHeader(path string) bool {
	_, isSQLite := readHeader(path)
	return !isSQLite && read(new(sessions.Reader), sessions.File{Path: path}).HasHeader
}

func (h *connection) countEntries() (count int64, err error) {
	err = h.One("SELECT total(count) FROM blocks", nil, &count)
	return count, err
}

// addCopyOf adds a history through a copy of it, because opening a file with a journal beside it changes the file.
func (h *connection) addCopyOf(path string, isThisMachine bool) error {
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
	err = h.addHistory(copied, isThisMachine)
	if errors.Is(err, errPartlyRead) {
		h.warn(path + " is damaged. What could be read of it is used.")
		return nil
	}
	return err
}

var errPartlyRead = fmt.Errorf("%w, and only a part could be read", database.ErrDamaged)
