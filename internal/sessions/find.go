package sessions

import (
	"errors"
	"io/fs"
	"os"
	"path/filepath"
	"slices"
	"strings"
	"sync"
)

// A File is a session file as it was when it was found.
type File struct {
	Path     string
	Size     int64
	Modified int64 // Unix nanoseconds
}

// Find returns the session files at or below the given paths, and those of the known
// files that lie elsewhere. It gives each once and in no order, and follows links.
// A path that does not exist is no error.
func Find(paths, known []string) ([]File, []error) {
	// Most of the time of a report on a short period goes into this search.
	s := search{seen: map[string]bool{}, open: make(chan struct{}, 4)}
	for _, path := range paths {
		s.follow(Canonical(path))
	}
	s.pending.Wait()
	for _, path := range slices.DeleteFunc(known, func(path string) bool { return s.seen[path] }) {
		s.follow(path)
	}
	s.pending.Wait()
	return s.files, s.errs
}

type search struct {
	pending sync.WaitGroup
	open    chan struct{} // limits how many directories are open at once

	mu    sync.Mutex
	seen  map[string]bool
	files []File
	errs  []error
}

func (s *search) follow(path string) {
	info, err := os.Lstat(path)
	if s.succeeded(err) {
		s.visit(path, info)
	}
}

func (s *search) visit(path string, info fs.FileInfo) {
	s.mu.Lock()
	isNew := !s.seen[path]
	s.seen[path] = true
	if isNew && info.Mode().IsRegular() {
		s.files = append(s.files, File{path, info.Size(), info.ModTime().UnixNano()})
	}
	s.mu.Unlock()
	switch {
	case !isNew:
	case info.Mode()&(fs.ModeSymlink|fs.ModeIrregular) != 0:
		s.follow(Canonical(path))
	case info.IsDir():
		s.pending.Go(func() { s.list(path) })
	}
}

func (s *search) list(path string) {
	s.open <- struct{}{}
	defer func() { <-s.open }()
	dir, err := os.Open(path)
	if !s.succeeded(err) {
		return
	}
	defer dir.Close()
	infos, err := dir.Readdir(-1)
	s.succeeded(err)
	for _, info := range infos {
		child := strings.TrimSuffix(path, string(filepath.Separator)) + string(filepath.Separator) + info.Name()
		if strings.HasSuffix(child, ".jsonl") || isDir(info, child) {
			s.visit(child, info)
		}
	}
}

// succeeded notes an error, and reports whether there was none.
func (s *search) succeeded(err error) bool {
	if err != nil && !errors.Is(err, fs.ErrNotExist) {
		s.mu.Lock()
		defer s.mu.Unlock()
		s.errs = append(s.errs, err)
	}
	return err == nil
}

func isDir(info fs.FileInfo, path string) bool {
	if info.Mode().IsRegular() || info.IsDir() {
		return info.IsDir()
	}
	target, err := os.Stat(path)
	return err == nil && target.IsDir()
}

// Canonical returns the one name by which a path is known, as far as it exists.
func Canonical(path string) string {
	if abs, err := filepath.Abs(path); err == nil {
		path = abs
	}
	if target, err := filepath.EvalSymlinks(path); err == nil {
		return target
	}
	return path
}
