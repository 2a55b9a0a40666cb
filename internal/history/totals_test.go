package history_test

import (
	"fmt"
	"os"
	"path/filepath"
	"strings"
	"sync"
	"testing"
	"time"

	"pi-metrics/internal/history"
	"pi-metrics/internal/sessions"
	"pi-metrics/internal/summary"
	"pi-metrics/internal/usage"
)

func TestAForkAddsOnlyWhatIsNew(t *testing.T) {
	f := newFixture(t, t.TempDir())
	shared := response(1, 10) + reported(20, "other", 5)
	f.write("a.jsonl", header("fork", 100), shared, response(101, 1))
	f.expect("fork:2/16/0")
	// The parent takes its own back, in whichever order they are found.
	f.write("b.jsonl", header("parent", 0), shared, response(30, 100))
	f.expect("fork:1/1/0 parent:2/115/0")
}

func TestAFileReplacedByAnotherSession(t *testing.T) {
	f := newFixture(t, t.TempDir())
	f.write("s.jsonl", header("old", 0), response(1, 10), response(2, 10))
	f.expect("old:2/20/0")
	f.write("s.jsonl", header("new", 50), response(51, 1))
	f.expect("new:1/1/0 old:2/20/0")
}

func TestResponsesThatAreAlikeAndWereBothWatched(t *testing.T) {
	f := newFixture(t, t.TempDir())
	for range 2 {
		for _, name := range []string{"a", "b"} {
			f.write(name+".jsonl", header(name, 0), response(1, 10))
			f.must(f.watch(name+".jsonl", header(name, 0), response(1, 10)))
		}
		f.expect("a:1/10/1 b:1/10/1")
	}
}

func TestAnEditedFile(t *testing.T) {
	const name = "2026-06-01T12-00-00-000Z_s.jsonl"
	first, second := response(1, 10), response(9, 5)
	for change, c := range map[string]struct{ text, want string }{
		"ids masked":        {strings.ReplaceAll(first+second, `"responseId":"r`, `"responseId":"x`), "p/m:3/16/1"},
		"provider renamed":  {strings.ReplaceAll(first+second, `"provider":"p"`, `"provider":"renamed"`), "p/m:1/1/0 renamed/m:2/15/1"},
		"entries numbered":  {strings.ReplaceAll(first+second, `{"type":"message"`, `{"type":"message","id":"x"`), "p/m:3/16/1"},
		"a count corrected": {first + response(9, 7), "p/m:3/18/1"},
		"a line taken out":  {first, "p/m:3/16/1"},
	} {
		t.Run(change, func(t *testing.T) {
			f := newFixture(t, t.TempDir())
			fork := headerUnder(name, "fork", 50) + first + second + response(51, 1)
			f.write(name, header("s", 0), first, second)
			f.write("fork.jsonl", fork)
			f.must(f.watch(name, header("s", 0), first))
			f.expect("fork:1/1/0 s:2/15/1")
			// The fork is read last, and its copies must not undo the edit.
			f.write(name, header("s", 0), c.text)
			f.write("fork.jsonl", fork)
			if got := f.rows(summary.Model); got != c.want {
				t.Errorf("got %s, want %s", got, c.want)
			}
		})
	}
}

func TestAnotherVersionOfAFileTakesNothingAway(t *testing.T) {
	f := newFixture(t, t.TempDir())
	older := header("s", 0) + named(1, "first") + response(1, 10)
	whole := older + result(5) + named(8, "second") + response(9, 5)
	for _, step := range []struct{ text, want string }{
		{whole, "s:2/15/0"}, {whole[:len(whole)-60], "s:2/15/0"}, {older, "s:2/15/0"}, {"", "s:2/15/0"}, {older + response(20, 1), "s:3/16/0"}, {whole, "s:3/16/0"}, {older, "s:3/16/0"},
	} {
		f.write("s.jsonl", step.text)
		f.expect(step.want)
		if s, _ := f.by(summary.Session); s.Rows[0].Session.Name != "second" || s.Total.Tools.Calls != 1 {
			t.Errorf("%q with %d calls", s.Rows[0].Session.Name, s.Total.Tools.Calls)
		}
	}
	f.write("s.jsonl", whole, named(30, ""))
	if s, _ := f.by(summary.Session); s.Rows[0].Session.Name != "" {
		t.Errorf("the name %q was not cleared", s.Rows[0].Session.Name)
	}
}

