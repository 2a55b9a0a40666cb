package history

import (
	"errors"
	"io"
	"io/fs"
	"os"
	"time"

	"pi-metrics/internal/atomicfile"
	"pi-metrics/internal/database"
)

const (
	restoredWarning = "The history was missing, and has been restored from its backup and Pi's sessions. " +
		"The latest timings and deleted sessions may be incomplete. To erase the history, delete its whole directory."
	damagedWarning = "The history was damaged, and has been rebuilt from what could be read of it, its backup and Pi's sessions. " +
		"The latest timings and deleted sessions may be incomplete. The damaged file is kept as "
)

// rebuild replaces the history with a new one that has all that can be read of it.
// That makes the first history, upgrades an old one, and repairs one that is damaged
// or missing. The problem says which. The old file stays until the new one is whole.
func (s Store) rebuild(problem error) error {
	path := s.Path()
	isEmpty := stateOf(path).size == 0
	switch {
	case isEmpty && !exists(s.backupPath()):
		return s.replaceHistory(func(*connection) error { return nil })
	case isEmpty:
		return s.repair(restoredWarning, nil)
	case errors.Is(problem, errOld):
		err := s.replaceHistory(func(h *connection) error { return h.addHistory(path, thisMachine) })
		if err == nil {
			s.renewBackup()
		}
		if !isUnreadable(err) {
			return err
		}
	}

	aside := path + ".damaged-" + time.Now().Format("20060102-150405.000")
	return s.repair(damagedWarning+aside+".", func(h *connection) error {
		if err := h.addHistory(path, thisMachine); err != nil && !isUnreadable(err) {
			return err
		}
		// A copy, and not a rename, so that there is no moment without a history.
		return atomicfile.Replace(aside, func(draft string) error { return copyFile(path, draft) })
	})
}

// repair makes a history of the backup, and of what addNewer adds, if that is not nil.
func (s Store) repair(warning string, addNewer func(*connection) error) error {
	err := s.replaceHistory(func(h *connection) error {
		if exists(s.backupPath()) {
			if err := h.addHistory(s.backupPath(), thisMachine); err != nil && !isUnreadable(err) {
				return err
			}
		}
		if addNewer != nil {
			if err := addNewer(h); err != nil {
				return err
			}
		}
		return h.setNote(repairNote, warning)
	})
	if err == nil {
		s.Warn(warning)
		s.renewBackup()
	}
	return err
}

func isUnreadable(err error) bool { return database.IsDamage(err) || errors.Is(err, errNotHistory) }

// replaceHistory has fill add to a new, empty history, which then takes the old one's place.
func (s Store) replaceHistory(fill func(*connection) error) error {
	return atomicfile.Replace(s.Path(), func(draft string) error {
		if err := removeJournal(draft); err != nil {
			return err
		}
		db, err := database.Open(draft, 0)
		if err != nil {
			return err
		}
		defer db.Close()
		// A draft that is cut off is thrown away, so it needs no journal on the disk.
		if err := db.Script("PRAGMA page_size = 16384; PRAGMA journal_mode = memory; PRAGMA synchronous = off"); err != nil {
			return err
		}
		if err := db.EnableChecksums(); err != nil {
			return err
		}
		if err := createTables(db); err != nil {
			return err
		}
		if err := fill(&connection{DB: db, warn: s.Warn}); err != nil {
			return err
		}
		return removeJournal(s.Path())
	})
}

// removeJournal keeps SQLite from applying the journal of an earlier file to a new one of the same name.
func removeJournal(path string) error {
	err := os.Remove(path + "-journal")
	if errors.Is(err, fs.ErrNotExist) {
		return nil
	}
	return err
}

func copyFile(from, to string) error {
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
