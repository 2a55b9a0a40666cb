package oldformat

import (
	"cmp"
	"encoding/binary"
	"math"
	"os"
	"path/filepath"
	"time"

	"github.com/cespare/xxhash/v2"

	"pi-metrics/internal/database"
	"pi-metrics/internal/family"
	"pi-metrics/internal/run"
	"pi-metrics/internal/sessions"
	"pi-metrics/internal/speed"
	"pi-metrics/internal/usage"
)

// Read2 reads format 2, which had a row for each charge with most of its figures packed into one column.
func Read2(from *database.Salvage, to Destination) error {
	if err := from.Note(from.DB.CheckPages()); err != nil {
		return err
	}
	var s sessions.Info
	var f family.File
	const columns = "id, uuid, dir, project, name, began, handle, folder, origin"
	dest := []any{&s.Number, &s.ID, &s.Dir, &s.Project, &s.Name, &s.Began, &f.Key, &f.Folder, &f.Parent}
	err := from.EachRow("sessions", columns, dest, func() error {
		s.HasParentSession = f.Parent != ""
		// That format took a submodule in a worktree for a project of its own.
		if _, err := os.Stat(filepath.Join(s.Project, ".git")); err == nil && to.IsOwn() {
			s.Project = sessions.Project(s.Project)
		}
		entries, err := readEntries2(from, s.Number)
		if err != nil {
			return err
		}
		return to.AddSession(s, []family.File{f}, entries)
	})
	if err != nil {
		return err
	}
	return ReadRunsAndFiles(from, to)
}

// A row2 is a row of format 2's table of charges.
type row2 struct {
	sessions.Entry
	figures                 []byte
	ttftMillis, timedMillis float64
	timedTokens             float64
	report                  struct {
		Via       string           `json:"via"`
		Subagents []usage.Subagent `json:"subagents"`
	}
	filed, watched, settled bool
}

func readEntries2(from *database.Salvage, session int64) ([]sessions.Entry, error) {
	const query = `SELECT at, charges.id, source, provider, model, took, figures, stop, failure, miss, miss_cost,
		ttft, timed_tokens, timed_time, claim, filed, watched, settled
		FROM charges LEFT JOIN payees ON payees.id = payee WHERE session = ?`
	var r row2
	dest := []any{
		&r.At, &r.ID, (*string)(&r.Source), &r.Provider, &r.Model, &r.Took, &r.figures,
		(*string)(&r.Stop), (*string)(&r.Failure), (*string)(&r.Miss.Cause), &r.Miss.Cost,
		&r.ttftMillis, &r.timedTokens, &r.timedMillis, database.JSON(&r.report), &r.filed, &r.watched, &r.settled,
	}
	var entries []sessions.Entry
	err := from.Each(query, []any{session}, dest, func() error {
		entry, ok := r.entry()
		if ok {
			entries = append(entries, entry)
		} else {
			from.Damaged = true
		}
		return nil
	})
	return entries, err
}

// entry converts the row, and reports whether it is sound.
func (r *row2) entry() (sessions.Entry, bool) {
	e := r.Entry
	if e.Source == "" || !unpackFigures(r.figures, &e) {
		return e, false
	}
	e.Via = r.report.Via
	e.Subagents = r.report.Subagents
	removeInvalidVia(&e.Charge)
	if e.Source == usage.Response {
		e.Stop = cmp.Or(e.Stop, run.Completed)
	}
	if e.Stop == run.Failed {
		e.Failure = cmp.Or(e.Failure, usage.OtherFailure)
	}

	switch {
	case r.settled:
		e.Origin = sessions.FromOldHistory
	case r.filed:
		e.Origin = sessions.FromFile
	default:
		e.Origin = sessions.FromEvents
	}
	if r.watched {
		e.Watched = &sessions.Timing{TTFT: fromMillis(r.ttftMillis)}
		if r.timedMillis > 0 {
			e.Watched.Rate = speed.Rate{Tokens: r.timedTokens, Time: fromMillis(r.timedMillis), Basis: speed.Measured}
		}
	}
	return e, true
}

func fromMillis(millis float64) time.Duration {
	return time.Duration(math.Round(millis * float64(time.Millisecond)))
}

// unpackFigures reads the packed column into e, and reports whether its checksum is right.
func unpackFigures(packed []byte, e *sessions.Entry) bool {
	size := len(packed) - 8
	if size < 0 || xxhash.Sum64(packed[:size]) != binary.LittleEndian.Uint64(packed[size:]) {
		return false
	}
	u := unpacker{data: packed[:size]}
	e.Run = database.TimeOf(u.int())
	e.Usage = usage.Usage{Input: u.int(), Output: u.int(), CacheRead: u.int(), CacheWrite: u.int(), Reasoning: u.int(), Cost: u.float()}
	e.Parts = usage.CostParts{Input: u.float(), Output: u.float(), CacheRead: u.float(), CacheWrite: u.float()}
	e.ToolTime = u.duration()
	for range u.int() {
		e.Calls = append(e.Calls, run.ToolCall{Name: usage.ToolName(u.name()), Took: u.duration(), Failed: u.int() == 1, Shared: u.int() == 1})
	}
	return true
}

// An unpacker reads bytes that have passed their checksum, so it checks nothing more.
type unpacker struct {
	data  []byte
	names []string
}

func (u *unpacker) take(size int) []byte {
	taken := u.data[:size]
	u.data = u.data[size:]
	return taken
}

func (u *unpacker) int() int64 {
	n, size := binary.Uvarint(u.data)
	u.take(size)
	return int64(n)
}

func (u *unpacker) duration() time.Duration { return time.Duration(u.int()) * time.Millisecond }

func (u *unpacker) float() float64 {
	return math.Float64frombits(binary.LittleEndian.Uint64(u.take(8)))
}

// name reads the number of an earlier name, or 0 and then a new one.
func (u *unpacker) name() string {
	if number := u.int(); number > 0 {
		return u.names[number-1]
	}
	name := string(u.take(int(u.int())))
	u.names = append(u.names, name)
	return name
}
