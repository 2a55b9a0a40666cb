package history

import (
	"encoding/binary"
	"errors"
	"fmt"
	"io"
	"math/bits"
	"os"
	"strings"

	"pi-metrics/internal/database"
)

// format must go up whenever an earlier release could not read what this one stores.
// A history of an earlier format is upgraded by copying it into a new file.
const format = 3

// schema makes the tables. Times are Unix milliseconds. Each table has its text columns last,
// so that a page of zeros at the end of a long row falls in a text, where database.CheckTexts finds it.
const schema = `
CREATE TABLE sessions (
	number     INTEGER PRIMARY KEY,
	began      INTEGER NOT NULL,
	named_at   INTEGER NOT NULL,
	has_source INTEGER NOT NULL,           -- its header has a parentSession
	stale      INTEGER NOT NULL DEFAULT 1, -- its subagents, sums and the next three columns are out of date
	first      INTEGER NOT NULL DEFAULT 0, -- the time of its first entry
	last       INTEGER NOT NULL DEFAULT 0, -- the time of its last entry
	unmatched  INTEGER NOT NULL DEFAULT 0, -- one of its usage reports has a remainder
	id         TEXT NOT NULL,
	dir        TEXT NOT NULL,
	project    TEXT NOT NULL,
	name       TEXT NOT NULL,
	UNIQUE (id, dir)
);
CREATE INDEX sessions_by_last ON sessions (last);
CREATE INDEX stale_sessions ON sessions (number) WHERE stale;
CREATE INDEX unmatched_sessions ON sessions (last) WHERE unmatched AND NOT stale;

-- Every file that a session has had, as a family.File.
CREATE TABLE session_files (
	session INTEGER NOT NULL REFERENCES sessions,
	key     TEXT NOT NULL,
	folder  TEXT NOT NULL,
	parent  TEXT NOT NULL,
	UNIQUE (session, key, folder, parent)
);
CREATE INDEX session_files_by_key ON session_files (key);
CREATE INDEX session_files_by_folder ON session_files (folder);
CREATE INDEX session_files_by_parent ON session_files (parent);

-- Each entry once, under the session that made it.
CREATE TABLE blocks (
	session INTEGER NOT NULL REFERENCES sessions,
	slot    INTEGER NOT NULL, -- quarters of an hour since 1970
	first   INTEGER NOT NULL, -- when the first of its entries began,
	last    INTEGER NOT NULL, -- and when the last ended
	count   INTEGER NOT NULL,
	entries BLOB NOT NULL,    -- see sessions.EncodeEntries
	UNIQUE (session, slot)
);
CREATE INDEX blocks_by_time ON blocks (slot, last, first, session);

-- Watched runs, in the order in which they were recorded.
CREATE TABLE runs (
	session  INTEGER NOT NULL REFERENCES sessions,
	began    INTEGER NOT NULL,
	finished INTEGER NOT NULL,
	here     INTEGER NOT NULL, -- 0 if it came from another machine's history
	record   TEXT NOT NULL,    -- a sessions.WatchedRun as JSON
	UNIQUE (session, began, finished)
);
CREATE INDEX runs_in_order ON runs (here);

-- This machine's session files, as they were when they were read.
CREATE TABLE files (
	size     INTEGER NOT NULL DEFAULT -1,
	modified INTEGER NOT NULL DEFAULT 0, -- Unix nanoseconds
	reader   INTEGER NOT NULL DEFAULT 0, -- sessions.ReaderVersion
	path     TEXT NOT NULL UNIQUE,
	faults   TEXT NOT NULL DEFAULT ''    -- JSON
);

CREATE TABLE notes (
	topic TEXT NOT NULL UNIQUE,
	text  TEXT NOT NULL
);

-- The rest is a cache, which refresh.go makes from the above.

CREATE TABLE subagents (
	parent       INTEGER NOT NULL REFERENCES sessions,
	child        INTEGER NOT NULL REFERENCES sessions,
	between_runs INTEGER NOT NULL,
	PRIMARY KEY (parent, child)
) WITHOUT ROWID;
CREATE INDEX subagents_by_child ON subagents (child);

CREATE TABLE sums (
	session INTEGER PRIMARY KEY REFERENCES sessions,
	tallies BLOB NOT NULL
);

CREATE TABLE models (
	session   INTEGER NOT NULL REFERENCES sessions,
	answered  INTEGER NOT NULL,
	provider  TEXT NOT NULL,
	name      TEXT NOT NULL,
	requested TEXT NOT NULL
);
CREATE INDEX models_by_session ON models (session);
`

func createTables(db *database.DB) error {
	return db.Write(func() error { return db.Script(fmt.Sprintf("%s PRAGMA user_version = %d", schema, format)) })
}

var (
	errNewer      = errors.New("written by a newer pi-metrics, so it is left untouched; update pi-metrics to use it")
	errNotHistory = errors.New("not a history of pi-metrics, nor a session of Pi")
)

// checkFormat returns nil if the history is in the current format.
func checkFormat(db *database.DB, path string) error {
	stored, err := formatOf(db, path)
	switch {
	case err != nil:
		return err
	case stored == 0:
		return errEmpty
	case stored < format:
		return errOld
	}
	hasChecksums, err := db.HasChecksums()
	if err == nil && !hasChecksums {
		return database.ErrDamaged
	}
	return err
}

// formatOf returns a database's format, or errNewer.
func formatOf(db *database.DB, path string) (int64, error) {
	var stored int64
	err := db.One("PRAGMA user_version", nil, &stored)
	// A newer format may keep its checksums in another way, and so look damaged. But if its
	// number differs from ours in a single bit, that bit is more likely to have been damaged.
	if database.IsDamage(err) {
		claimed, _ := readHeader(path)
		if claimed > format && bits.OnesCount64(uint64(claimed^format)) > 1 {
			return claimed, errNewer
		}
	}
	if stored > format {
		return stored, errNewer
	}
	return stored, err
}

// readHeader reads the format from the start of a file, and reports whether that is a file of SQLite's.
func readHeader(path string) (stored int64, isSQLite bool) {
	file, err := os.Open(path)
	if err != nil {
		return 0, false
	}
	defer file.Close()
	var header [64]byte
	if _, err := io.ReadFull(file, header[:]); err != nil || !strings.HasPrefix(string(header[:]), "SQLite format 3\x00") {
		return 0, false
	}
	const userVersionOffset = 60
	return int64(int32(binary.BigEndian.Uint32(header[userVersionOffset:]))), true
}

// The topics of notes.
const (
	sumsNote   = "sums"   // the tally.Version that made the sums
	repairNote = "repair" // a warning that no report has shown yet
)

func (h *connection) note(topic string) (text string, err error) {
	err = h.One("SELECT text FROM notes WHERE topic = ?", []any{topic}, &text)
	return text, err
}

func (h *connection) setNote(topic, text string) error {
	return h.Exec("REPLACE INTO notes VALUES (?, ?)", topic, text)
}
