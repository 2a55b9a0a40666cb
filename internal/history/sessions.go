package history

import (
	"cmp"
	"path/filepath"
	"strings"

	"pi-metrics/internal/database"
	"pi-metrics/internal/family"
	"pi-metrics/internal/merge"
	"pi-metrics/internal/sessions"
)

const sessionColumns = "number, began, named_at, has_source, last, id, dir, project, name"

// sessionFields returns the fields that take sessionColumns.
func sessionFields(s *sessions.Info) []any {
	return []any{&s.Number, &s.Began, &s.NamedAt, &s.HasParentSession, &s.Last, &s.ID, &s.Dir, &s.Project, &s.Name}
}

// sessionsWhere returns the sessions that a clause picks, without their parents.
func (h *connection) sessionsWhere(clause string, args ...any) ([]*sessions.Info, error) {
	var list []*sessions.Info
	var row sessions.Info
	err := h.Each("SELECT "+sessionColumns+" FROM sessions "+clause, args, sessionFields(&row), func() error {
		list = append(list, new(row))
		return nil
	})
	return list, err
}

func (h *connection) session(number int64) (*sessions.Info, error) {
	found, err := h.sessionsWhere("WHERE number = ?", number)
	if len(found) == 0 {
		return nil, cmp.Or(err, database.ErrDamaged)
	}
	return found[0], err
}

func (h *connection) filesOf(s *sessions.Info) ([]family.File, error) {
	var files []family.File
	var f family.File
	const query = "SELECT key, folder, parent FROM session_files WHERE session = ?"
	err := h.Each(query, []any{s.Number}, []any{&f.Key, &f.Folder, &f.Parent}, func() error {
		files = append(files, f)
		return nil
	})
	return files, err
}

// infoOf returns what a header says of the session in the file at path.
func infoOf(header sessions.Header, path string) sessions.Info {
	fileName := strings.TrimSuffix(filepath.Base(path), ".jsonl")
	return sessions.Info{ID: cmp.Or(header.ID, fileName), Dir: header.Dir, Began: header.Began, HasParentSession: header.Parent != ""}
}

// register stores what has been seen of a session and its files, and returns all that is now known of it.
func (h *connection) register(seen sessions.Info, files []family.File, isLatest bool) (*sessions.Info, error) {
	// A user may choose the same id in another directory, and may edit the directory
	// after moving a project. The start tells these two cases apart.
	const same = "WHERE id = ?1 AND (dir = ?2 OR began = ?3 AND began != 0) ORDER BY dir != ?2 LIMIT 1"
	found, err := h.sessionsWhere(same, seen.ID, seen.Dir, seen.Began)
	if err != nil {
		return nil, err
	}
	if len(found) == 0 || found[0].Dir != seen.Dir {
		seen.Project, err = h.projectOf(seen)
		if err != nil {
			return nil, err
		}
	}

	s := &seen
	isChanged := true
	hasNewFile := false
	if len(found) == 0 {
		err = h.insertSession(s)
	} else {
		s = new(merge.Session(*found[0], seen, isLatest))
		isChanged = *s != *found[0]
	}
	if err != nil {
		return nil, err
	}

	for _, f := range files {
		var isNew bool
		const query = "INSERT OR IGNORE INTO session_files VALUES (?, ?, ?, ?) RETURNING true"
		if err := h.One(query, []any{s.Number, f.Key, f.Folder, f.Parent}, &isNew); err != nil {
			return nil, err
		}
		hasNewFile = hasNewFile || isNew
	}
	if !isChanged && !hasNewFile {
		return s, nil
	}
	const query = "UPDATE sessions SET began = ?, named_at = ?, has_source = ?, dir = ?, project = ?, name = ? WHERE number = ?"
	if err := h.Exec(query, s.Began, s.NamedAt, s.HasParentSession, s.Dir, s.Project, s.Name, s.Number); err != nil {
		return nil, err
	}
	// Any later session may have named a file that is new.
	if hasNewFile {
		return s, h.markStale(s.Number, s.Began, endOfTime)
	}
	return s, h.markStale(s.Number, s.Began, s.Began)
}

func (h *connection) insertSession(s *sessions.Info) error {
	const query = "INSERT INTO sessions (began, named_at, has_source, id, dir, project, name) VALUES (?, ?, ?, ?, ?, ?, ?) RETURNING number"
	return h.One(query, []any{s.Began, s.NamedAt, s.HasParentSession, s.ID, s.Dir, s.Project, s.Name}, &s.Number)
}

// projectOf returns a session's project. A Windows path is spelled as the history
// first saw it, since d:\work and D:\Work are one directory.
func (h *connection) projectOf(s sessions.Info) (string, error) {
	project := s.Project
	if project == "" {
		project = sessions.Project(s.Dir)
	}
	if !sessions.IsWindowsPath(project) {
		return project, nil
	}
	known, err := database.Column[string](h.DB, "SELECT DISTINCT project FROM sessions")
	for _, other := range known {
		if strings.EqualFold(strings.ReplaceAll(other, "/", `\`), strings.ReplaceAll(project, "/", `\`)) {
			return other, err
		}
	}
	return strings.ToUpper(project[:1]) + project[1:], err
}
