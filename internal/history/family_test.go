package history_test

import (
	"fmt"
	"maps"
	"slices"
	"strings"
	"testing"

	"pgregory.net/rapid"

	"pi-metrics/internal/summary"
)

const (
	parentFile = "2026-06-01T12-00-00-000Z_parent.jsonl"
	below      = "2026-06-01T12-00-00-000Z_parent/job/"
	moved      = "/another/machine/"
)

// calling is a parent whose tool begins at second 3.
func calling(rest ...string) string {
	return header("parent", 0) + response(1, 100) + strings.Join(rest, "")
}

func offspring(name string, second int, entries ...string) string {
	return headerUnder(moved+parentFile, name, second) + strings.Join(entries, "")
}

type files = map[string]string

var families = map[string]struct {
	files files
	want  string
}{
	"three at once, in usage and in results": {files{
		parentFile:                    calling(result(30, used(21), results(child(moved+below+"run-0/session.jsonl", 7), child(moved+below+"run-1/session.jsonl", 5), child(moved+below+"run-2/session.jsonl", 9)))),
		below + "run-0/session.jsonl": offspring("a", 4, response(5, 3), response(8, 4)),
		below + "run-1/session.jsonl": offspring("b", 4, response(6, 5)),
		below + "run-2/session.jsonl": offspring("c", 4, response(7, 9)),
	}, "parent:5/121/0"},
	"some collected later, as a sum": {files{
		parentFile:                    calling(result(4), response(900, 100), result(905, used(16))),
		below + "run-0/session.jsonl": header("a", 10) + response(11, 3) + response(40, 4),
		below + "run-1/session.jsonl": header("b", 10) + response(20, 50),
		below + "run-2/session.jsonl": header("c", 10) + response(30, 9),
	}, "parent:6/266/0"},
	"collected twice": {files{
		parentFile:                    calling(result(4), result(50, used(7)), result(60, used(7))),
		below + "run-0/session.jsonl": offspring("a", 4, response(11, 7)),
	}, "parent:2/107/0"},
	"collected twice, with no session left": {files{
		parentFile: calling(result(50, used(7), `"details":{"completions":[{"results":[`+child("/gone/a.jsonl", 7)+`]}]}`), result(60, results(child("/gone/a.jsonl", 7)))),
	}, "parent:2/107/0"},
	"all responses since the last report": {files{
		parentFile: calling(result(4), result(15, used(8)), result(900, used(13))),
		"a.jsonl":  offspring("a", 3, response(5, 3), response(14, 4)),
		"b.jsonl":  offspring("b", 4, response(6, 5), response(20, 9)),
	}, "parent:5/121/0"},
	"never reported": {files{
		parentFile: calling(result(4)),
		"a.jsonl":  offspring("a", 3, response(5, 3)),
	}, "parent:2/103/0"},
	"with no session": {files{
		parentFile: calling(result(30, results(child("", 7), child("", 7)))),
	}, "parent:3/114/0"},
	"one of two with no session": {files{
		parentFile: calling(result(30, used(12))),
		"a.jsonl":  offspring("a", 4, response(5, 7)),
	}, "parent:2/112/0"},
	"resumed days later": {files{
		parentFile: calling(result(30, used(12))),
		"a.jsonl":  header("a", 4) + response(5, 7) + response(9, 5) + response(300_000, 1),
	}, "parent:4/113/0"},
	"a child that copies its parent": {files{
		parentFile: calling(result(30, results(child("", 7)))),
		"a.jsonl":  offspring("a", 4, response(1, 100), response(5, 7)),
	}, "parent:2/107/0"},
	"a grandchild": {files{
		parentFile:                               calling(result(30, results(child(moved+below+"run-0/session.jsonl", 12)))),
		below + "run-0/session.jsonl":            offspring("a", 4, response(5, 7), result(20, used(5))),
		below + "run-0/session/x/y/nested.jsonl": header("b", 8) + response(9, 5),
	}, "parent:3/112/0"},
	"a fork that copies the report": {files{
		parentFile: calling(result(30, used(7))),
		"a.jsonl":  offspring("a", 4, response(5, 7)),
		"f.jsonl":  offspring("fork", 60, response(1, 100), result(30, used(7)), response(61, 1)),
	}, "fork:1/1/0 parent:2/107/0"},
	"a workflow's late step": {files{
		parentFile: calling(result(4)),
		"a.jsonl":  offspring("a", 3, response(5, 3)),
		"b.jsonl":  offspring("b", 600, named(600, "general-purpose#ce895a9d"), response(601, 4)),
	}, "parent:3/107/0"},
	"a fork of a subagent, with its name": {files{
		parentFile: calling(named(2, "general-purpose#ce895a9d")),
		"a.jsonl":  offspring("fork", 600, named(2, "general-purpose#ce895a9d"), response(601, 4)),
	}, "fork:1/4/0 parent:1/100/0"},
	"a slash command's, with no session left": {files{
		parentFile: calling(commandResult(600, child("/gone/a.jsonl", 7)), commandResult(601, child("/gone/a.jsonl", 7))),
	}, "parent:2/107/0"},
	"a slash command's, with its session": {files{
		parentFile:                    calling(commandResult(600, child(moved+below+"run-0/session.jsonl", 7))),
		below + "run-0/session.jsonl": header("a", 590) + response(591, 7),
	}, "parent:2/107/0"},
	"exported and imported": {files{
		parentFile:      calling(result(4), response(900, 100), result(905, used(7))),
		"a.jsonl":       offspring("a", 3, response(5, 7)),
		"session.jsonl": strings.Replace(calling(result(4), response(900, 100), result(905, used(7)), response(2000, 1)), date(0), date(1000), 1),
	}, "parent:4/208/0"},
	"exported, with the original gone": {files{
		"session.jsonl": header("parent", 1000) + response(1, 100) + result(30, used(7)),
		"a.jsonl":       header("a", 4) + response(5, 7),
	}, "parent:2/107/0"},
	"a hand-off": {files{
		parentFile: calling(result(4)),
		"a.jsonl":  offspring("next", 60, response(61, 7)),
	}, "next:1/7/0 parent:1/100/0"},
	"a tool's own work beside a child": {files{
		parentFile: calling(result(4), response(100, 100), result(110, used(20))),
		"a.jsonl":  offspring("a", 3, response(5, 7)),
	}, "parent:3/227/0"},
	"a stranger during a call": {files{
		parentFile: calling(result(30, used(8))),
		"a.jsonl":  header("a", 4) + response(5, 7),
	}, "a:1/7/0 parent:1/108/0"},
	"a stranger's response as an entry": {files{
		parentFile: calling(reported(12, "m", 7), reported(13, "m", 7)),
		"a.jsonl":  header("a", 4) + response(5, 7),
	}, "parent:2/114/0"},
	"a stranger of another model": {files{
		parentFile: calling(reported(12, "n", 7)),
		"a.jsonl":  header("a", 4) + response(5, 7),
	}, "a:1/7/0 parent:1/107/0"},
	"a stranger that ended long before its sibling": {files{
		parentFile: calling(result(3000, results(child("", 7), child("", 5)))),
		"a.jsonl":  header("a", 4) + response(5, 7),
		"b.jsonl":  header("b", 4) + response(2990, 5),
	}, "parent:3/112/0"},
	"reported in a fork": {files{
		parentFile: calling(result(4)),
		"a.jsonl":  offspring("a", 3, response(70, 7)),
		"f.jsonl":  offspring("fork", 60, response(1, 100), response(61, 1), result(80, used(7))),
	}, "fork:1/1/0 parent:2/107/0"},
	"another session asks about it": {files{
		parentFile:                    calling(result(4)),
		below + "run-0/session.jsonl": header("a", 40) + response(41, 7),
		"other.jsonl":                 header("other", 20) + response(21, 1) + result(60, results(child(moved+below+"run-0/session.jsonl", 7))),
	}, "other:1/1/0 parent:2/107/0"},
	"a later session names its file too": {files{
		parentFile:        calling(result(30, results(child("/x/y/z/child.jsonl", 7)))),
		"y/z/child.jsonl": header("a", 4) + response(5, 7),
		"other.jsonl":     header("other", 900) + response(901, 1) + result(910, results(child("/x/y/z/child.jsonl", 7))),
	}, "other:1/1/0 parent:2/107/0"},
	"a stranger long before, and one after": {files{
		parentFile: calling(result(4), response(590, 0), result(600, used(7))),
		"a.jsonl":  header("a", 4) + response(5, 7),
		"b.jsonl":  header("b", 700) + response(701, 7),
	}, "a:1/7/0 b:1/7/0 parent:2/107/0"},
}

