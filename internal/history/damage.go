package history

import (
	"cmp"
	"database/sql"
	"errors"
	"fmt"
	"io/fs"
	"os"
	"time"

	sqlite3 "modernc.org/sqlite/lib"
)

var errDamaged = errors.New("the history is damaged")

func damaged(err error) bool {
	return errors.Is(err, errDamaged) || hasCode(err, sqlite3.SQLITE_CORRUPT, sqlite3.SQLITE_NOTADB)
}

func needsRebuilding(err error) bool { return damaged(err) || errors.Is(err, errFormat1) }

// sealMark is the fraction of a second that we give the file's time after each
// write. Checking all of a history takes far longer than a report, so it is
// done only when something else has written to it, or a writer was killed.
const sealMark = 314_159_200 * time.Nanosecond

func seal(path string) {
	if info, err := os.Stat(path); err == nil {
		_ = os.Chtimes(path, time.Time{}, info.ModTime().Truncate(time.Second).Add(sealMark)) // or it is checked again
	}
}

func (h *database) checkUnlessSealed() error {
	if info, err := os.Stat(h.path); err != nil || time.Duration(info.ModTime().Nanosecond()) == sealMark {
		return err
	}
	if err := h.read(h.check); err != nil {
		return err
	}
	seal(h.path)
	return nil
}

// check reads everything. SQLite cannot tell that the end of a long value was overwritten.
func (h *database) check() error {
	var verdict string
	if err := h.one("PRAGMA integrity_check(1)", nil, &verdict); err != nil || verdict != "ok" {
		return cmp.Or(err, errDamaged)
	}
	format, err := h.format()
	if _, noBackup := os.Stat(h.path + backupSuffix); err == nil && format == 0 && noBackup == nil {
		return errDamaged // it has been emptied
	}
	if err != nil || format != currentFormat() {
		return err
	}
	var bad bool
	const query = `SELECT EXISTS (SELECT 1 FROM runs WHERE NOT json_valid(record))
		OR EXISTS (SELECT 1 FROM charges WHERE claim != '' AND NOT json_valid(claim))`
	err = h.one(query, nil, &bad)
	if hasCode(err, sqlite3.SQLITE_ERROR) || bad { // a table is missing
		return errDamaged
	}
	if err != nil {
		return err
	}
	var packed sql.RawBytes
	return h.each("SELECT tallies FROM sums UNION ALL SELECT figures FROM charges", nil, []any{&packed}, func() error {
		_, err := decoder(packed)
		return err
	})
}

const backupSuffix = ".backup"

// backUp keeps a second copy, at most a day or a tenth of the history behind.
// Once Pi's files are deleted, nothing else can make up for a lost page.
func (s Store) backUp() {
	path := s.Path() + backupSuffix
	now, err := os.Stat(s.Path())
	then, noBackup := os.Stat(path)
	if err != nil || noBackup == nil && time.Since(then.ModTime()) < 24*time.Hour && now.Size() < then.Size()*11/10 {
		return
	}
	// If another process is at work, it is left for next time.
	const moment = 20 * time.Millisecond
	release, alone := hold(s.Path(), importing, exclusive, moment)
	defer release()
	if !alone {
		return
	}
	err = replace(path, func(draft string) error {
		if err := s.locked(exclusive, moment, func() error { return copyFile(s.Path(), draft) }); err != nil || noBackup != nil {
			return err
		}
		return connect(fileURI(draft, 0), s.Warn, (*database).check) // or damage would take the place of a sound copy
	})
	switch {
	case damaged(err):
		_ = os.Chtimes(s.Path(), time.Time{}, time.Now()) // it is checked, and rebuilt, when it is next opened
	case err != nil && !errors.Is(err, errInUse):
		s.Warn(fmt.Sprintf("The history could not be backed up: %v", err))
	}
}

// Upgrading reports whether a new history is being built to take the old one's place.
func (s Store) Upgrading() bool {
	_, err := os.Stat(s.Path() + draftSuffix)
	return err == nil
}

const draftSuffix = ".new"

// replace has fill write a new file, which takes the place of path only when it is whole.
func replace(path string, fill func(draft string) error) error {
	draft := path + draftSuffix
	discard := func() { _, _ = os.Remove(draft), os.Remove(draft+"-journal") }
	discard()
	defer discard()
	if err := create(draft); err != nil {
		return err
	}
	if err := fill(draft); err != nil {
		return err
	}
	return os.Rename(draft, path)
}

const damageNote = "damage"

// rebuild replaces the history with a new one of all that can be read of it.
// One that is damaged is kept.
func (s Store) rebuild(isDamaged bool) error {
	path := s.Path()
	aside := path + ".damaged-" + time.Now().Format("20060102-150405.000")
	warning := "The history was damaged, and has been rebuilt from what could be read of it, its backup and Pi's sessions. " +
		"The latest timings and deleted sessions may be incomplete. The damaged file is kept as " + aside + "."
	err := replace(path, func(draft string) error {
		err := connect(fileURI(draft, 0), s.Warn, func(h *database) error {
			if err := h.migrate(); err != nil {
				return err
			}
			// The backup is older, and runs are kept in order.
			if _, err := os.Stat(path + backupSuffix); isDamaged && err == nil {
				if err := h.merge(path+backupSuffix, true); err != nil && !unreadable(err) {
					return err
				}
			}
			err := h.merge(path, true)
			if isDamaged = isDamaged || unreadable(err); err != nil && !unreadable(err) {
				return err
			}
			if !isDamaged {
				return nil
			}
			// If a Pi with no screen found it, the next report is the first to be heard.
			return h.setNote(damageNote, warning)
		})
		if seal(draft); err != nil || !isDamaged {
			return err
		}
		return setAside(path, aside)
	})
	if err == nil && isDamaged {
		s.Warn(warning)
	}
	return err
}

func unreadable(err error) bool { return damaged(err) || errors.Is(err, errNotHistory) }

func setAside(path, aside string) error {
	if err := os.Rename(path+"-journal", aside+"-journal"); err != nil && !errors.Is(err, fs.ErrNotExist) {
		return err
	}
	if err := os.Rename(path, aside); err != nil {
		return fmt.Errorf("setting the damaged history aside: %w", err)
	}
	return nil
}