func TestOneIDInTwoProjects(t *testing.T) {
	f := newFixture(t, t.TempDir())
	f.write("a/s.jsonl", header("nightly", 0), response(1, 10))
	f.write("b/s.jsonl", strings.Replace(header("nightly", 5), "/p", "/other", 1), response(6, 5))
	f.expect("nightly@1:1/10/0 nightly@2:1/5/0")
}

func TestOneWindowsDirectoryInTwoSpellings(t *testing.T) {
	f := newFixture(t, t.TempDir())
	for i, dir := range []string{`d:\\work\\shop`, `D:\\work\\shop`, `D:/Work/shop`} {
		f.write(fmt.Sprint(i, ".jsonl"), strings.Replace(header(fmt.Sprint(i), i), "/p", dir, 1), response(i, 1))
	}
	if got := f.rows(summary.Project); got != `D:\work\shop:3/3/0` {
		t.Error(got)
	}
}

func TestAFileThatPiMadeAgainWithoutItsHeader(t *testing.T) {
	f := newFixture(t, t.TempDir())
	f.write("s.jsonl", header("s", 0), response(1, 10))
	f.expect("s:1/10/0")
	f.deleteSessions()
	f.expect("s:1/10/0")
	f.write("s.jsonl", response(9, 5))
	f.expect("s:2/15/0")

	// No report saw this one's header, but Pi's name for the file has the session's id and start.
	f.write("2026-06-01T12-00-20-000Z_unseen.jsonl", response(30, 1))
	f.expect("s:2/15/0 unseen:1/1/0")
	f.write("restored.jsonl", header("unseen", 20), response(21, 2))
	f.expect("s:2/15/0 unseen:2/3/0")
	f.warned()
}

func TestAGarbledToolNameIsNotKept(t *testing.T) {
	f := newFixture(t, t.TempDir())
	f.write("s.jsonl", header("s", 0), response(1, 1), strings.Replace(result(5, used(1)), "subagent", "bash<arg>export TOKEN=secret", 1))
	if s, err := f.by(summary.Tool); err != nil || s.Rows[0].Key() != "(invalid)" || strings.Contains(string(f.bytes()), "secret") {
		t.Errorf("%+v, %v", s.Rows[0], err)
	}
}

func TestOtherVersionsOfTheReaderAndOfTheSums(t *testing.T) {
	f := newFixture(t, t.TempDir())
	f.write("s.jsonl", header("s", 0), response(1, 10))
	f.expect("s:1/10/0")
	misread := sessions.Entry{Source: usage.Response, At: start.Add(time.Second), Output: 7, Cost: 7}
	f.sql(fmt.Sprintf("UPDATE blocks SET entries = x'%x'", sessions.EncodeEntries([]*sessions.Entry{&misread})))
	f.expect("s:1/10/0")
	f.sql("UPDATE notes SET text = 'earlier' WHERE topic = 'sums'")
	f.expect("s:1/7/0")
	f.sql("UPDATE files SET reader = reader - 1")
	f.expect("s:1/10/0")
}

func TestCacheMissesOfARunWhoseFileIsNeverRead(t *testing.T) {
	f := newFixture(t, t.TempDir())
	request := func(second int, counts string) string {
		return strings.Replace(response(second, 1), `"input":0`, counts, 1)
	}
	f.must(f.watch("s.jsonl", header("s", 0), request(1, `"cacheWrite":9000`)))
	f.must(f.watch("s.jsonl", header("s", 0), request(900, `"cacheWrite":9000`)))
	if s, err := f.by(summary.Model); err != nil || s.Total.Misses[0].Count != 1 {
		t.Errorf("%+v, %v", s.Total.Misses, err)
	}
}

