package oldformat

import (
	"cmp"
	"encoding/binary"
	"encoding/json"
	"math"
	"os"
	"slices"
	"strings"
	"time"

	"pi-metrics/internal/database"
	"pi-metrics/internal/family"
	"pi-metrics/internal/run"
	"pi-metrics/internal/sessions"
	"pi-metrics/internal/speed"
	"pi-metrics/internal/usage"
)

// Read1 reads format 1. That appended charges in packed batches, as often as it met
// them, and decided at each report which of them counted. A deleted session must keep
// the totals that it had, so this decides once more, by the same rules.
func Read1(from *database.Salvage, to Destination) error {
	r := reader1{from: from, to: to, sessions: map[int64]*session1{}, runOf: map[uint64]time.Time{}, seen: usage.TakenIDs{}}
	if err := from.Note(from.DB.CheckPages()); err != nil {
		return err
	}
	for _, step := range []func() error{r.readSessions, r.readRuns, r.readBatches} {
		if err := step(); err != nil {
			return err
		}
	}
	return readFiles(from, to)
}

type reader1 struct {
	from     *database.Salvage
	to       Destination
	sessions map[int64]*session1
	runOf    map[uint64]time.Time // for the extras of watched runs, by their IDs
	seen     usage.TakenIDs
	reports  reports1
}

type session1 struct {
	sessions.Info
	files      []family.File
	fileExists bool
	entries    []sessions.Entry
}

// isTranscript reports whether s was a file with no header, which that format took for a session.
func (s *session1) isTranscript() bool { return s.fileExists && s.Dir == "" && s.Began.IsZero() }

func (r *reader1) readSessions() error {
	type name struct{ id, dir string }
	byName := map[name]*session1{}
	var number int64
	var n name
	err := r.from.EachRow("sessions", "id, name, project", []any{&number, &n.id, &n.dir}, func() error {
		r.sessions[number] = &session1{ID: n.id, Dir: n.dir}
		byName[n] = r.sessions[number]
		return nil
	})
	if err != nil {
		return err
	}

	var path string
	var progress struct {
		Header struct {
			ID, Project string
			Began       time.Time
		}
	}
	return r.from.Each("SELECT path, progress FROM files", nil, []any{&path, database.JSON(&progress)}, func() error {
		s := byName[name{progress.Header.ID, progress.Header.Project}]
		if s == nil {
			return nil
		}
		s.Began = database.TimeOf(database.Millis(progress.Header.Began))
		s.files = append(s.files, family.FileOf(path, "", family.NoFiles))
		_, err := os.Stat(path)
		s.fileExists = s.fileExists || err == nil && r.to.IsOwn()
		return nil
	})
}

// session stands in for one whose row is lost, so that its usage still counts.
func (r *reader1) session(number int64) *session1 {
	if r.sessions[number] == nil {
		r.from.Damaged = true
		r.sessions[number] = &session1{ID: "unknown"}
	}
	return r.sessions[number]
}

// basisNames replaces the numbers that format 1 had for the bases of a rate.
var basisNames = strings.NewReplacer(
	`"basis":0}`, `"basis":"absent"}`, `"basis":1}`, `"basis":"floor"}`,
	`"basis":2}`, `"basis":"estimated"}`, `"basis":3}`, `"basis":"measured"}`,
)

func (r *reader1) readRuns() error {
	var number int64
	var text string
	return r.from.EachRow("runs", "session, record", []any{&number, &text}, func() error {
		s := r.session(number)
		w := sessions.WatchedRun{Session: sessions.Header{ID: s.ID, Dir: s.Dir, Began: s.Began}, Record: new(run.Record)}
		if json.Unmarshal([]byte(basisNames.Replace(text)), w.Record) != nil {
			r.from.Damaged = true
			return nil //nolint:nilerr // The other runs still count.
		}
		for _, e := range w.Entries() {
			r.runOf[e.ID] = e.Run
		}
		w.Record.Shown = shownRate1(w.Record.Turns)
		return r.to.AddRun(w, true)
	})
}

// shownRate1 returns the rate that the line showed in that release. It left out doubtful
// responses unless they were most of the run, or proved that the rate was higher.
func shownRate1(turns []run.Turn) speed.Rate {
	byBasis := map[speed.Basis]speed.Rate{}
	for _, t := range turns {
		byBasis[t.Rate.Basis] = byBasis[t.Rate.Basis].Add(t.Rate)
	}
	rate := byBasis[speed.Measured]
	for _, doubtful := range []speed.Rate{byBasis[speed.Estimated], byBasis[speed.Floor]} {
		provesHigher := doubtful.Basis == speed.Floor && doubtful.PerSecond() > rate.PerSecond()*1.1
		isMostOfRun := rate.Tokens < min(200, doubtful.Tokens*0.05)
		if provesHigher || isMostOfRun {
			rate = rate.Add(doubtful)
		}
	}
	return rate
}

