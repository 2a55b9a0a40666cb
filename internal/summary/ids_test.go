package summary_test

import (
	"fmt"
	"testing"

	"pgregory.net/rapid"

	"pi-metrics/internal/sessions"
	"pi-metrics/internal/summary"
	"pi-metrics/internal/testkit/memory"
	_ "pi-metrics/internal/testkit/seeded"
)

func TestFindingASession(t *testing.T) {
	parent := &sessions.Info{ID: "0190aaaa-1111", Name: "Refactor auth", Project: "/shop"}
	h := new(memory.History)
	for i, s := range []*sessions.Info{
		parent, {ID: "0190aaaa-2222", Parent: parent}, {ID: "0190bbbb-1", Name: "auth", Project: "/shop"}, {ID: "0190bbbb-12", Dir: "/shop"},
		{ID: "nightly", Project: "/a"}, {ID: "nightly", Project: "/b"}, {ID: "abc", Name: "0190b"},
	} {
		h.Add(s, spent(at(1, i), "p/m", 1))
	}
	h.Add(&sessions.Info{ID: "abc", Project: "/here"})
	ids, _ := summary.IDsOf(h)

	for _, c := range []struct{ typed, here, want string }{
		{"0190A", "", "0190aaaa"},
		{"0190aaaa-2", "", "0190aaaa-2"},
		{"0190bbbb-1", "", "0190bbbb-1"},
		{"refactor", "", "0190aaaa"},
		{"AUTH", "", "0190bbbb-1"},
		{"nightly", "/b", "nightly@2"},
		{"nightly@1", "/b", "nightly@1"},
		{"abc", "/here", "abc"},
		{"nightly", "", `"nightly" could be any of nightly@2 (/b), nightly@1 (/a). Give one of these ids`},
		{"0190b", "/shop", `"0190b" could be any of 0190bbbb-12 (no name), 0190bbbb-1 (auth). Give one of these ids`},
		{"zebra", "", `no session's id begins with "zebra", and no session has that in its name. To see them all: pi-metrics sessions`},
	} {
		s, err := summary.FindSession(h, c.typed, c.here)
		got := fmt.Sprint(err)
		if err == nil && !s.Last.IsZero() {
			got = ids.Short(s)
		}
		expect(t, c.typed, got, c.want)
	}

	for project, want := range map[string]string{"/shop": "[0190bbbb-12 0190bbbb-1 0190aaaa-1111]", "/here": "[]", "": "[abc nightly@2 nightly@1 0190bbbb-12 0190bbbb-1 0190aaaa-1111]"} {
		latest, _ := summary.LatestSessions(h, project)
		var got []string
		for _, s := range latest {
			got = append(got, ids.Full(s))
		}
		expect(t, "the latest in "+project, got, want)
	}
}

func TestEveryShortIDOpensItsSession(t *testing.T) {
	rapid.Check(t, func(t *rapid.T) {
		h := new(memory.History)
		var all []*sessions.Info
		for i, id := range rapid.SliceOfN(rapid.StringMatching("019fdd7[ab]-[ab日]{4}"), 1, 12).Draw(t, "ids") {
			s := &sessions.Info{ID: id, Project: fmt.Sprint("/", i)}
			if i > 0 && rapid.Bool().Draw(t, "is a subagent") {
				s.Parent = all[0]
			}
			h.Add(s, spent(at(1, i), "p/m", 1))
			all = append(all, s)
		}
		ids, _ := summary.IDsOf(h)
		for _, s := range all {
			if found, err := summary.FindSession(h, ids.Short(s), ""); found != s {
				t.Fatalf("%s of %s finds %+v, %v", ids.Short(s), s.ID, found, err)
			}
		}
	})
}
