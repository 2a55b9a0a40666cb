package history

import (
	"database/sql"
	"math"
	"slices"
	"time"

	"pi-metrics/internal/sessions"
	"pi-metrics/internal/tally"
)

// A View is the history at one moment.
type View struct {
	h        *database
	sessions map[int64]*sessions.Info
	runs     map[*sessions.Info][]time.Time
}

func (h *database) view(ask func(*View) error) error {
	return h.read(func() error { return ask(&View{h, map[int64]*sessions.Info{}, map[*sessions.Info][]time.Time{}}) })
}

// Of two sessions that both count a third as their subagent, the later started it.
const parentColumn = `, (SELECT parent FROM kin JOIN sessions p ON p.id = parent WHERE child = sessions.id
	ORDER BY p.began DESC, p.uuid LIMIT 1)`

// adopt returns the view's one copy of a session, with its ancestors.
func (v *View) adopt(sc *sessionScanner, parent sql.NullInt64) (*sessions.Info, error) {
	if s := v.sessions[sc.scanned.Row]; s != nil {
		return s, nil
	}
	s := sc.session()
	if v.sessions[s.Row] = s; !parent.Valid {
		return s, nil
	}
	if v.sessions[parent.Int64] == nil {
		if _, err := v.find("id = ?", parent.Int64); err != nil {
			return nil, err
		}
	}
	if p := v.sessions[parent.Int64]; p != nil && p.Root() != s {
		s.Parent = p
	}
	return s, nil
}

func (v *View) find(where string, args ...any) (list []*sessions.Info, err error) {
	type found struct {
		sessionScanner
		parent sql.NullInt64
	}
	var (
		all []found
		f   found
	)
	err = v.h.each("SELECT "+sessionColumns+parentColumn+" FROM sessions WHERE "+where, args, f.dest(&f.parent), func() error {
		all = append(all, f)
		return nil
	})
	for i := 0; err == nil && i < len(all); i++ {
		var s *sessions.Info
		s, err = v.adopt(&all[i].sessionScanner, all[i].parent)
		list = append(list, s)
	}
	return list, err
}

// Sessions returns all sessions, the oldest first.
func (v *View) Sessions() ([]*sessions.Info, error) { return v.find("true ORDER BY began, uuid") }

// Latest returns the session that was last at work, and is no subagent, or nil.
// With a project, it is the latest there.
func (v *View) Latest(project string) (*sessions.Info, error) {
	found, err := v.find(`id = (SELECT session FROM sums JOIN sessions s ON s.id = session
		WHERE ?1 IN ('', s.project, s.dir) AND NOT EXISTS (SELECT 1 FROM kin WHERE child = session)
		ORDER BY day DESC, latest DESC LIMIT 1)`, project)
	if len(found) == 0 {
		return nil, err
	}
	return found[0], err
}

// Models returns every model that a charge names.
func (v *View) Models() (models []tally.Model, err error) {
	var m tally.Model
	err = v.h.each("SELECT DISTINCT provider, model FROM payees ORDER BY 1, 2", nil, []any{&m.Provider, &m.Name}, func() error {
		models = append(models, m)
		return nil
	})
	return models, err
}

// Tallies visits each tally in the scope. It is good until visit returns.
func (v *View) Tallies(scope tally.Scope, visit func(*sessions.Info, *tally.Tally)) error {
	from, to := int64(math.MinInt64), int64(math.MaxInt64)
	if !scope.From.IsZero() {
		from = scope.From.UnixMilli()
	}
	if !scope.To.IsZero() {
		to = scope.To.UnixMilli()
	}
	within := func(s *sessions.Info, t *tally.Tally) {
		if at := millis(t.At); at >= from && at < to {
			visit(s, t)
		}
	}
	if scope.Sessions == nil {
		var expected int
		days := []any{from / day.Milliseconds(), to / day.Milliseconds()}
		if err := v.h.one("SELECT coalesce(sum(sums), 0) FROM days WHERE day BETWEEN ? AND ?", days, &expected); err != nil {
			return err
		}
		n, err := v.tallies(within, "day BETWEEN ? AND ? ORDER BY day, began, uuid", days...)
		if err == nil && n != expected {
			return errDamaged
		}
		return err
	}
	for _, root := range scope.Sessions {
		if slices.ContainsFunc(scope.Sessions, func(other *sessions.Info) bool { return root.Parent.Within(other) }) {
			continue
		}
		_, err := v.tallies(func(s *sessions.Info, t *tally.Tally) {
			if s.Within(root) {
				within(s, t)
			}
		}, `session IN (WITH RECURSIVE family (id) AS (SELECT ? UNION SELECT child FROM kin JOIN family ON parent = id) SELECT id FROM family)
			ORDER BY day, began, uuid`, root.Row)
		if err != nil {
			return err
		}
	}
	return nil
}

// tallies visits those in the rows of sums that a WHERE clause picks, and returns how many rows it read.
func (v *View) tallies(visit func(*sessions.Info, *tally.Tally), where string, args ...any) (int, error) {
	type found struct {
		sessionScanner
		parent sql.NullInt64
		sums   int64
	}
	var (
		all []found
		f   found
	)
	// The order makes sums of money the same to the last digit, however the history came about.
	query := "SELECT " + sessionColumns + parentColumn + ", sums.rowid FROM sums JOIN sessions ON id = session WHERE " + where
	err := v.h.each(query, args, f.dest(&f.parent, &f.sums), func() error {
		all = append(all, f)
		return nil
	})
	var t tally.Tally
	for i := 0; err == nil && i < len(all); i++ {
		var (
			s      *sessions.Info
			packed []byte
		)
		if s, err = v.adopt(&all[i].sessionScanner, all[i].parent); err == nil {
			err = v.h.one("SELECT tallies FROM sums WHERE rowid = ?", []any{all[i].sums}, &packed)
		}
		if err == nil {
			err = unpack(packed, &t, func() { visit(s, &t) })
		}
	}
	return len(all), err
}
