package history

import (
	"cmp"
	"fmt"
	"maps"
	"slices"
	"time"

	"pi-metrics/internal/database"
	"pi-metrics/internal/sessions"
)

// Sources says which session files to read, besides those that the history already knows.
type Sources struct {
	Paths []string // of directories or files
	// LookOnly says to report on these paths alone, and to store nothing of them.
	LookOnly bool
	// InBackground says that no one reads the warnings, so the news of a repair is kept for a later report.
	InBackground bool
	// ChangedSince, if set, leaves out the files that were last changed before it.
	ChangedSince time.Time
	// Progress, if set, is told how many of the new bytes have been read.
	Progress func(done, total int64)

	// skipsKnownFiles leaves out the known files that lie elsewhere, so that an import counts only its own entries.
	skipsKnownFiles bool
}

// A knownFile is a row of the table of files.
type knownFile struct {
	sessions.File
	reader int64
	faults []sessions.Fault
}

// update stores what is new in the session files, and warns of each file or line that the totals lack.
func (h *connection) update(src Sources) error {
	if err := h.expireSums(); err != nil {
		return err
	}
	known, err := h.knownFiles()
	if err != nil {
		return err
	}
	var knownPaths []string
	if !src.skipsKnownFiles {
		knownPaths = slices.Collect(maps.Keys(known))
	}
	found, readErrors := sessions.Find(src.Paths, knownPaths)

	var changed []sessions.File
	for _, f := range found {
		isCurrent := known[f.Path].File == f && known[f.Path].reader == sessions.ReaderVersion
		if !isCurrent && !time.Unix(0, f.Modified).Before(src.ChangedSince) {
			changed = append(changed, f)
		}
		delete(known, f.Path)
	}
	// Of two versions of a session, the one that was changed last is read last, and wins.
	slices.SortFunc(changed, func(a, b sessions.File) int {
		return cmp.Or(cmp.Compare(a.Modified, b.Modified), cmp.Compare(a.Path, b.Path))
	})

	failures, err := h.readAndStore(changed, src.Progress)
	if err != nil {
		return err
	}
	if err := h.forgetFiles(slices.Collect(maps.Keys(known))); err != nil {
		return err
	}
	if err := h.refreshStale(); err != nil {
		return err
	}
	if err := h.warnOfSkipped(slices.Concat(readErrors, failures)); err != nil {
		return err
	}
	if src.InBackground {
		return nil
	}
	return h.warnOfRepair()
}

func (h *connection) knownFiles() (map[string]knownFile, error) {
	known := map[string]knownFile{}
	var f knownFile
	err := h.Each("SELECT path, size, modified, reader FROM files", nil, []any{&f.Path, &f.Size, &f.Modified, &f.reader}, func() error {
		known[f.Path] = f
		return nil
	})
	return known, err
}

// rememberFile has the next report read a file, wherever it lies.
func (h *connection) rememberFile(path string) error {
	return h.Exec("INSERT OR IGNORE INTO files (path) VALUES (?)", path)
}

// forgetFiles takes files that the search did not find, and forgets those that are gone. Their entries stay.
func (h *connection) forgetFiles(paths []string) error {
	gone := slices.DeleteFunc(paths, exists)
	if len(gone) == 0 {
		return nil
	}
	return h.Write(func() error {
		for _, path := range gone {
			if err := h.Exec("DELETE FROM files WHERE path = ?", path); err != nil {
				return err
			}
		}
		return nil
	})
}

// warnOfSkipped names what a report leaves out. It does so each time, until that is put right.
func (h *connection) warnOfSkipped(readErrors []error) error {
	var skipped []string
	for _, err := range readErrors {
		skipped = append(skipped, fmt.Sprintf("Skipped: %v", err))
	}
	var f knownFile
	err := h.Each("SELECT path, faults FROM files WHERE faults != '' ORDER BY +path", nil, []any{&f.Path, database.JSON(&f.faults)}, func() error {
		for _, fault := range f.faults {
			skipped = append(skipped, fmt.Sprintf("Skipped %s:%d: %s", f.Path, fault.Line, fault.Cause))
		}
		return nil
	})

	const most = 20
	for _, line := range skipped[:min(len(skipped), most)] {
		h.warn(line)
	}
	if len(skipped) > most {
		h.warn(fmt.Sprintf("Skipped at least %d more.", len(skipped)-most))
	}
	return err
}

// warnOfRepair tells of a repair once more, since a Pi with no screen may have made it.
func (h *connection) warnOfRepair() error {
	warning, err := h.note(repairNote)
	if err != nil || warning == "" {
		return err
	}
	h.warn(warning)
	return h.Write(func() error { return h.setNote(repairNote, "") })
}