func TestAQuestionToTheUserIsNoToolTime(t *testing.T) {
	f := newFixture(t, t.TempDir())
	f.write("s.jsonl", header("s", 0), response(0, 1), result(12), response(12, 1), strings.Replace(result(3614), "subagent", "ask_user_question", 1))
	if s, err := f.by(summary.Run); err != nil || s.Total.ToolTime.Seconds() != 10 || s.Total.Dialogs.Hours() != 1 {
		t.Errorf("%+v, %v", s.Total.Times, err)
	}
}

func TestASessionWhoseDirectoryIsEdited(t *testing.T) {
	f := newFixture(t, t.TempDir())
	f.write("s.jsonl", header("s", 0), response(1, 10))
	f.expect("s:1/10/0")
	f.write("s.jsonl", strings.NewReplacer(`"/p"`, `"/moved"`, `"r1"`, `"masked"`).Replace(header("s", 0)+response(1, 10)+response(9, 5)))
	if got := f.rows(summary.Project); got != "/moved:2/15/0" {
		t.Error(got)
	}
}

func TestADamagedLineCountsOnceItIsPutRight(t *testing.T) {
	f := newFixture(t, t.TempDir())
	sound := header("s", 0) + response(1, 10) + response(2, 5) + response(3, 1)
	damaged := strings.Replace(sound, `"output":5`, `"output";5`, 1)
	f.write("s.jsonl", damaged)
	for range 2 {
		f.expect("s:2/11/0")
		f.warned("s.jsonl:3: not valid JSON")
	}
	f.write("s.jsonl", sound)
	f.expect("s:3/16/0")
	f.warned()
	// What has been counted is not lost to damage.
	f.write("s.jsonl", damaged)
	f.expect("s:3/16/0")
}

func TestAFileWithNoHeaderIsNoSession(t *testing.T) {
	f := newFixture(t, t.TempDir())
	f.write("transcript.jsonl", response(1, 10), reported(5, "m", 3))
	f.expect("")
	f.warned()
}

func TestARenamedDirectoryStoresNothingAgain(t *testing.T) {
	f := newFixture(t, t.TempDir())
	lines := []string{header("s", 0)}
	for i := range 500 {
		lines = append(lines, response(i, 1))
	}
	f.write("old/s.jsonl", lines...)
	f.expect("s:500/500/0")
	size := len(f.bytes())
	f.must(os.Rename(f.path("old"), f.path("new")))
	f.expect("s:500/500/0")
	if now := len(f.bytes()); now > size*11/10 {
		t.Errorf("the history grew from %d to %d bytes", size, now)
	}
}

func TestTheLastRunIsTheLastWhateverTheClockSays(t *testing.T) {
	f := newFixture(t, t.TempDir())
	f.must(f.watch("a.jsonl", header("a", 0), response(3600, 1)))
	f.must(f.watch("b.jsonl", header("b", 0), response(60, 2)))
	elsewhere := newFixture(t, t.TempDir())
	f.must(elsewhere.watch("c.jsonl", header("c", 0), response(9000, 3)))
	_, err := f.Import(elsewhere.Path(), nil)
	f.must(err)
	for session, want := range map[string]string{"": "b", "a": "a"} {
		if last, err := f.Last(session, "/p"); err != nil || last.Session.ID != want {
			t.Errorf("of %q: %+v, %v", session, last, err)
		}
	}
}

func TestAReportReadsOneState(t *testing.T) {
	f := newFixture(t, t.TempDir())
	f.write("a.jsonl", header("a", 0), response(1, 10))
	var recorded sync.WaitGroup
	f.must(f.Query(history.Sources{Paths: []string{f.path("")}}, func(v *history.View) error {
		for i := range 50 {
			if s, err := summary.Of(v, summary.Query{By: []*summary.Dimension{summary.Run}}); err != nil || s.Total.Output != 10 {
				t.Fatalf("%+v, %v", s, err)
			}
			if i == 0 {
				recorded.Go(func() {
					if err := f.watch("b.jsonl", header("b", 0), response(5, 1)); err != nil {
						t.Error(err)
					}
				})
			}
		}
		return nil
	}))
	recorded.Wait()
	f.expect("a:1/10/0 b:1/1/1")
	f.warned()
}

