package history

import (
	"context"
	"errors"
	"fmt"
	"os"
	"path/filepath"
	"time"

	"github.com/gofrs/flock"

	"pi-metrics/internal/database"
)

var (
	errInUse = errors.New("in use by another pi-metrics. Try again when that has finished, and resume or end it if it is suspended")
	errEmpty = errors.New("the history is missing or empty")
	errOld   = errors.New("the history is in an older format")
)

// withHistory opens the history for the length of one call, so that an idle Pi holds no file.
// A history that is missing, old or damaged is built anew, and f is called again.
func (s Store) withHistory(wait time.Duration, f func(*connection) error) error {
	err := s.openOrRebuild(wait, f)
	if database.IsBusy(err) {
		err = errInUse
	}
	if err != nil {
		return fmt.Errorf("%s: %w", s.Path(), err)
	}
	return nil
}

func (s Store) openOrRebuild(wait time.Duration, f func(*connection) error) error {
	if err := os.MkdirAll(filepath.Dir(s.Path()), 0o700); err != nil {
		return err
	}
	deadline := time.Now().Add(wait)
	rebuilt := false
	for {
		var found fileState
		problem := withLock(s.Path(), shared, wait, func() error {
			defer func() { found = stateOf(s.Path()) }()
			return s.open(wait, f)
		})
		needsRebuilding := errors.Is(problem, errEmpty) || errors.Is(problem, errOld) || database.IsDamage(problem)
		if !needsRebuilding || rebuilt {
			return problem
		}

		// Another process may rebuild it first and then use it for long, so this wait is short.
		err := withLock(s.Path(), exclusive, 50*time.Millisecond, func() error {
			if stateOf(s.Path()) != found {
				return nil
			}
			rebuilt = true
			return s.rebuild(problem)
		})
		isWorthRetrying := errors.Is(err, errInUse) && time.Now().Before(deadline)
		if err != nil && !isWorthRetrying {
			return err
		}
	}
}

func (s Store) open(wait time.Duration, f func(*connection) error) error {
	if !exists(s.Path()) {
		return errEmpty
	}
	db, err := database.Open(s.Path(), wait)
	if err != nil {
		return err
	}
	defer db.Close()
	if err := checkFormat(db, s.Path()); err != nil {
		return err
	}
	return f(&connection{DB: db, warn: s.Warn})
}

// A fileState changes whenever a file is written or replaced.
type fileState struct{ size, modified int64 }

func stateOf(path string) fileState {
	info, err := os.Stat(path)
	if err != nil {
		return fileState{}
	}
	return fileState{info.Size(), info.ModTime().UnixNano()}
}

type lockMode func(*flock.Flock, context.Context, time.Duration) (bool, error)

var (
	shared    lockMode = (*flock.Flock).TryRLockContext
	exclusive lockMode = (*flock.Flock).TryLockContext
)

// withLock runs f while it holds a lock file beside path. SQLite's own locks keep a
// database sound, but not from being replaced while it is open. SQLite finds a
// journal by name, and would take that of the new file for that of the old.
func withLock(path string, mode lockMode, wait time.Duration, f func() error) error {
	ctx, cancel := context.WithTimeout(context.Background(), wait)
	defer cancel()
	lock := flock.New(path + ".lock")
	defer lock.Close()
	// Where no lock file can be made, as in a read-only directory, nothing can be replaced either.
	_, err := mode(lock, ctx, 5*time.Millisecond)
	if errors.Is(err, context.DeadlineExceeded) {
		return errInUse
	}
	return f()
}
