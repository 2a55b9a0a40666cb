package history

import (
	"cmp"
	"encoding/binary"
	"encoding/json"
	"math"
	"os"
	"slices"
	"strings"
	"time"

	"pi-metrics/internal/family"
	"pi-metrics/internal/run"
	"pi-metrics/internal/sessions"
	"pi-metrics/internal/speed"
	"pi-metrics/internal/usage"
)

// Format 1 appended charges in packed batches, as often as it met them, and
// decided at each read which of them counted. A deleted session must keep the
// totals that it had, so this file decides once more, by the same rules.

// A batch1 is charges of one source and model.
type batch1 struct {
	rowid, session, began int64
	watched               bool
	payee
}

type reader1 struct {
	*merger
	sessions map[int64]*sessions.Info
	runOf    map[uint64]time.Time // for the charges of watched runs that are no responses
	seen     map[uint64]struct{}
	claims   claims1
	// bogus are files with no header, which are no sessions: transcripts of them, mostly.
	bogus map[*sessions.Info]bool
}

func (m *merger) format1() error {
	r := reader1{merger: m, sessions: map[int64]*sessions.Info{}, runOf: map[uint64]time.Time{}, seen: map[uint64]struct{}{}, bogus: map[*sessions.Info]bool{}}
	var verdict string
	if err := m.passDamage(m.from.one("PRAGMA quick_check(1)", nil, &verdict)); err != nil {
		return err
	}
	m.damaged = m.damaged || verdict != "ok"
	for _, step := range []func() error{r.readSessions, r.readRuns, r.readBatches, m.files} {
		if err := step(); err != nil {
			return err
		}
	}
	return nil
}

func (r *reader1) readSessions() error {
	type name struct{ id, dir string }
	var (
		byName = map[name]*sessions.Info{}
		row    int64
		n      name
	)
	err := r.each("sessions", "id, name, project", []any{&row, &n.id, &n.dir}, func() error {
		r.sessions[row] = &sessions.Info{ID: n.id, Dir: n.dir}
		byName[n] = r.sessions[row]
		return nil
	})
	if err != nil {
		return err
	}
	var (
		path     string
		progress []byte
	)
	return r.passDamage(r.from.each("SELECT path, progress FROM files", nil, []any{&path, &progress}, func() error {
		var p struct {
			Header struct {
				ID, Project string
				Began       time.Time
			}
		}
		if json.Unmarshal(progress, &p) == nil && byName[name{p.Header.ID, p.Header.Project}] != nil {
			s := byName[name{p.Header.ID, p.Header.Project}]
			s.Began, s.Handle = timeOf(millis(p.Header.Began)), family.Handle(path)
			s.Folder = family.Folder(path, func(string) bool { return false })
			if _, err := os.Stat(path); err == nil && r.own && s.Dir == "" && s.Began.IsZero() {
				r.bogus[s] = true
			}
		}
		return nil
	}))
}

// session stands in for one whose row is lost, so that its usage still counts.
func (r *reader1) session(row int64) *sessions.Info {
	if r.sessions[row] == nil {
		r.damaged, r.sessions[row] = true, &sessions.Info{ID: "unknown"}
	}
	return r.sessions[row]
}

// Format 1 numbered the bases of a rate.
var bases1 = strings.NewReplacer(`"basis":0}`, `"basis":"absent"}`, `"basis":1}`, `"basis":"floor"}`, `"basis":2}`, `"basis":"estimated"}`, `"basis":3}`, `"basis":"measured"}`)

func (r *reader1) readRuns() error {
	var (
		session int64
		text    string
	)
	return r.runs("runs", "session, record", []any{&session, &text}, func() (sessions.WatchedRun, bool, error) {
		s := r.session(session)
		w := sessions.WatchedRun{Session: sessions.Header{ID: s.ID, Dir: s.Dir, Began: s.Began}, Record: new(run.Record)}
		err := json.Unmarshal([]byte(bases1.Replace(text)), w.Record)
		for i := 0; len(w.Record.Turns) > 0 && i < len(w.Record.Extras); i++ {
			r.runOf[w.Record.Extras[i].ID] = beganOf(w)
		}
		w.Record.Shown = rate1(w.Record.Turns)
		return w, true, err
	})
}

