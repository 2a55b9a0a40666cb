package history

import (
	"pi-metrics/internal/database"
	"pi-metrics/internal/family"
	"pi-metrics/internal/history/oldformat"
	"pi-metrics/internal/merge"
	"pi-metrics/internal/sessions"
)

// These say whose a history or a run is. Only this machine's own history knows the
// paths of its session files, and which run was the last.
const (
	thisMachine  = true
	otherMachine = false
)

// addHistory adds all that can be read of the history at path, in any format. It returns
// errPartlyRead if that was not everything.
func (h *connection) addHistory(path string, isThisMachine bool) error {
	if _, isSQLite := readHeader(path); !isSQLite {
		return errNotHistory
	}
	db, err := database.Open(path, 0)
	if err != nil {
		return err
	}
	defer db.Close()
	// With this, SQLite reads what is left of a file that has been cut short.
	if err := db.Script("PRAGMA writable_schema = on"); err != nil {
		return err
	}
	from := &database.Salvage{DB: db}
	read, err := readerFor(db, path)
	if err != nil {
		return err
	}

	err = h.Write(func() error { return read(from, copier{h, isThisMachine}) })
	if err == nil && from.Damaged {
		return errPartlyRead
	}
	return err
}

type historyReader func(from *database.Salvage, to oldformat.Destination) error

// readerFor picks the reader of a history's format. Any program may number its
// files as we do, so a table of that format has to be there too.
func readerFor(db *database.DB, path string) (historyReader, error) {
	stored, err := formatOf(db, path)
	if err != nil {
		return nil, err
	}
	read, table := historyReader(readCurrent), "session_files"
	switch stored {
	case 1:
		read, table = oldformat.Read1, "batches"
	case 2:
		read, table = oldformat.Read2, "payees"
	}
	hasTable, err := db.HasTable(table)
	if err == nil && (!hasTable || stored <= 0) {
		err = errNotHistory
	}
	return read, err
}

// A copier stores what is read of another history.
type copier struct {
	h             *connection
	isThisMachine bool
}

func (c copier) IsOwn() bool { return c.isThisMachine }

func (c copier) AddSession(seen sessions.Info, files []family.File, entries []sessions.Entry) error {
	// A repair reads the backup first, and then the history, which is newer.
	s, err := c.h.register(seen, files, c.isThisMachine)
	if err != nil {
		return err
	}
	if _, err := c.h.add(merge.Reading{Session: s, Entries: entries, IsLatest: c.isThisMachine}); err != nil {
		return err
	}
	return c.h.CommitIfDue()
}

func (c copier) AddRun(w sessions.WatchedRun, wasRecordedThere bool) error {
	if err := c.h.recordCopy(w, wasRecordedThere && c.isThisMachine); err != nil {
		return err
	}
	return c.h.CommitIfDue()
}

func (c copier) AddFile(path string) error {
	if !c.isThisMachine {
		return nil
	}
	return c.h.rememberFile(path)
}

// readCurrent reads a history of the current format.
func readCurrent(from *database.Salvage, to oldformat.Destination) error {
	files := map[int64][]family.File{}
	var number int64
	var f family.File
	err := from.EachRow("session_files", "session, key, folder, parent", []any{&number, &f.Key, &f.Folder, &f.Parent}, func() error {
		files[number] = append(files[number], f)
		return nil
	})
	if err != nil {
		return err
	}

	byNumber := map[int64]sessions.Info{}
	var s sessions.Info
	err = from.EachRow("sessions", sessionColumns, sessionFields(&s), func() error {
		byNumber[s.Number] = s
		return to.AddSession(s, files[s.Number], nil)
	})
	if err != nil {
		return err
	}

	var encoded []byte
	err = from.EachRow("blocks", "session, entries", []any{&number, &encoded}, func() error {
		entries, err := sessions.DecodeEntries(encoded, nil)
		owner, isKnown := byNumber[number]
		from.Damaged = from.Damaged || err != nil || !isKnown
		// The usage of a session whose row is lost still counts. It goes without its
		// timings, so that the backup or the record of a run can give it back to its session.
		if !isKnown {
			owner = sessions.Info{ID: "unknown"}
			for i := range entries {
				entries[i].Watched = nil
			}
		}
		return to.AddSession(owner, nil, entries)
	})
	if err != nil {
		return err
	}
	return oldformat.ReadRunsAndFiles(from, to)
}
