package history

import (
	"cmp"
	"os"
	"path/filepath"
	"strings"

	"pi-metrics/internal/family"
	"pi-metrics/internal/sessions"
)

func sessionOf(h sessions.Header, file string) *sessions.Info {
	exists := func(path string) bool {
		_, err := os.Lstat(path)
		return err == nil
	}
	return &sessions.Info{
		ID: cmp.Or(h.ID, strings.TrimSuffix(filepath.Base(file), ".jsonl")), Dir: h.Dir, Began: h.Began,
		Handle: family.Handle(file), Folder: family.Folder(file, exists), Origin: family.Handle(h.Parent),
	}
}

const sessionColumns = "sessions.id, uuid, dir, project, name, began, sessions.handle, folder, origin"

// A sessionScanner takes sessionColumns.
type sessionScanner struct {
	scanned sessions.Info
	began   int64
}

func (sc *sessionScanner) dest(more ...any) []any {
	s := &sc.scanned
	return append([]any{&s.Row, &s.ID, &s.Dir, &s.Project, &s.Name, &sc.began, &s.Handle, &s.Folder, &s.Origin}, more...)
}

func (sc *sessionScanner) session() *sessions.Info {
	sc.scanned.Began = timeOf(sc.began)
	return new(sc.scanned)
}

func (h *database) sessions(where string, args ...any) (list []*sessions.Info, err error) {
	var sc sessionScanner
	err = h.each("SELECT "+sessionColumns+" FROM sessions WHERE "+where, args, sc.dest(), func() error {
		list = append(list, sc.session())
		return nil
	})
	return list, err
}

func (h *database) session(row int64) (*sessions.Info, error) {
	found, err := h.sessions("id = ?", row)
	if len(found) == 0 {
		return nil, cmp.Or(err, errDamaged)
	}
	return found[0], err
}

// register stores s, and fills it in from what was stored before. Where the two
// differ, s is right if it is current, as a session's own file is.
func (h *database) register(s *sessions.Info, current bool) (isNew bool, err error) {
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
		return true, h.one(query, []any{s.ID, s.Dir, s.Project, s.Name, millis(s.Began), s.Handle, s.Folder, s.Origin}, &s.Row)
	}

	stored := *found[0]
	first, second := stored, *s
	if current {
		first, second = second, first
	}
	s.Row, s.Dir, s.Project, s.Began = stored.Row, first.Dir, stored.Project, cmp.Or(first.Began, second.Began)
	if s.Dir != stored.Dir {
		s.Project = sessions.Project(s.Dir)
	}
	s.Name, s.Handle = cmp.Or(first.Name, second.Name), cmp.Or(first.Handle, second.Handle)
	s.Folder, s.Origin = cmp.Or(first.Folder, second.Folder), cmp.Or(first.Origin, second.Origin)
	if *s == stored {
		return false, nil
	}
	const query = "UPDATE sessions SET dir = ?, project = ?, name = ?, began = ?, handle = ?, folder = ?, origin = ? WHERE id = ?"
	if err := h.exec(query, s.Dir, s.Project, s.Name, millis(s.Began), s.Handle, s.Folder, s.Origin, s.Row); err != nil {
		return false, err
	}
	return false, h.touch(s.Row)
}
