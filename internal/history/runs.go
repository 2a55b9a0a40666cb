package history

import (
	"slices"

	"pi-metrics/internal/database"
	"pi-metrics/internal/family"
	"pi-metrics/internal/merge"
	"pi-metrics/internal/sessions"
	"pi-metrics/internal/usage"
)

// Record adds watched runs to the history: all of them, or with an error none. It
// leaves the sums to the next report, so that its cost does not grow with the session.
func (s Store) Record(runs []sessions.WatchedRun) error {
	return s.withHistory(recordWait, func(h *connection) error {
		return h.Write(func() error {
			for _, w := range runs {
				if err := h.recordNew(w); err != nil {
					return err
				}
			}
			return nil
		})
	})
}

func (h *connection) recordNew(w sessions.WatchedRun) error {
	w.File = sessions.Canonical(w.File)
	session, err := h.storeRun(w, thisMachine)
	if err != nil {
		return err
	}
	// A cache miss depends on the request before the run. That is in the run's own block, or in the block before it.
	const lastTwoBlocks = `WHERE session = ?1 AND slot IN (
		SELECT slot FROM blocks WHERE session = ?1 AND slot <= ?2 ORDER BY slot DESC LIMIT 2
	) ORDER BY slot`
	latest, err := h.entriesWhere(lastTwoBlocks, session.Number, slotOf(w.Began()))
	if err != nil {
		return err
	}
	var earlier []sessions.Entry
	for _, e := range latest {
		if e.At.Before(w.Began()) {
			earlier = append(earlier, *e)
		}
	}
	entries := w.Entries()
	sessions.FindMisses(earlier, entries)
	if _, err := h.add(merge.Reading{Session: session, Entries: entries}); err != nil {
		return err
	}
	return h.rememberFile(w.File)
}

// recordCopy adds a run from another history. That history's entries already say
// what counts of its extras, so only its responses are added.
func (h *connection) recordCopy(w sessions.WatchedRun, isThisMachine bool) error {
	session, err := h.storeRun(w, isThisMachine)
	if err != nil {
		return err
	}
	responses := slices.DeleteFunc(w.Entries(), func(e sessions.Entry) bool { return e.Source != usage.Response })
	_, err = h.add(merge.Reading{Session: session, Entries: responses})
	return err
}

func (h *connection) storeRun(w sessions.WatchedRun, isThisMachine bool) (*sessions.Info, error) {
	var files []family.File
	if w.File != "" {
		files = append(files, family.FileOf(w.File, w.Session.Parent, exists))
	}
	// The session's file knows more than the header that Pi had in memory.
	const isLatest = false
	session, err := h.register(infoOf(w.Session, w.File), files, isLatest)
	if err != nil || w.BetweenRuns {
		return session, err
	}
	return session, h.Exec("INSERT OR IGNORE INTO runs VALUES (?, ?, ?, ?, ?)", session.Number, w.Began(), w.Record.Finished, isThisMachine, database.JSON(&w))
}

// runWhere returns the first watched run that a clause picks, or nil.
func (h *connection) runWhere(clause string, args ...any) (*sessions.WatchedRun, error) {
	var w *sessions.WatchedRun
	err := h.One("SELECT record FROM runs "+clause+" LIMIT 1", args, database.JSON(&w))
	if err == nil && w != nil && w.Record == nil {
		return nil, database.ErrDamaged
	}
	return w, err
}

// Last returns the run that was recorded last, or nil if there is none. With a
// session's id and directory, it is the last of that session.
func (s Store) Last(id, dir string) (last *sessions.WatchedRun, err error) {
	if !s.Exists() {
		return nil, nil
	}
	s.Warn = warnOnce(s.Warn)
	err = s.withHistoryOrCopy(func(h *connection) error {
		var err error
		if id == "" {
			last, err = h.runWhere("ORDER BY here DESC, rowid DESC")
		} else {
			last, err = h.runWhere("WHERE session = (SELECT number FROM sessions WHERE id = ? ORDER BY dir != ? LIMIT 1) ORDER BY rowid DESC", id, dir)
		}
		return err
	})
	return last, err
}

// borrowTimings gives a scratch history the timings of those of its responses that
// the history at path has watched. Looking must change nothing, so a history that
// would need an upgrade or a repair first lends none.
func (h *connection) borrowTimings(path string) error {
	list, err := h.sessionsWhere("")
	if err != nil {
		return err
	}
	watched := watchedEntries(path, list)
	err = h.Write(func() error {
		for session, entries := range watched {
			if _, err := h.add(merge.Reading{Session: session, Entries: entries, OnlyKnown: true}); err != nil {
				return err
			}
		}
		return nil
	})
	if err != nil {
		return err
	}
	return h.refreshStale()
}

// watchedEntries returns what can be read of the watched entries that the history at path has for some sessions.
func watchedEntries(path string, list []*sessions.Info) map[*sessions.Info][]sessions.Entry {
	db, err := database.Open(path, recordWait)
	if err != nil {
		return nil
	}
	defer db.Close()
	if checkFormat(db, path) != nil {
		return nil
	}
	lender := &connection{DB: db}
	watched := map[*sessions.Info][]sessions.Entry{}
	for _, s := range list {
		entries, err := lender.entriesWhere("WHERE session = (SELECT number FROM sessions WHERE id = ? AND dir = ?)", s.ID, s.Dir)
		if err != nil {
			break
		}
		for _, e := range entries {
			if e.Watched != nil {
				watched[s] = append(watched[s], *e)
			}
		}
	}
	return watched
}
