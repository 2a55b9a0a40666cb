package history

import (
	"fmt"
	"math"
	"slices"
	"time"

	"pi-metrics/internal/database"
	"pi-metrics/internal/family"
	"pi-metrics/internal/run"
	"pi-metrics/internal/sessions"
	"pi-metrics/internal/tally"
	"pi-metrics/internal/usage"
)

// A View is the history at one moment. It is a summary.History.
type View struct {
	h        *connection
	sessions map[int64]*sessions.Info
	all      []*sessions.Info // nil until they are asked for
	runs     map[*sessions.Info][]time.Time
}

func newView(h *connection) *View {
	return &View{h: h, sessions: map[int64]*sessions.Info{}, runs: map[*sessions.Info][]time.Time{}}
}

// Sessions returns all sessions, the oldest first.
func (v *View) Sessions() ([]*sessions.Info, error) {
	var err error
	if v.all == nil {
		v.all, err = v.sessionsWhere("")
	}
	return slices.Clone(v.all), err
}

// parentQuery picks a subagent's parent, since several sessions may have asked for its result. The best
// is one that the subagent's own file points to, and then the last one that began before the subagent.
const parentQuery = `SELECT link.parent FROM subagents link
	JOIN sessions p ON p.number = link.parent
	JOIN sessions c ON c.number = link.child
	WHERE link.child = sessions.number
	ORDER BY NOT EXISTS (
		SELECT 1 FROM session_files cf JOIN session_files pf ON pf.key IN (cf.folder, cf.parent)
		WHERE cf.session = link.child AND pf.session = link.parent AND pf.key != ''
	), p.began > c.began, p.began DESC, p.id LIMIT 1`

// sessionsWhere returns the sessions that a clause picks, each with its Parent set. A session is
// the same pointer each time. The order is fixed, because floating-point sums depend on it.
func (v *View) sessionsWhere(clause string, args ...any) ([]*sessions.Info, error) {
	var (
		list    []*sessions.Info
		row     sessions.Info
		parent  int64
		parents = map[*sessions.Info]int64{}
	)
	const query = "SELECT " + sessionColumns + `, parent, between_runs FROM sessions
		LEFT JOIN subagents ON child = number AND parent = (` + parentQuery + ") "
	err := v.h.Each(query+clause+" ORDER BY began, id, dir", args, append(sessionFields(&row), &parent, &row.BetweenRuns), func() error {
		if v.sessions[row.Number] == nil {
			v.sessions[row.Number] = new(row)
			parents[v.sessions[row.Number]] = parent
		}
		list = append(list, v.sessions[row.Number])
		return nil
	})
	if err != nil {
		return nil, err
	}
	for _, s := range list {
		if err := v.setParent(s, parents[s]); err != nil {
			return nil, err
		}
	}
	return list, nil
}

func (v *View) setParent(s *sessions.Info, number int64) error {
	if number == 0 {
		return nil
	}
	if v.sessions[number] == nil {
		if _, err := v.sessionsWhere("WHERE number = ?", number); err != nil {
			return err
		}
	}
	// Edited files could make two sessions each other's subagent.
	parent := v.sessions[number]
	if parent != nil && !parent.Within(s) {
		s.Parent = parent
	}
	return nil
}

// Models returns each way in which a model was used.
func (v *View) Models() ([]tally.ModelUse, error) {
	var uses []tally.ModelUse
	var use tally.ModelUse
	const query = "SELECT DISTINCT provider, name, requested, answered FROM models"
	err := v.h.Each(query, nil, []any{&use.Provider, &use.Name, &use.Requested, &use.Answered}, func() error {
		uses = append(uses, use)
		return nil
	})
	return uses, err
}

// Tallies visits each tally in the scope, one session after another.
func (v *View) Tallies(scope tally.Scope, visit func(*sessions.Info, *tally.Tally)) error {
	list, err := v.sessionsIn(scope)
	if err != nil {
		return err
	}
	var d decoder
	for _, s := range list {
		err := d.each(v.h, s, func(t *tally.Tally) {
			if scope.Includes(t.At) {
				visit(s, t)
			}
		})
		if err != nil {
			return err
		}
	}
	return nil
}

