package history

import (
	"cmp"
	"encoding/binary"
	"encoding/json"
	"errors"
	"fmt"
	"os"
	"path/filepath"
	"runtime"
	"slices"
	"strconv"
	"time"

	"github.com/cespare/xxhash/v2"

	"pi-metrics/internal/sessions"
)

// Sources says which session files to read, besides those already known.
type Sources struct {
	Dirs []string // at least one
	// Only says to go by these alone, and to store nothing of them.
	Only bool
	// Progress, if set, is told how many of the new bytes have been read.
	Progress func(done, total int64)
}

// listingNote is a hash of the files' names, sizes and times when all had been read.
const listingNote = "listing"

// update stores what is new in the session files, and warns of each file or line
// that is missing from the totals.
func (h *database) update(src Sources) error {
	found, errs, err := h.find(src.Dirs)
	if err != nil {
		return err
	}
	listing := hashOfListing(found)
	// Storing a file may show that another has to be read again.
	for range 2 {
		if stored, err := h.note(listingNote); err != nil {
			return err
		} else if stored == listing {
			break
		}
		unread, err := h.catchUp(found, listing, src.Progress)
		if err != nil {
			return err
		}
		if errs = append(errs, unread...); len(unread) > 0 {
			break
		}
	}
	if err := h.settle(); err != nil {
		return err
	}
	return h.warnOfLosses(errs)
}

// find lists the files below dirs, and those elsewhere that were read or watched before.
func (h *database) find(dirs []string) (found []sessions.File, errs []error, err error) {
	var paths []string
	for _, dir := range dirs {
		paths = append(paths, sessions.Canonical(dir))
	}
	// Nearly all are below the first, and the index skips those.
	others, err := column[string](h, "SELECT path FROM files WHERE path < ? UNION ALL SELECT path FROM files WHERE path >= ?",
		paths[0]+string(filepath.Separator), paths[0]+string(filepath.Separator+1))
	found, errs = sessions.Find(append(paths, others...))
	return found, errs, err
}

func hashOfListing(files []sessions.File) string {
	var sum uint64
	for _, f := range files {
		b := binary.AppendVarint(binary.AppendVarint(make([]byte, 0, 256), f.Size), f.Modified)
		sum += xxhash.Sum64(append(b, f.Path...))
	}
	return strconv.FormatUint(sum, 16)
}

// catchUp reads the files that have changed, and forgets those that are gone.
func (h *database) catchUp(found []sessions.File, listing string, progress func(done, total int64)) (unread []error, err error) {
	// Others would only do the same work. If the first has been stopped, they do.
	release, _ := hold(h.path, importing, exclusive, time.Minute)
	defer release()

	known := map[string]sessions.File{}
	var f sessions.File
	err = h.each("SELECT path, size, modified FROM files", nil, []any{&f.Path, &f.Size, &f.Modified}, func() error {
		known[f.Path] = f
		return nil
	})
	if err != nil {
		return nil, err
	}
	changed := slices.DeleteFunc(slices.Clone(found), func(f sessions.File) bool {
		defer delete(known, f.Path)
		return known[f.Path] == f
	})
	// Pi names its files by date, and rows go in fastest in the order of their key.
	slices.SortFunc(changed, func(a, b sessions.File) int {
		return cmp.Or(cmp.Compare(filepath.Base(a.Path), filepath.Base(b.Path)), cmp.Compare(a.Path, b.Path))
	})
	if unread, err = h.readAndStore(changed, progress); err != nil {
		return nil, err
	}
	return unread, h.write(func() error {
		for path := range known {
			// One that Pi has made since the search is not gone.
			if _, err := os.Lstat(path); errors.Is(err, os.ErrNotExist) {
				if err := h.exec("DELETE FROM files WHERE path = ?", path); err != nil {
					return err
				}
			}
		}
		var again bool
		if err := h.one("SELECT EXISTS (SELECT 1 FROM files WHERE size < 0)", nil, &again); err != nil || again || len(unread) > 0 {
			return cmp.Or(err, h.setNote(listingNote, ""))
		}
		return h.setNote(listingNote, listing)
	})
}

// readAndStore reads files on several processors, and stores them as they come.
func (h *database) readAndStore(files []sessions.File, progress func(done, total int64)) (unread []error, err error) {
	if len(files) == 0 {
		return nil, nil
	}
	var total, done int64
	todo, read, stop := make(chan sessions.File, len(files)), make(chan *reading, 32), make(chan struct{})
	defer close(stop)
	for _, f := range files {
		total += f.Size
		todo <- f
	}
	close(todo)
	for range min(runtime.GOMAXPROCS(0), 4, len(files)) {
		go func() {
			var reader sessions.Reader
			for f := range todo {
				select {
				case read <- readFile(&reader, f):
				case <-stop:
					return
				}
			}
		}()
	}

	// The history is not held while the first file is read, which is often the only one.
	first := <-read
	err = eachInSteps(h, files, func(sessions.File) error {
		r := first
		if first = nil; r == nil {
			r = <-read
		}
		if done += r.Size; progress != nil {
			progress(done, total)
		}
		if r.err != nil {
			unread = append(unread, r.err)
			return nil //nolint:nilerr // the others still count
		}
		return h.store(r)
	})
	return unread, err
}

// warnOfLosses names what a report leaves out, each time, until it is mended.
func (h *database) warnOfLosses(errs []error) error {
	var (
		skipped    []string
		path, text string
	)
	for _, err := range errs {
		skipped = append(skipped, fmt.Sprintf("Skipped: %v", err))
	}
	err := h.each("SELECT path, faults FROM files WHERE faults != '' ORDER BY path", nil, []any{&path, &text}, func() error {
		var faults []sessions.Fault
		if json.Unmarshal([]byte(text), &faults) != nil {
			return h.badRow()
		}
		for _, f := range faults {
			skipped = append(skipped, fmt.Sprintf("Skipped %s:%d: %s", path, f.Line, f.Cause))
		}
		return nil
	})
	const most = 20
	for _, line := range skipped[:min(len(skipped), most)] {
		h.warn(line)
	}
	if more := len(skipped) - most; more > 0 {
		h.warn(fmt.Sprintf("Skipped at least %d more.", more))
	}

	damage, noteErr := h.note(damageNote)
	if err = cmp.Or(err, noteErr); err != nil || damage == "" {
		return err
	}
	h.warn(damage)
	return h.write(func() error { return h.setNote(damageNote, "") })
}
