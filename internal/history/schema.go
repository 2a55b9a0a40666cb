package history

import (
	"errors"
	"fmt"
)

// firstFormat is the first that migrations make. Format 1 had no table in common
// with it, and is read by format1.go.
const firstFormat = 2

// migrations[i] makes format firstFormat+i. A step that has been released is
// never edited: add another, and a history that it wrote to testdata. run.Times are
// Unix milliseconds, lengths of time milliseconds, and costs US dollars.
var migrations = []string{`
CREATE TABLE sessions (
	id      INTEGER PRIMARY KEY,
	uuid    TEXT NOT NULL, -- Pi's id
	dir     TEXT NOT NULL,
	project TEXT NOT NULL, -- the repository that dir was in when it was first seen
	name    TEXT NOT NULL,
	began   INTEGER NOT NULL,
	handle  TEXT NOT NULL, -- these three are those of family.Candidate
	folder  TEXT NOT NULL,
	origin  TEXT NOT NULL,
	UNIQUE (uuid, dir)
);
CREATE INDEX sessions_by_handle ON sessions (handle);
CREATE INDEX sessions_by_folder ON sessions (folder) WHERE folder != '';
CREATE INDEX sessions_by_origin ON sessions (origin) WHERE origin != '';

CREATE TABLE payees (
	id       INTEGER PRIMARY KEY,
	source   TEXT NOT NULL,
	provider TEXT NOT NULL,
	model    TEXT NOT NULL,
	UNIQUE (source, provider, model)
);

-- Each charge once, with the session that made it.
CREATE TABLE charges (
	at               INTEGER NOT NULL,
	id               INTEGER NOT NULL,
	session          INTEGER NOT NULL REFERENCES sessions,
	payee            INTEGER NOT NULL REFERENCES payees,
	took             INTEGER NOT NULL,
	figures          BLOB NOT NULL, -- its run, counts, costs and tool calls, packed by row.go
	stop             TEXT NOT NULL DEFAULT '', -- empty if completed
	failure          TEXT NOT NULL DEFAULT '',
	backoff          INTEGER NOT NULL DEFAULT 0,
	miss             TEXT NOT NULL DEFAULT '',
	miss_cost        REAL NOT NULL DEFAULT 0,
	ttft             REAL NOT NULL DEFAULT 0,
	timed_tokens     REAL NOT NULL DEFAULT 0, -- of a measured rate
	timed_time       REAL NOT NULL DEFAULT 0,
	claim            TEXT NOT NULL DEFAULT '', -- JSON, for what another session may hold too
	filed            INTEGER NOT NULL DEFAULT 1, -- read from a session file
	watched          INTEGER NOT NULL DEFAULT 0,
	settled          INTEGER NOT NULL DEFAULT 0, -- from format 1, and counts as it did there
	inherited        INTEGER NOT NULL DEFAULT 0, -- older than its session, so a fork's copy
	PRIMARY KEY (at, id)
) WITHOUT ROWID;
CREATE INDEX charges_by_session ON charges (session);
CREATE INDEX claims ON charges (at) WHERE claim != '';
CREATE INDEX copies ON charges (at) WHERE inherited;

-- sessions.WatchedRun runs, in the order in which they were recorded.
CREATE TABLE runs (
	id       INTEGER PRIMARY KEY,
	session  INTEGER NOT NULL REFERENCES sessions,
	run      INTEGER NOT NULL,
	finished INTEGER NOT NULL,
	here     INTEGER NOT NULL, -- 0 if from another history
	elapsed  INTEGER NOT NULL,
	model    INTEGER NOT NULL,
	tools    INTEGER NOT NULL,
	retries  INTEGER NOT NULL,
	dialog   INTEGER NOT NULL,
	record   TEXT NOT NULL, -- JSON
	UNIQUE (session, run, finished)
);
CREATE INDEX runs_in_order ON runs (here);

-- Session files as they were when they were read.
CREATE TABLE files (
	path     TEXT PRIMARY KEY,
	size     INTEGER NOT NULL DEFAULT -1,
	modified INTEGER NOT NULL DEFAULT 0, -- Unix nanoseconds
	session  INTEGER REFERENCES sessions,
	charges  INTEGER NOT NULL DEFAULT 0, -- how many; -1 if that has been lost
	hash     INTEGER NOT NULL DEFAULT 0, -- of their ids
	latest   INTEGER NOT NULL DEFAULT 0, -- the time of the last
	faults   TEXT NOT NULL DEFAULT ''    -- JSON
) WITHOUT ROWID;
CREATE INDEX faulty_files ON files (path) WHERE faults != '';

CREATE TABLE notes (
	topic TEXT PRIMARY KEY,
	text  TEXT NOT NULL
) WITHOUT ROWID;

-- The rest is worked out from the above. To change how, empty it and mark each session stale.

CREATE TABLE pending (
	session INTEGER PRIMARY KEY REFERENCES sessions,
	changed INTEGER NOT NULL, -- its parents have yet to be marked stale
	stale   INTEGER NOT NULL  -- its kin and sums are out of date
);

-- A parent's subagents, and those that it names and that have not been seen.
CREATE TABLE kin (
	parent INTEGER NOT NULL REFERENCES sessions,
	child  INTEGER REFERENCES sessions,
	handle TEXT
);
CREATE INDEX kin_by_parent ON kin (parent);
CREATE INDEX kin_by_child ON kin (child);
CREATE INDEX kin_by_handle ON kin (handle);

-- What counts of a session on a day in UTC, packed by sums.go.
CREATE TABLE sums (
	day     INTEGER NOT NULL,
	session INTEGER NOT NULL REFERENCES sessions,
	latest  INTEGER NOT NULL,
	tallies BLOB NOT NULL
);
CREATE INDEX sums_by_day ON sums (day);
CREATE INDEX sums_by_session ON sums (session);

-- How many rows of sums each day has. SQLite may pass over a spoiled page without a word.
CREATE TABLE days (day INTEGER PRIMARY KEY, sums INTEGER NOT NULL);
CREATE TRIGGER sums_added AFTER INSERT ON sums BEGIN
	INSERT INTO days VALUES (new.day, 1) ON CONFLICT DO UPDATE SET sums = sums + 1;
END;
CREATE TRIGGER sums_removed AFTER DELETE ON sums BEGIN
	UPDATE days SET sums = sums - 1 WHERE day = old.day;
END;
`}

var (
	errNewer      = errors.New("written by a newer pi-metrics, so it is left untouched; update pi-metrics to use it")
	errFormat1    = errors.New("the history is in format 1")
	errNotHistory = errors.New("not a history of pi-metrics")
)

func currentFormat() int { return firstFormat + len(migrations) - 1 }

func (h *database) format() (format int, err error) {
	err = h.one("PRAGMA user_version", nil, &format)
	switch {
	case format > currentFormat():
		return format, errNewer
	case format == 1:
		return format, errFormat1
	case format < 0:
		return format, errDamaged
	}
	return format, err
}

func (h *database) migrate() error {
	if format, err := h.format(); err != nil || format == currentFormat() {
		return err
	}
	// Larger pages save an import many writes. This does nothing to a file that has any.
	if err := h.script("PRAGMA page_size = 16384"); err != nil {
		return err
	}
	return h.write(func() error {
		// Another process may have been first.
		format, err := h.format()
		if err != nil {
			return err
		}
		for _, step := range migrations[max(0, format-firstFormat+1):] {
			if err := h.script(step); err != nil {
				return err
			}
		}
		return h.script(fmt.Sprintf("PRAGMA user_version = %d", currentFormat()))
	})
}