// sessionsIn returns the sessions that may have tallies in the scope.
func (v *View) sessionsIn(scope tally.Scope) ([]*sessions.Info, error) {
	if scope.Sessions == nil {
		from, to := int64(math.MinInt64), int64(math.MaxInt64)
		if !scope.From.IsZero() {
			from = scope.From.UnixMilli()
		}
		if !scope.To.IsZero() {
			to = scope.To.UnixMilli()
		}
		return v.sessionsWhere("WHERE last >= ? AND first < ?", from, to)
	}

	var roots []int64
	for _, s := range scope.Sessions {
		roots = append(roots, s.Number)
	}
	list, err := v.sessionsWhere(`WHERE number IN (
		WITH RECURSIVE below (number) AS (SELECT value FROM json_each(?) UNION SELECT child FROM subagents JOIN below ON parent = number)
		SELECT number FROM below
	)`, database.JSON(&roots))
	return slices.DeleteFunc(list, func(s *sessions.Info) bool { return !slices.ContainsFunc(scope.Sessions, s.Within) }), err
}

// A decoder reads the tallies of one session after another, reusing its memory.
type decoder struct {
	encoded []byte
	tally   tally.Tally
}

func (d *decoder) each(h *connection, s *sessions.Info, visit func(*tally.Tally)) error {
	// A Pi may have recorded a new session since the sums were brought up to date.
	var hasSums bool
	if err := h.One("SELECT true, tallies FROM sums WHERE session = ?", []any{s.Number}, &hasSums, &d.encoded); err != nil || !hasSums {
		return err
	}
	if err := tally.Decode(d.encoded, &d.tally, func() { visit(&d.tally) }); err != nil {
		return fmt.Errorf("%w: %w", database.ErrDamaged, err)
	}
	return nil
}

// Runs returns when each of a session's runs began, in order.
func (v *View) Runs(s *sessions.Info) ([]time.Time, error) {
	runs, known := v.runs[s]
	if known {
		return runs, nil
	}
	err := new(decoder).each(v.h, s, func(t *tally.Tally) { runs = t.AppendRun(runs) })
	v.runs[s] = runs
	return runs, err
}

// Run returns the record of the run that began at the given time, and whether it
// was watched. If it was not, the record holds what its file told.
func (v *View) Run(s *sessions.Info, began time.Time) (record *run.Record, watched bool, err error) {
	w, err := v.h.runWhere("WHERE session = ? AND began = ?", s.Number, began)
	if err != nil {
		return nil, false, err
	}
	if w != nil {
		return w.Record, true, nil
	}
	entries, err := v.EntriesSince(s, began)
	entries = slices.DeleteFunc(entries, func(e *sessions.Entry) bool { return !e.Run.Equal(began) })
	return sessions.RecordOf(entries), false, err
}

// EntriesSince returns a session's entries from the start of a slot on.
func (v *View) EntriesSince(s *sessions.Info, from time.Time) ([]*sessions.Entry, error) {
	return v.h.entriesWhere("WHERE session = ? AND slot >= ? ORDER BY slot", s.Number, slotOf(from))
}

// Family returns what package family needs to match a session's latest usage reports, which the history
// may not have yet: the session's files, and its possible subagents that were at work since the given time.
func (v *View) Family(s *sessions.Info, reports []usage.Charge, since time.Time) ([]family.File, []family.Candidate, error) {
	files, err := v.h.filesOf(s)
	if err != nil {
		return nil, nil, err
	}
	found, _, err := v.h.findSubagents(s, s.Began, family.Parent{Files: files, Reports: reports})
	var recent []family.Candidate
	for _, c := range found {
		if !c.Last.Before(since) {
			recent = append(recent, c.family)
		}
	}
	return files, recent, err
}
