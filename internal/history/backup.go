package history

import (
	"errors"
	"fmt"
	"os"
	"time"

	"pi-metrics/internal/atomicfile"
	"pi-metrics/internal/database"
)

// Once Pi's files are deleted, only a second copy can make up for a lost page of the history.

func (s Store) backupPath() string { return s.Path() + ".backup" }

// backupIsDue reports whether the backup is a day old, or the history has grown by a tenth since.
func (s Store) backupIsDue() bool {
	backup, err := os.Stat(s.backupPath())
	if err != nil {
		return true
	}
	return time.Since(backup.ModTime()) >= 24*time.Hour || stateOf(s.Path()).size >= backup.Size()*11/10
}

// backUp copies the open history. It returns an error only if the history is damaged.
func (s Store) backUp(h *connection) error {
	replacesOne := exists(s.backupPath())
	copyAndCheck := func(draft string) error {
		err := h.Read(func() error {
			// A transaction takes its lock at its first read, and no one can write while that is held.
			if _, err := h.note(sumsNote); err != nil {
				return err
			}
			return copyFile(s.Path(), draft)
		})
		if err != nil || !replacesOne {
			return err
		}
		return checkWhole(draft)
	}
	// If another process is making a backup, this one need not.
	err := withLock(s.backupPath(), exclusive, 20*time.Millisecond, func() error { return atomicfile.Replace(s.backupPath(), copyAndCheck) })
	if database.IsDamage(err) {
		return err
	}
	if !errors.Is(err, errInUse) && !database.IsBusy(err) {
		s.warnOfBackup(err)
	}
	return nil
}

// renewBackup copies a history that has just been built, and that no one has open.
// An older format's backup may hold what the upgrade has removed.
func (s Store) renewBackup() {
	s.warnOfBackup(atomicfile.Replace(s.backupPath(), func(draft string) error { return copyFile(s.Path(), draft) }))
}

func (s Store) warnOfBackup(err error) {
	if err != nil {
		s.Warn(fmt.Sprintf("The history could not be backed up: %v", err))
	}
}

// checkWhole reads all of a history. A report reads only a part, so without this
// check, damage elsewhere could take the place of a sound backup.
func checkWhole(path string) error {
	db, err := database.Open(path, 0)
	if err != nil {
		return err
	}
	defer db.Close()
	if err := db.CheckPages(); err != nil {
		return err
	}
	return db.CheckTexts()
}
