package history

import (
	"context"
	"errors"
	"os"
	"path/filepath"
	"time"

	"github.com/gofrs/flock"
)

// SQLite's own locks keep the history sound. These, in files beside it, keep it
// from being replaced while it is open, and have those who write take turns.
const (
	inUse     = ".lock"
	importing = ".import.lock"
	recording = ".record.lock"
)

var errInUse = errors.New("in use by another pi-metrics")

type lockMode func(*flock.Flock, context.Context, time.Duration) (bool, error)

var shared, exclusive lockMode = (*flock.Flock).TryRLockContext, (*flock.Flock).TryLockContext

// hold takes a lock of the history at path, and is not ok if the wait ran out.
// Where no lock can be made, as in a read-only directory, none is needed.
func hold(path, which string, mode lockMode, wait time.Duration) (release func(), ok bool) {
	if path == "" {
		return func() {}, true
	}
	ctx, cancel := context.WithTimeout(context.Background(), wait)
	defer cancel()
	lock := flock.New(path + which)
	_, err := mode(lock, ctx, 5*time.Millisecond)
	return func() { _ = lock.Close() }, !errors.Is(err, context.DeadlineExceeded)
}

// locked keeps the file from being renamed while anyone has it open. SQLite
// finds a journal by name, and would take the new file's for that of the old.
func (s Store) locked(mode lockMode, wait time.Duration, f func() error) error {
	if err := os.MkdirAll(filepath.Dir(s.Path()), 0o700); err != nil {
		return err
	}
	release, ok := hold(s.Path(), inUse, mode, wait)
	defer release()
	if !ok {
		return errInUse
	}
	return f()
}

// giveWay waits for any Pi that is waiting to record. SQLite has no queue, so one
// transaction after another would keep it out for the whole of a long import.
func giveWay(path string) {
	release, _ := hold(path, recording, exclusive, time.Second)
	release()
}