// rate1 leaves out doubtful responses as long as the better ones can speak for them.
func rate1(turns []run.Turn) speed.Rate {
	byBasis := map[speed.Basis]speed.Rate{}
	for _, t := range turns {
		byBasis[t.Rate.Basis] = byBasis[t.Rate.Basis].Add(t.Rate)
	}
	rate := byBasis[speed.Measured]
	for _, worse := range []speed.Rate{byBasis[speed.Estimated], byBasis[speed.Floor]} {
		if worse.Basis == speed.Floor && worse.PerSecond() > rate.PerSecond()*1.1 || rate.Tokens < min(200, worse.Tokens*0.05) {
			rate = rate.Add(worse)
		}
	}
	return rate
}

// readBatches keeps the first copy of each charge: one that was watched, or else
// that of the oldest session. Responses come last, when all claims are known.
func (r *reader1) readBatches() error {
	var (
		batches []batch1
		b       batch1
	)
	err := r.each("batches", "rowid, session, began, watched, source, provider, model",
		[]any{&b.rowid, &b.session, &b.began, &b.watched, &b.source, &b.provider, &b.model}, func() error {
			batches = append(batches, b)
			return nil
		})
	if err != nil {
		return err
	}
	slices.SortStableFunc(batches, func(a, b batch1) int {
		return cmp.Or(falseFirst(a.source == usage.Response, b.source == usage.Response), falseFirst(!a.watched, !b.watched), cmp.Compare(a.began, b.began))
	})
	if err := eachInSteps(r.into, batches, r.readBatch); err != nil {
		return err
	}
	return eachInSteps(r.into, r.claims.unmatched(), func(c *claim1) error { return r.put(c.session, []row{c.row}) })
}

func (r *reader1) readBatch(b batch1) error {
	s := r.session(b.session)
	if r.bogus[s] {
		return nil
	}
	var packed []byte
	if err := r.passDamage(r.from.one("SELECT charges FROM batches WHERE rowid = ?", []any{b.rowid}, &packed)); err != nil {
		return err
	}
	var rows []row
	for len(packed) > 0 {
		charge, ok := unpack1(&packed, &b)
		if !ok {
			r.damaged = true
			break
		}
		if !r.isNew(&charge) {
			continue
		}
		charge.Run = r.runOf[charge.ID]
		if b.source.Claims() {
			r.claims.hold(s, charge)
			continue
		}
		if b.source == usage.Response {
			r.claims.match(s, &charge.Charge)
		}
		rows = append(rows, charge)
	}
	return r.put(s, rows)
}

// isNew marks a charge as seen. Two that were each watched are two, however alike.
func (r *reader1) isNew(charge *row) bool {
	for n := len(r.seen); ; charge.ID++ {
		if r.seen[charge.ID] = struct{}{}; len(r.seen) > n || !charge.watched {
			return len(r.seen) > n
		}
	}
}

// unpack1 takes a charge, which is eleven unsigned varints. An ID of 0 is a page of zeros.
func unpack1(packed *[]byte, b *batch1) (r row, ok bool) {
	var n [11]uint64
	for i := range n {
		var size int
		if n[i], size = binary.Uvarint(*packed); size <= 0 {
			return r, false
		}
		*packed = (*packed)[size:]
	}
	r = row{watched: b.watched, settled: true, ttft: time.Duration(n[9])}
	r.Charge = usage.Charge{
		ID: n[0], Source: b.source, Provider: b.provider, Model: b.model,
		At: time.UnixMilli(int64(n[1])), Took: time.Duration(n[2]) * time.Millisecond,
		Usage: usage.Usage{
			Input: int64(n[3]), Output: int64(n[4]), CacheRead: int64(n[5]), CacheWrite: int64(n[6]), Reasoning: int64(n[7]),
			Cost: math.Float64frombits(n[8]),
		},
	}
	if tps := math.Float64frombits(n[10]); tps > 0 {
		r.rate = speed.Rate{Tokens: float64(r.Output), Time: time.Duration(float64(r.Output) / tps * float64(time.Second)), Basis: speed.Measured}
	}
	return r, r.ID != 0 && r.Cost >= 0 && !math.IsInf(r.Cost, 0)
}
