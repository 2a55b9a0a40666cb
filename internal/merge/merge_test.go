package merge_test

import (
	"fmt"
	"slices"
	"strings"
	"testing"
	"time"

	"pi-metrics/internal/merge"
	"pi-metrics/internal/run"
	"pi-metrics/internal/sessions"
	"pi-metrics/internal/usage"
)

func at(second int) time.Time { return time.Unix(1_800_000_000+int64(second), 0) }

// Responses are made at second 10.
var (
	parent    = &sessions.Info{Number: 1, ID: "parent", Began: at(0)}
	neighbour = &sessions.Info{Number: 2, ID: "neighbour", Began: at(5)}
	fork      = &sessions.Info{Number: 3, ID: "fork", Began: at(50), HasParentSession: true}
	laterFork = &sessions.Info{Number: 4, ID: "a later fork", Began: at(60), HasParentSession: true}
	exported  = &sessions.Info{Number: 5, ID: "exported", Began: at(70)}
	undated   = &sessions.Info{Number: 6, ID: "an undated one"}
)

type option func(*sessions.Entry)

// response has the given ID and output, and the model's name tells its versions apart.
func response(id uint64, output int64, model string, options ...option) sessions.Entry {
	e := sessions.Entry{
		ID: id, Source: usage.Response, At: at(10), Model: model, Output: output,
		Origin: sessions.FromFile,
	}
	for _, o := range options {
		o(&e)
	}
	return e
}

func watched(e *sessions.Entry) {
	e.Origin, e.Watched = sessions.FromEvents, &sessions.Timing{Spent: run.Times{Elapsed: time.Second}}
}
func later(e *sessions.Entry)    { e.At = at(11) }
func timeless(e *sessions.Entry) { e.At = time.Time{} }
func longer(e *sessions.Entry)   { e.Took = time.Minute }
func ofATool(e *sessions.Entry)  { e.Source = usage.Tool }

func in(s *sessions.Info, entries ...sessions.Entry) (stored []merge.Stored) {
	for _, e := range entries {
		stored = append(stored, merge.Stored{Entry: &e, Session: s})
	}
	return stored
}

func file(s *sessions.Info, entries ...sessions.Entry) merge.Reading {
	return merge.Reading{Session: s, Entries: entries, IsLatest: true}
}

func other(s *sessions.Info, entries ...sessions.Entry) merge.Reading {
	return merge.Reading{Session: s, Entries: entries}
}

// Each change is given as the entry's ID and model, and the session whose entry it replaces.
func TestWhatAReadingChanges(t *testing.T) {
	old := response(1, 5, "old")
	for name, c := range map[string]struct {
		stored  []merge.Stored
		reading merge.Reading
		want    string
	}{
		"a new response":              {in(parent, old), file(parent, response(2, 5, "new", later)), "2 new"},
		"the same again":              {in(parent, old), file(parent, response(1, 5, "new")), "1 new<parent"},
		"a masked id":                 {in(parent, old, response(3, 9, "")), file(parent, response(2, 5, "new")), "1 new<parent"},
		"edited counts":               {in(parent, old), file(parent, response(2, 7, "new")), "1 new<parent"},
		"edited counts, but of which": {in(parent, old, response(3, 9, "")), file(parent, response(2, 7, "new")), "2 new"},
		"two where there was one":     {in(parent, old), file(parent, response(2, 7, "a"), response(3, 9, "b")), "2 a, 3 b"},
		"edited counts with no time":  {in(parent, response(1, 5, "old", timeless)), file(parent, response(2, 7, "new", timeless)), "2 new"},
		"another source":              {in(parent, old), file(parent, response(2, 5, "new", ofATool)), "2 new"},
		"one more that is alike":      {in(parent, old), file(parent, response(7, 5, "a"), response(8, 5, "b")), "1 a<parent, 8 b"},
		"the ID decides first":        {in(parent, old, response(2, 5, "")), file(parent, response(2, 5, "new")), "2 new<parent"},

		"another history's":         {in(parent, old), other(parent, response(1, 5, "new")), "1 old<parent"},
		"another history's file":    {in(parent, response(1, 5, "old", watched)), other(parent, response(1, 5, "new")), "1 new<parent"},
		"a run after its file":      {in(parent, old), file(parent, response(1, 5, "new", watched)), "1 old<parent"},
		"only those that are known": {in(parent, old), merge.Reading{Session: parent, OnlyKnown: true, Entries: []sessions.Entry{response(2, 5, "a", later), old}}, "1 old<parent"},

		"a fork's copy":                {in(parent, old), file(fork, response(1, 5, "new")), ""},
		"a fork's masked copy":         {in(parent, old, response(3, 9, "")), file(fork, response(2, 5, "new")), ""},
		"a fork's copy, other counts":  {in(parent, old), file(fork, response(2, 7, "new")), ""},
		"another response of its time": {in(parent, old), file(fork, response(2, 7, "new", longer)), "2 new"},
		"the parent comes second":      {in(fork, old), file(parent, response(1, 5, "new")), "1 new<fork"},
		"a masked parent second":       {in(fork, old, response(3, 9, "")), file(parent, response(2, 5, "new")), "1 new<fork"},
		"an edited parent second":      {in(fork, old), file(parent, response(2, 7, "new")), "1 new<fork"},
		"the older of two forks":       {in(laterFork, old), file(fork, old), "1 old<a later fork"},
		"the younger of two forks":     {in(fork, old), file(laterFork, old), ""},
		"an export before a fork":      {in(fork, old), file(exported, old), "1 old<fork"},
		"one that is not younger":      {in(exported, old), file(undated, old), "1 old<exported"},
		"one with a known start":       {in(undated, old), file(parent, old), "1 old<an undated one"},
		"the one that was watched":     {in(parent, old), other(neighbour, response(1, 5, "new", watched)), "1 new<parent"},

		"a neighbour's that is alike": {in(parent, old), file(neighbour, response(2, 5, "new")), "2 new"},
		"an export's at that time":    {in(parent, old), file(exported, response(2, 7, "new")), "2 new"},
		"both were watched":           {in(parent, response(1, 5, "old", watched)), other(neighbour, response(1, 5, "new", watched)), "2 new"},
	} {
		var got []string
		for _, change := range merge.Entries(c.reading, c.stored) {
			text := fmt.Sprint(change.Entry.ID, " ", change.Entry.Model)
			if change.Old != nil {
				text += "<" + change.Old.Session.ID
			}
			got = append(got, text)
		}
		if got := strings.Join(got, ", "); got != c.want {
			t.Errorf("%s: %q, want %q", name, got, c.want)
		}
	}
}