// A batch1 is charges of one session, source and model.
type batch1 struct {
	rowid, session, began int64
	watched               bool
	source                usage.Source
	provider, model       string
}

// rank puts responses last, when all reports are known, and what was watched before what was read.
func (b batch1) rank() int {
	rank := 0
	if b.source == usage.Response {
		rank += 2
	}
	if !b.watched {
		rank++
	}
	return rank
}

// readBatches keeps the first copy of each charge: one that was watched, or else that of the oldest session.
func (r *reader1) readBatches() error {
	var batches []batch1
	var b batch1
	dest := []any{&b.rowid, &b.session, &b.began, &b.watched, (*string)(&b.source), &b.provider, &b.model}
	err := r.from.EachRow("batches", "rowid, session, began, watched, source, provider, model", dest, func() error {
		batches = append(batches, b)
		return nil
	})
	if err != nil {
		return err
	}
	slices.SortStableFunc(batches, func(a, b batch1) int { return cmp.Or(cmp.Compare(a.rank(), b.rank()), cmp.Compare(a.began, b.began)) })

	lastBatch := map[int64]int{}
	for i, b := range batches {
		lastBatch[b.session] = i
	}
	for i, b := range batches {
		s := r.session(b.session)
		if err := r.readBatch(s, b); err != nil {
			return err
		}
		if lastBatch[b.session] == i {
			if err := r.store(s); err != nil {
				return err
			}
		}
	}

	unmatched := r.reports.unmatched()
	for _, report := range unmatched {
		report.session.entries = append(report.session.entries, report.Entry)
	}
	for _, report := range unmatched {
		if err := r.store(report.session); err != nil {
			return err
		}
	}
	return nil
}

func (r *reader1) readBatch(s *session1, b batch1) error {
	if s.isTranscript() {
		return nil
	}
	var packed []byte
	if err := r.from.Note(r.from.DB.One("SELECT charges FROM batches WHERE rowid = ?", []any{b.rowid}, &packed)); err != nil {
		return err
	}
	for len(packed) > 0 {
		e, ok := unpack1(&packed, b)
		if !ok {
			r.from.Damaged = true
			break
		}
		// Two charges that were each watched are two, however alike.
		if r.seen[e.ID] && !b.watched {
			continue
		}
		e.ID = r.seen.Take(e.ID)
		e.Run = r.runOf[e.ID]
		if b.source.IsReport() {
			r.reports.hold(s, e)
			continue
		}
		if b.source == usage.Response {
			r.reports.match(s, &e.Charge)
		}
		s.entries = append(s.entries, e)
	}
	return nil
}

// store adds the entries that have gathered for a session. That format counted a
// response again when its line was edited. If the file still exists, such doubles
// are dropped, and reading the file brings back any that really are two.
func (r *reader1) store(s *session1) error {
	entries := s.entries
	s.entries = nil
	if len(entries) == 0 {
		return nil
	}
	if s.fileExists {
		type likeness struct {
			at     int64
			source usage.Source
			counts usage.Counts
		}
		seen := map[likeness]bool{}
		entries = slices.DeleteFunc(entries, func(e sessions.Entry) bool {
			key := likeness{e.At.UnixMilli(), e.Source, e.Counts()}
			isDouble := seen[key]
			seen[key] = true
			return isDouble
		})
	}
	return r.to.AddSession(s.Info, s.files, entries)
}

// unpack1 takes one charge, which is eleven unsigned varints, and reports whether it is sound.
func unpack1(packed *[]byte, b batch1) (e sessions.Entry, ok bool) {
	var n [11]uint64
	for i := range n {
		value, size := binary.Uvarint(*packed)
		if size <= 0 {
			return e, false
		}
		n[i] = value
		*packed = (*packed)[size:]
	}
	e.Charge = usage.Charge{
		ID: n[0], Source: b.source, Provider: b.provider, Model: b.model,
		At: database.TimeOf(int64(n[1])), Took: time.Duration(n[2]) * time.Millisecond,
		Input: int64(n[3]), Output: int64(n[4]), CacheRead: int64(n[5]), CacheWrite: int64(n[6]), Reasoning: int64(n[7]),
		Cost: math.Float64frombits(n[8]),
	}
	e.Origin = sessions.FromOldHistory
	if b.source == usage.Response {
		e.Stop = run.Completed
	}
	if b.watched {
		e.Watched = &sessions.Timing{TTFT: time.Duration(n[9])}
		if tps := math.Float64frombits(n[10]); tps > 0 {
			took := time.Duration(float64(e.Output) / tps * float64(time.Second))
			e.Watched.Rate = speed.Rate{Tokens: float64(e.Output), Time: took, Basis: speed.Measured}
		}
	}
	// An ID of 0 comes from a page of zeros.
	return e, e.ID != 0 && e.Cost >= 0 && !math.IsInf(e.Cost, 0)
}