func TestEightFirstReportsAtOnce(t *testing.T) {
	f := newFixture(t, t.TempDir())
	const files = 100
	for i := range files {
		f.write(fmt.Sprint(i, ".jsonl"), header(fmt.Sprint(i), i), response(i, 1))
	}
	var all sync.WaitGroup
	for range 8 {
		all.Go(func() {
			if s, err := f.by(summary.Model); err != nil || s.Total.Responses != files {
				t.Errorf("%+v, %v", s, err)
			}
		})
	}
	all.Wait()
	f.warned()
}

func TestLookingStoresNothing(t *testing.T) {
	f, other := newFixture(t, t.TempDir()), newFixture(t, t.TempDir())
	f.write("a.jsonl", header("a", 0), response(1, 10))
	f.must(f.watch("b.jsonl", header("b", 0), response(5, 2), response(8, 4)))
	f.expect("a:1/10/0 b:2/6/2")
	before := string(f.bytes())

	other.write("b.jsonl", header("b", 0), response(5, 2))
	other.write("c.jsonl", header("c", 0), response(7, 1))
	f.must(f.Query(history.Sources{Paths: []string{other.path("")}, LookOnly: true}, func(v *history.View) error {
		s, err := summary.Of(v, summary.Query{By: []*summary.Dimension{summary.Model}})
		if s.Total.Output != 3 || len(s.Total.Rates) != 1 {
			t.Errorf("%+v", s.Total)
		}
		return err
	}))
	if string(f.bytes()) != before {
		t.Error("the history was changed")
	}
}

func TestImportAddsForGood(t *testing.T) {
	f, laptop := newFixture(t, t.TempDir()), newFixture(t, t.TempDir())
	f.write("a.jsonl", header("a", 0), response(1, 10))
	f.expect("a:1/10/0")
	f.must(laptop.watch("a.jsonl", header("a", 0), response(1, 10)))
	f.must(laptop.watch("b.jsonl", header("b", 0), response(5, 2)))
	laptop.write("c.jsonl", header("c", 0), response(7, 1))
	before := string(laptop.bytes())

	for _, want := range []int64{1, 0} {
		for _, path := range []string{laptop.Path(), laptop.path("")} {
			if added, err := f.Import(path, nil); err != nil || added != want {
				t.Errorf("%s added %d, %v", path, added, err)
			}
		}
	}
	laptop.deleteSessions()
	f.expect("a:1/10/1 b:1/2/1 c:1/1/0")
	if string(laptop.bytes()) != before {
		t.Error("the other history was changed")
	}

	// A known file that has grown is not a part of this import.
	f.write("a.jsonl", header("a", 0), response(1, 10), response(3, 0))
	scout := filepath.Join(t.TempDir(), "scout.json")
	f.must(os.WriteFile(scout, []byte(header("d", 0)+response(9, 3)), 0o600))
	if added, err := f.Import(scout, nil); err != nil || added != 1 {
		t.Errorf("a session under another name added %d, %v", added, err)
	}

	for version := range 4 {
		unrelated := newFixture(t, t.TempDir())
		unrelated.sql(fmt.Sprint("CREATE TABLE sessions (id); PRAGMA user_version = ", version))
		if _, err := f.Import(unrelated.Path(), nil); !strings.Contains(fmt.Sprint(err), "not a history") {
			t.Errorf("another program's file of version %d: %v", version, err)
		}
	}
	junk := filepath.Join(t.TempDir(), "notes.db")
	f.must(os.WriteFile(junk, []byte(strings.Repeat("junk", 999)), 0o600))
	if _, err := f.Import(junk, nil); !strings.Contains(fmt.Sprint(err), "notes.db: not a history") {
		t.Error(err)
	}
	f.warned()
}
