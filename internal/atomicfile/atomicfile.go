// Package atomicfile replaces a file in one step, so that a kill or a power cut
// leaves either the old file or the whole new one.
package atomicfile

import (
	"errors"
	"os"
	"path/filepath"
)

// Draft returns the name under which Replace makes the new file for path.
func Draft(path string) string { return path + ".new" }

// Replace makes an empty file that only the user can read, has fill write to it, and
// moves it to path. Two calls for the same path must not overlap.
func Replace(path string, fill func(draft string) error) error {
	draft := Draft(path)
	_ = os.Remove(draft) // A process that was killed may have left one.
	file, err := os.OpenFile(draft, os.O_CREATE|os.O_EXCL|os.O_WRONLY, 0o600)
	if err != nil {
		return err
	}
	defer os.Remove(draft)

	err = fill(draft)
	if err == nil {
		err = file.Sync()
	}
	if err := errors.Join(err, file.Close()); err != nil {
		return err
	}
	if err := os.Rename(draft, path); err != nil {
		return err
	}
	syncDir(filepath.Dir(path))
	return nil
}

// syncDir makes a rename last. Windows and some file systems cannot do that, so a failure is no error.
func syncDir(path string) {
	if dir, err := os.Open(path); err == nil {
		_ = dir.Sync()
		_ = dir.Close()
	}
}