func TestEachVersionGivesWhatItKnowsBest(t *testing.T) {
	calls := func(names ...string) option {
		return func(e *sessions.Entry) {
			for _, name := range names {
				e.Calls = append(e.Calls, run.ToolCall{Name: name})
			}
			e.ToolTime = time.Duration(len(names[0]))
		}
	}
	inRun := func(second int) option { return func(e *sessions.Entry) { e.Run = at(second) } }
	untimed := func(e *sessions.Entry) { e.Origin, e.Watched = sessions.FromFile, &sessions.Timing{} }
	for name, c := range map[string]struct {
		a, b []option
		want string // the calls, their time, the run and the watched time
	}{
		"the longer list of calls":     {[]option{calls("a"), inRun(1)}, []option{calls("bb", "c"), inRun(1)}, "bb 2 1 0s"},
		"the watched calls and run":    {[]option{calls("a"), inRun(1)}, []option{calls("bb"), inRun(2), watched}, "bb 2 2 1s"},
		"the file's if it has more":    {[]option{calls("a", "c"), inRun(1)}, []option{calls("bb"), watched}, "a 1 1 1s"},
		"the timing that has its time": {[]option{calls("a"), inRun(1), untimed}, []option{calls("a"), inRun(1), watched}, "a 1 1 1s"},
	} {
		for _, order := range [][2][]option{{c.a, c.b}, {c.b, c.a}} {
			e := merge.Entries(file(parent, response(1, 5, "", order[0]...)), in(parent, response(1, 5, "", order[1]...)))[0].Entry
			var spent time.Duration
			if e.Watched != nil {
				spent = e.Watched.Spent.Elapsed
			}
			if got := fmt.Sprintf("%s %d %d %v", e.Calls[0].Name, e.ToolTime, e.Run.Sub(at(0))/time.Second, spent); got != c.want {
				t.Errorf("%s: %q, want %q", name, got, c.want)
			}
		}
	}
}

func TestAForkStaysAForkWhenACopyNamesNoSource(t *testing.T) {
	if !merge.Session(sessions.Info{HasParentSession: true}, sessions.Info{}, true).HasParentSession {
		t.Error("the session has lost its source")
	}
}

func TestWhatIsKnownOfASession(t *testing.T) {
	stored := sessions.Info{Dir: "/old", Project: "old", Name: "old", NamedAt: at(5), Began: at(3)}
	for name, c := range map[string]struct {
		seen     sessions.Info
		isLatest bool
		want     []string
	}{
		"nothing":                     {sessions.Info{}, true, []string{"/old", "old", "old", "3", "false"}},
		"a moved project":             {sessions.Info{Dir: "/new", Project: "new", HasParentSession: true}, true, []string{"/new", "new", "old", "3", "true"}},
		"another history's directory": {sessions.Info{Dir: "/new", Project: "new"}, false, []string{"/old", "old", "old", "3", "false"}},
		"an export":                   {sessions.Info{Began: at(9), Name: "older", NamedAt: at(4)}, true, []string{"/old", "old", "old", "3", "false"}},
		"the original of an export":   {sessions.Info{Began: at(1), Name: "new", NamedAt: at(6)}, false, []string{"/old", "old", "new", "1", "false"}},
		"a name that is cleared":      {sessions.Info{NamedAt: at(6)}, true, []string{"/old", "old", "", "3", "false"}},
		"a name that is edited":       {sessions.Info{Name: "new", NamedAt: at(5)}, true, []string{"/old", "old", "new", "3", "false"}},
		"another history's spelling":  {sessions.Info{Name: "new", NamedAt: at(5)}, false, []string{"/old", "old", "old", "3", "false"}},
	} {
		s := merge.Session(stored, c.seen, c.isLatest)
		got := []string{s.Dir, s.Project, s.Name, fmt.Sprint(s.Began.Sub(at(0)).Seconds()), fmt.Sprint(s.HasParentSession)}
		if !slices.Equal(got, c.want) {
			t.Errorf("%s: %q, want %q", name, got, c.want)
		}
	}
}