func TestFamilies(t *testing.T) {
	for name, c := range families {
		t.Run(name, func(t *testing.T) {
			t.Parallel()
			f := newFixture(t, t.TempDir())
			for name, text := range c.files {
				f.write(name, text)
			}
			f.expect(c.want)
		})
	}
}

func TestASubagentIsInTheRunThatStartedIt(t *testing.T) {
	f := newFixture(t, t.TempDir())
	f.write(parentFile, calling(result(4)))
	f.write("first.jsonl", offspring("first", 3, response(5, 1), response(300, 1)))
	f.write("queued.jsonl", offspring("queued", 303, named(303, "Explore#0123abcd"), response(304, 2)))
	f.write(below+"run-0/session.jsonl", header("slash", 900), response(901, 7))
	if got, want := f.rows(summary.Run), "parent#0:1/7/0 parent#1:4/104/0"; got != want {
		t.Errorf("got %s, want %s", got, want)
	}
}

func TestAStrangersLateLineExplainsAReport(t *testing.T) {
	f := newFixture(t, t.TempDir())
	f.write(parentFile, calling(result(30, used(7))))
	f.write("a.jsonl", header("a", 4), response(5, 3))
	f.expect("a:1/3/0 parent:1/107/0")
	f.write("a.jsonl", header("a", 4), response(5, 3), response(9, 4))
	f.expect("parent:3/107/0")
}

