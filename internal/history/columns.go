package history

import (
	"errors"
	"strconv"
	"strings"
	"time"

	"pi-metrics/internal/database"
	"pi-metrics/internal/run"
	"pi-metrics/internal/sessions"
)

// An entryRow is one row of the table of entries. Statements bind and scan its fields.
type entryRow struct {
	sessions.Entry
	session int64
	fields  []any
}

// A column ties a column's name to the field that it stores.
type column struct {
	name  string
	field any
}

// columns is the only list of what is stored of an entry. Texts come last.
func (r *entryRow) columns() []column {
	return []column{
		{"at", &r.At},
		{"id", &r.ID},
		{"session", &r.session},
		{"origin", (*int64)(&r.Origin)},
		{"run", &r.Run},
		{"since_prompt", &r.SincePrompt},
		{"took", &r.Took},
		{"tool_time", &r.ToolTime},
		{"input", &r.Input},
		{"output", &r.Output},
		{"cache_read", &r.CacheRead},
		{"cache_write", &r.CacheWrite},
		{"reasoning", &r.Reasoning},
		{"billed", &r.Billed},
		{"cost", &r.Cost},
		{"input_cost", &r.Parts.Input},
		{"output_cost", &r.Parts.Output},
		{"cache_read_cost", &r.Parts.CacheRead},
		{"cache_write_cost", &r.Parts.CacheWrite},
		{"miss_cost", &r.Miss.Cost},
		{"source", (*string)(&r.Source)},
		{"provider", &r.Provider},
		{"model", &r.Model},
		{"requested", &r.Requested},
		{"thinking", &r.Thinking},
		{"stop", (*string)(&r.Stop)},
		{"failure", (*string)(&r.Failure)},
		{"miss", (*string)(&r.Miss.Cause)},
		{"via", &r.Via},
		{"calls", callsText{&r.Calls}},
		{"subagents", database.JSON(&r.Subagents)},
		{"watched", database.JSON(&r.Watched)},
	}
}

// pointers returns the row's fields, in the order of the columns.
func (r *entryRow) pointers() []any {
	if r.fields == nil {
		for _, c := range r.columns() {
			r.fields = append(r.fields, c.field)
		}
	}
	return r.fields
}

// holding sets the row, and returns its fields.
func (r *entryRow) holding(e *sessions.Entry, session int64) []any {
	r.Entry = *e
	r.session = session
	return r.pointers()
}

// joinColumns joins what text makes of each column of entries.
func joinColumns(separator string, text func(column) string) string {
	var parts []string
	for _, c := range new(entryRow).columns() {
		parts = append(parts, text(c))
	}
	return strings.Join(parts, separator)
}

func entryColumnDefinitions() string {
	return joinColumns(",\n", func(c column) string { return "\t" + c.name + " " + database.TypeOf(c.field) + " NOT NULL" })
}

var (
	selectEntries = "SELECT " + joinColumns(", ", func(c column) string { return c.name }) + " FROM entries "
	replaceEntry  = "REPLACE INTO entries VALUES (" + joinColumns(", ", func(column) string { return "?" }) + ")"
)

// callsText stores tool calls as "bash 4000 f,read 10 ": for each its name, its
// milliseconds and its flags. Nearly every response has some, and JSON would be
// the slowest part of a first report. A tool's name has no space and no comma.
type callsText struct{ calls *[]run.ToolCall }

var errBadCalls = errors.New("not a list of tool calls")

func (t callsText) Encode() string {
	text := make([]byte, 0, 64)
	for i, call := range *t.calls {
		if i > 0 {
			text = append(text, ',')
		}
		text = append(text, call.Name...)
		text = append(text, ' ')
		text = strconv.AppendInt(text, call.Took.Milliseconds(), 10)
		text = append(text, ' ')
		if call.Failed {
			text = append(text, 'f')
		}
		if call.Shared {
			text = append(text, 's')
		}
		if call.Nested {
			text = append(text, 'n')
		}
	}
	return string(text)
}

func (t callsText) Decode(text []byte) error {
	*t.calls = nil
	if len(text) == 0 {
		return nil
	}
	for call := range strings.SplitSeq(string(text), ",") {
		name, rest, _ := strings.Cut(call, " ")
		took, flags, found := strings.Cut(rest, " ")
		millis, err := strconv.ParseInt(took, 10, 64)
		if !found || err != nil {
			return errBadCalls
		}
		*t.calls = append(*t.calls, run.ToolCall{
			Name: name, Took: time.Duration(millis) * time.Millisecond,
			Failed: strings.Contains(flags, "f"), Shared: strings.Contains(flags, "s"), Nested: strings.Contains(flags, "n"),
		})
	}
	return nil
}
