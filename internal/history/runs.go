package history

import (
	"cmp"
	"encoding/json"
	"errors"
	"slices"
	"time"

	"pi-metrics/internal/run"
	"pi-metrics/internal/sessions"
	"pi-metrics/internal/speed"
	"pi-metrics/internal/usage"
)

// Record adds runs to the history: all of them, or with an error none.
func (s Store) Record(runs []sessions.WatchedRun) error {
	return s.use(recordWait, func(h *database) error {
		release, _ := hold(h.path, recording, shared, time.Second)
		defer release()
		return h.write(func() error {
			for _, w := range runs {
				w.File = sessions.Canonical(w.File)
				if err := h.record(w, true, true); err != nil {
					return err
				}
				// Later imports then find the file, wherever it lies.
				if err := h.exec("INSERT OR IGNORE INTO files (path) VALUES (?)", w.File); err != nil {
					return err
				}
			}
			return nil
		})
	})
}

// began returns when the run's first request did, which its file tells too.
func beganOf(w sessions.WatchedRun) time.Time {
	if len(w.Record.Turns) > 0 {
		return w.Record.Turns[0].At
	}
	return w.Record.Finished.Add(-w.Record.Elapsed)
}

// record stores a run. One that is not fresh comes from a history, which has
// settled what counts besides its responses.
func (h *database) record(w sessions.WatchedRun, here, fresh bool) error {
	s, r := sessionOf(w.Session, w.File), w.Record
	if _, err := h.register(s, false); err != nil {
		return err
	}
	text, err := json.Marshal(w)
	if err != nil {
		return err
	}
	spent := func(on run.Activity) int64 { return r.Spent(on).Milliseconds() }
	added, err := h.change("INSERT OR IGNORE INTO runs VALUES (NULL, ?, ?, ?, ?, ?, ?, ?, ?, ?, ?)",
		s.Row, millis(beganOf(w)), millis(r.Finished), here, r.Elapsed.Milliseconds(), r.ModelTime().Milliseconds(),
		spent(run.Tools), spent(run.Retrying), spent(run.Dialog), string(text))
	if err == nil && added > 0 {
		err = h.touch(s.Row)
	}
	if err != nil {
		return err
	}

	rows := rowsOfRun(w, fresh)
	if fresh && len(rows) > 0 {
		if err := h.findMisses(s, rows); err != nil {
			return err
		}
	}
	return h.put(s, rows, elsewhere)
}

func rowsOfRun(w sessions.WatchedRun, withExtras bool) (rows []row) {
	for _, t := range w.Record.Turns {
		r := row{Entry: sessions.Entry{Charge: t.Charge, Stop: t.Stop, Calls: t.Calls, ToolTime: t.ToolTime, Backoff: t.Backoff}}
		if r.Took = cmp.Or(t.Took, t.Duration); t.Stop == run.Completed {
			r.ttft = t.TTFT
		}
		if t.Rate.Basis == speed.Measured {
			r.rate = t.Rate
		}
		rows = append(rows, r)
	}
	for i := 0; withExtras && i < len(w.Record.Extras); i++ {
		rows = append(rows, row{Entry: sessions.Entry{Charge: w.Record.Extras[i]}})
	}
	seen := map[uint64]bool{}
	for i := range rows {
		r := &rows[i]
		for seen[r.ID] { // twins are numbered as in a file
			r.ID++
		}
		seen[r.ID], r.watched = true, true
		if len(w.Record.Turns) > 0 && r.Source != usage.Warming {
			r.Run = beganOf(w)
		}
	}
	slices.SortStableFunc(rows, func(a, b row) int { return a.At.Compare(b.At) })
	return rows
}

// restoreTimings gives rows the timings that a run's record has for them. They
// have none of their own if their file was without them for a while.
func (h *database) restoreTimings(s *sessions.Info, rows []row) error {
	if len(rows) == 0 {
		return nil
	}
	const query = "SELECT record FROM runs WHERE session = ? AND finished >= ? AND run <= ?"
	texts, err := column[[]byte](h, query, s.Row, rows[0].key().at, rows[len(rows)-1].key().at)
	var watched []row
	for _, text := range texts {
		if w, err := parseRun(text); err == nil {
			watched = append(watched, rowsOfRun(w, false)...)
		}
	}
	pairs, _, _ := pair(watched, rows)
	for _, p := range pairs {
		*p.stored = p.merged(elsewhere)
	}
	return err
}

// findMisses marks the rows' cache misses, in case their file is deleted unread.
func (h *database) findMisses(s *sessions.Info, rows []row) error {
	before, err := h.rows("session = ? AND at < ? ORDER BY at DESC LIMIT 10", s.Row, rows[0].key().at)
	slices.Reverse(before)
	var entries []sessions.Entry
	for _, r := range slices.Concat(before, rows) {
		entries = append(entries, r.Entry)
	}
	sessions.FindMisses(entries)
	for i := range rows {
		rows[i].Miss = entries[len(before)+i].Miss
	}
	return err
}

func (h *database) watchedTimes(session int64) (map[int64]run.Times, error) {
	var (
		byRun = map[int64]run.Times{}
		began int64
		t     = run.Times{}
		parts = []*time.Duration{&t.Elapsed, &t.ModelTime, &t.ToolTime, &t.Retrying, &t.Dialogs}
	)
	const query = "SELECT run, elapsed, model, tools, retries, dialog FROM runs WHERE session = ?"
	return byRun, h.each(query, []any{session}, []any{&began, parts[0], parts[1], parts[2], parts[3], parts[4]}, func() error {
		for _, d := range parts {
			*d *= time.Millisecond
		}
		byRun[began] = t
		return nil
	})
}

var errBadRun = errors.New("the run cannot be read")

func parseRun(text []byte) (w sessions.WatchedRun, err error) {
	if json.Unmarshal(text, &w) != nil || w.Record == nil {
		return w, errBadRun
	}
	return w, nil
}

// watched returns the run that a WHERE clause picks first, or nil.
func (h *database) watched(where string, args ...any) (*sessions.WatchedRun, error) {
	texts, err := column[[]byte](h, "SELECT record FROM runs WHERE "+where+" LIMIT 1", args...)
	if err != nil || len(texts) == 0 {
		return nil, err
	}
	w, err := parseRun(texts[0])
	return &w, err
}

// Last returns the run that was recorded last, or nil if there is none. With a
// session's id, it is the last of that session.
func (s Store) Last(session string) (last *sessions.WatchedRun, err error) {
	if !s.Exists() {
		return nil, nil
	}
	s.Warn = once(s.Warn)
	err = s.useOrCopy(func(h *database) (err error) {
		if session == "" {
			last, err = h.watched("true ORDER BY here DESC, id DESC")
		} else {
			last, err = h.watched("session IN (SELECT id FROM sessions WHERE uuid = ?) ORDER BY id DESC", session)
		}
		return err
	})
	return last, err
}