// The subagent's line lies in an earlier slot than any of the fork's own.
func TestASubagentsLateLineExplainsAReportInALaterFork(t *testing.T) {
	f := newFixture(t, t.TempDir())
	f.write(parentFile, calling(result(4)))
	f.write("a.jsonl", offspring("a", 3, response(5, 3)))
	f.write("f.jsonl", offspring("fork", 1810, response(1, 100), response(1811, 1), result(1830, used(7))))
	f.expect("fork:1/8/0 parent:2/103/0")
	f.write("a.jsonl", offspring("a", 3, response(5, 3), response(1790, 4)))
	f.expect("fork:1/1/0 parent:3/107/0")
}

func TestASubagentCountsUnderItsOwnModel(t *testing.T) {
	f := newFixture(t, t.TempDir())
	f.write(parentFile, calling(result(30, used(20), results(child("", 7), `{"model":"m","usage":{"output":3,"cost":3}}`))))
	if got, want := f.rows(summary.Model), "Tools/summaries:0/10/0 p/m:1/103/0 p/small:1/7/0"; got != want {
		t.Errorf("got %s, want %s", got, want)
	}
}

// Each file is met once or more: here or on another machine, half written or whole,
// read or watched, with reports in between, and it may be deleted afterwards.
func TestOrderNeverChangesATotal(outer *testing.T) {
	outer.Parallel()
	rapid.Check(outer, func(t *rapid.T) {
		c := families[rapid.SampledFrom(slices.Sorted(maps.Keys(families))).Draw(t, "family")]
		here, there := newFixture(t, outer.TempDir()), newFixture(t, outer.TempDir())
		names := slices.Sorted(maps.Keys(c.files))
		again := rapid.SliceOfN(rapid.SampledFrom(names), 0, 2).Draw(t, "again")
		written := map[string]bool{}
		for _, name := range rapid.Permutation(append(names, again...)).Draw(t, "order") {
			f, text := here, c.files[name]
			if rapid.Bool().Draw(t, "elsewhere") {
				f = there
			}
			how := rapid.SampledFrom([]string{"read", "half first", "watched", "deleted", "merged"}).Draw(t, "how")
			switch {
			case how == "half first" && !written[f.path(name)]:
				f.write(name, text[:rapid.IntRange(0, len(text)).Draw(t, "cut")])
				f.rows(summary.Session)
			case how == "watched" && !strings.Contains(strings.TrimPrefix(text, calling()), response(1, 100)): // copies are not watched
				f.must(f.watch(name, text))
			}
			f.write(name, text)
			written[f.path(name)] = true
			f.rows(summary.Session)
			if how == "deleted" {
				f.deleteSessions()
			}
			if how == "merged" && there.Exists() {
				_, err := here.Import(there.Path(), nil)
				f.must(err)
			}
		}
		if there.Exists() {
			_, err := here.Import(there.Path(), nil)
			here.must(err)
		}

		var wantResponses, wantOutput int64
		for row := range strings.FieldsSeq(c.want) {
			var responses, output int64
			_, err := fmt.Sscanf(row[strings.IndexByte(row, ':'):], ":%d/%d", &responses, &output)
			here.must(err)
			wantResponses, wantOutput = wantResponses+responses, wantOutput+output
		}
		if s, err := here.by(summary.Session); err != nil || s.Total.Responses != wantResponses || s.Total.Cost != float64(wantOutput) {
			t.Fatalf("got %s, want %s", here.rows(summary.Session), c.want)
		}
	})
}
