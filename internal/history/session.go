package history

import (
	"cmp"
	"os"
	"path/filepath"
	"strings"
	"time"

	"pi-metrics/internal/family"
	"pi-metrics/internal/sessions"
)

// A Session is what the history knows of one.
type Session struct {
	ID      string
	Dir     string // the working directory
	Project string // the repository that Dir was in, or else Dir
	Name    string
	Began   time.Time
	Parent  *Session // of a subagent; set in a View only

	row                    int64
	handle, folder, origin string
}

// Root returns the session at the top of s's family.
func (s *Session) Root() *Session {
	for s.Parent != nil {
		s = s.Parent
	}
	return s
}

func sessionOf(h sessions.Header, file string) *Session {
	exists := func(path string) bool {
		_, err := os.Lstat(path)
		return err == nil
	}
	return &Session{
		ID: cmp.Or(h.ID, strings.TrimSuffix(filepath.Base(file), ".jsonl")), Dir: h.Dir, Began: h.Began,
		handle: family.Handle(file), folder: family.Folder(file, exists), origin: family.Handle(h.Parent),
	}
}

const sessionColumns = "sessions.id, uuid, dir, project, name, began, sessions.handle, folder, origin"

// A sessionScanner takes sessionColumns.
type sessionScanner struct {
	scanned Session
	began   int64
}

func (sc *sessionScanner) dest(more ...any) []any {
	s := &sc.scanned
	return append([]any{&s.row, &s.ID, &s.Dir, &s.Project, &s.Name, &sc.began, &s.handle, &s.folder, &s.origin}, more...)
}

func (sc *sessionScanner) session() *Session {
	sc.scanned.Began = timeOf(sc.began)
	return new(sc.scanned)
}

func (h *database) sessions(where string, args ...any) (list []*Session, err error) {
	var sc sessionScanner
	err = h.each("SELECT "+sessionColumns+" FROM sessions WHERE "+where, args, sc.dest(), func() error {
		list = append(list, sc.session())
		return nil
	})
	return list, err
}

func (h *database) session(row int64) (*Session, error) {
	found, err := h.sessions("id = ?", row)
	if len(found) == 0 {
		return nil, cmp.Or(err, errDamaged)
	}
	return found[0], err
}

// register stores s, and fills it in from what was stored before. Where the two
// differ, s is right if it is current, as a session's own file is.
func (h *database) register(s *Session, current bool) (isNew bool, err error) {
	// An id that the user chose may recur in another project, and people edit the directory when they move one.
	found, err := h.sessions("uuid = ?1 AND (dir = ?2 OR began = ?3 AND began != 0) ORDER BY dir != ?2", s.ID, s.Dir, millis(s.Began))
	if err != nil {
		return false, err
	}
	if len(found) == 0 {
		if s.Project == "" {
			s.Project = sessions.Project(s.Dir)
		}
		const query = "INSERT INTO sessions VALUES (NULL, ?, ?, ?, ?, ?, ?, ?, ?) RETURNING id"
		return true, h.one(query, []any{s.ID, s.Dir, s.Project, s.Name, millis(s.Began), s.handle, s.folder, s.origin}, &s.row)
	}

	stored := *found[0]
	first, second := stored, *s
	if current {
		first, second = second, first
	}
	s.row, s.Dir, s.Project, s.Began = stored.row, first.Dir, stored.Project, cmp.Or(first.Began, second.Began)
	if s.Dir != stored.Dir {
		s.Project = sessions.Project(s.Dir)
	}
	s.Name, s.handle = cmp.Or(first.Name, second.Name), cmp.Or(first.handle, second.handle)
	s.folder, s.origin = cmp.Or(first.folder, second.folder), cmp.Or(first.origin, second.origin)
	if *s == stored {
		return false, nil
	}
	const query = "UPDATE sessions SET dir = ?, project = ?, name = ?, began = ?, handle = ?, folder = ?, origin = ? WHERE id = ?"
	if err := h.exec(query, s.Dir, s.Project, s.Name, millis(s.Began), s.handle, s.folder, s.origin, s.row); err != nil {
		return false, err
	}
	return false, h.touch(s.row)
}
