package history

import (
	"os"
	"path/filepath"
	"runtime"
	"strings"

	"pi-metrics/internal/database"
	"pi-metrics/internal/family"
	"pi-metrics/internal/merge"
	"pi-metrics/internal/sessions"
)

// A fileContents is a session file and what it holds, or the error from reading it.
type fileContents struct {
	sessions.File
	sessions.Contents
	err error
}

func read(reader *sessions.Reader, f sessions.File) fileContents {
	in, err := os.Open(f.Path)
	if err != nil {
		return fileContents{File: f, err: err}
	}
	defer in.Close()
	contents, err := reader.Read(in)
	return fileContents{f, contents, err}
}

// readAhead reads files on several processors. It returns a function that gives them
// in order, one at each call, and reads only a few ahead of that, to bound the memory.
func readAhead(files []sessions.File, stop <-chan struct{}) (next func() fileContents) {
	results := make([]chan fileContents, min(runtime.GOMAXPROCS(0), 4, len(files)))
	for worker := range results {
		results[worker] = make(chan fileContents, 4)
		go func() {
			var reader sessions.Reader
			for i := worker; i < len(files); i += len(results) {
				select {
				case results[worker] <- read(&reader, files[i]):
				case <-stop:
					return
				}
			}
		}()
	}
	taken := -1
	return func() fileContents {
		taken++
		return <-results[taken%len(results)]
	}
}

// readAndStore stores the files in order, and returns an error for each that could not be read.
func (h *connection) readAndStore(files []sessions.File, progress func(done, total int64)) (readErrors []error, err error) {
	if len(files) == 0 {
		return nil, nil
	}
	var done, total int64
	for _, f := range files {
		total += f.Size
	}
	stop := make(chan struct{})
	defer close(stop)
	next := readAhead(files, stop)

	// The history is not locked while the first file is read, which is often the only one.
	f := next()
	err = h.Write(func() error {
		for i := range files {
			if i > 0 {
				f = next()
			}
			if f.err != nil {
				readErrors = append(readErrors, f.err)
			} else if err := h.storeFile(f); err != nil {
				return err
			}
			done += f.Size
			if progress != nil {
				progress(done, total)
			}
			if err := h.CommitIfDue(); err != nil {
				return err
			}
		}
		return nil
	})
	return readErrors, err
}

func (h *connection) storeFile(f fileContents) error {
	// Another report that runs at the same time may have been first.
	var isStored bool
	const query = "SELECT true FROM files WHERE path = ? AND size = ? AND modified = ? AND reader = ?"
	err := h.One(query, []any{f.Path, f.Size, f.Modified, sessions.ReaderVersion}, &isStored)
	if err != nil || isStored {
		return err
	}

	seen, isSession, err := h.sessionIn(f)
	if err != nil {
		return err
	}
	if isSession {
		err = h.storeSession(seen, f)
	} else {
		f.Faults = faultsOfNoSession(f.Faults)
	}
	if err != nil {
		return err
	}
	return h.Exec("REPLACE INTO files VALUES (?, ?, ?, ?, ?)", f.Size, f.Modified, sessions.ReaderVersion, f.Path, database.JSON(&f.Faults))
}

// sessionIn returns the session that a file holds. If a session is deleted while Pi
// is working in it, Pi makes the file again without a header. Such a file continues
// the session that it held, and a name that Pi gave it tells which that was.
func (h *connection) sessionIn(f fileContents) (seen sessions.Info, isSession bool, err error) {
	if f.HasHeader {
		return infoOf(f.Header, f.Path), true, nil
	}
	const latestAtPath = "WHERE number = (SELECT session FROM session_files WHERE key = ? ORDER BY rowid DESC LIMIT 1)"
	earlier, err := h.sessionsWhere(latestAtPath, family.KeyOf(f.Path))
	if len(earlier) > 0 {
		return *earlier[0], true, err
	}
	id, began, namedByPi := family.ParseName(strings.TrimSuffix(filepath.Base(f.Path), ".jsonl"))
	return sessions.Info{ID: id, Began: began}, namedByPi && len(f.Entries) > 0, err
}

func (h *connection) storeSession(seen sessions.Info, f fileContents) error {
	seen.Name = f.Name
	seen.NamedAt = f.NamedAt
	const isLatest = true
	s, err := h.register(seen, []family.File{family.FileOf(f.Path, f.Parent, exists)}, isLatest)
	if err != nil {
		return err
	}
	own, err := h.add(merge.Reading{Session: s, Entries: f.Entries, IsLatest: isLatest})
	if err != nil {
		return err
	}
	return h.refresh(s, own)
}

// faultsOfNoSession keeps only a fault in the first line, which may have been the header.
func faultsOfNoSession(faults []sessions.Fault) []sessions.Fault {
	if len(faults) == 0 || faults[0].Line > 1 {
		return nil
	}
	return []sessions.Fault{{Line: 1, Cause: faults[0].Cause + "; with no header, nothing of the file is read"}}
}
