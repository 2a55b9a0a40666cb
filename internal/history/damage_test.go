package history_test

import (
	"errors"
	"fmt"
	"os"
	"path/filepath"
	"slices"
	"strings"
	"sync"
	"testing"
	"time"

	"pi-metrics/internal/summary"
)

// filled returns a history of watched and unwatched sessions, and its rows.
func filled(t *testing.T) (f *fixture, want string) {
	f = newFixture(t, t.TempDir())
	for i := range 4 {
		name, lines := fmt.Sprint(i), []string{header(fmt.Sprint(i), i*1000)}
		for j := range 60 {
			lines = append(lines, response(i*1000+j*5, 10+j))
		}
		if f.write(name+".jsonl", lines...); i%2 == 0 {
			f.must(f.watch(name+".jsonl", lines...))
		}
	}
	return f, f.rows(summary.Session)
}

func TestEachZeroedPage(t *testing.T) {
	sound, want := filled(t)
	data := sound.bytes()
	for name, prepare := range map[string]func(*fixture){
		"with the backup alone": (*fixture).deleteSessions,
		"with its time kept":    (*fixture).deleteSessions,
		"with the files alone":  func(f *fixture) { f.must(os.Remove(f.Path() + ".backup")) },
	} {
		t.Run(name, func(t *testing.T) {
			t.Parallel()
			var noticed int
			for at := 0; at < len(data); at += 4096 {
				spoiled := slices.Clone(data)
				if clear(spoiled[at : at+4096]); slices.Equal(spoiled, data) {
					continue
				}
				f := newFixture(t, t.TempDir())
				f.must(os.CopyFS(f.AgentDir, os.DirFS(sound.AgentDir)))
				prepare(f)
				f.must(os.WriteFile(f.Path(), spoiled, 0o600))
				if info, err := os.Stat(sound.Path()); name == "with its time kept" { // as a bad sector leaves it
					f.must(errors.Join(err, os.Chtimes(f.Path(), info.ModTime(), info.ModTime())))
				}
				got, want := f.rows(summary.Session), want
				if at < 16384 && name == "with the files alone" { // without its first page, nothing of a history can be read
					got, want = strings.ReplaceAll(got, "/60", "/0"), strings.ReplaceAll(want, "/60", "/0")
				}
				if got != want || len(f.warnings) > 1 {
					t.Errorf("at %d: %s, with %q", at, got, f.warnings)
				}
				noticed += len(f.warnings)
			}
			if noticed < 20 && name != "with its time kept" { // the others held only what had been deleted
				t.Errorf("only %d were noticed", noticed)
			}
		})
	}
}

func TestOtherDamage(t *testing.T) {
	for name, damage := range map[string]func(*fixture){
		"cut short":     func(f *fixture) { f.must(os.Truncate(f.Path(), int64(len(f.bytes())*2/3))) },
		"emptied":       func(f *fixture) { f.must(os.Truncate(f.Path(), 0)) },
		"bad sums":      func(f *fixture) { f.sql("UPDATE sums SET tallies = x'ff'") },
		"a bad run":     func(f *fixture) { f.sql("UPDATE runs SET record = '{' WHERE id = 1") },
		"a bad charge":  func(f *fixture) { f.sql("UPDATE charges SET figures = 'x' WHERE at % 1000000 = 205000") },
		"a table short": func(f *fixture) { f.sql("DROP TABLE runs") },
	} {
		t.Run(name, func(t *testing.T) {
			f, want := filled(t)
			f.deleteSessions()
			damage(f)
			f.expect(want)
			f.warned("The history was damaged")
			f.expect(want)
			f.warned()
		})
	}
}

func TestDamageNeverReplacesTheBackup(t *testing.T) {
	f, want := filled(t)
	f.deleteSessions()
	sealed, err := os.Stat(f.Path())
	f.sql("UPDATE charges SET figures = 'x'")
	old := time.Now().AddDate(0, 0, -2)
	f.must(errors.Join(err, os.Chtimes(f.Path(), old, sealed.ModTime()), os.Chtimes(f.Path()+".backup", old, old)))
	f.expect(want)
	f.expect(want)
	f.warned("The history was damaged")
}

func TestAnOlderCopyCostsNothingInARebuilding(t *testing.T) {
	f, want := filled(t)
	f.write("copy.jsonl", header("1", 1000), response(1000, 10))
	f.expect(want)
	f.must(os.Remove(f.path("1.jsonl")))
	f.sql("UPDATE sums SET tallies = x'ff'")
	f.expect(want)
}

func TestOneBadRowCostsNoOther(t *testing.T) {
	f, _ := filled(t)
	f.deleteSessions()
	f.must(os.Remove(f.Path() + ".backup"))
	f.sql("UPDATE charges SET figures = 'x' WHERE at % 1000000 = 205000; UPDATE runs SET record = '{' WHERE id = 1")
	// The other run's record makes up for its row.
	f.expect("0:59/2359/59 1:59/2359/0 2:60/2370/60 3:59/2359/0")
	f.warned("The history was damaged")
}

func TestDamageThatPiMetIsToldToTheNextReport(t *testing.T) {
	f := newFixture(t, t.TempDir())
	f.expect("")
	f.must(os.WriteFile(f.Path(), []byte(strings.Repeat("junk", 999)), 0o600))
	f.must(f.watch("s.jsonl", header("s", 0), response(1, 10)))
	f.warned("The history was damaged")
	f.expect("s:1/10/1")
	f.warned("The history was damaged")
}

func TestManyAtOnceOnADamagedHistory(t *testing.T) {
	f := newFixture(t, t.TempDir())
	junk := strings.Repeat("not a database\n", 1000)
	f.write("../pi-metrics/history.db", junk)
	var (
		wg   sync.WaitGroup
		want []string
	)
	for i := range 8 {
		name := fmt.Sprint(i)
		want = append(want, name+":1/10/1")
		f.write(name+".jsonl", header(name, 0), response(i, 10))
		wg.Go(func() {
			if err := f.watch(name+".jsonl", header(name, 0), response(i, 10)); err != nil {
				t.Error(err)
			}
			if _, err := f.by(summary.Model); err != nil {
				t.Error(err)
			}
		})
	}
	wg.Wait()
	f.expect(strings.Join(want, " "))

	aside, _ := filepath.Glob(f.Path() + ".damaged-*")
	if len(aside) != 1 || len(f.warnings) == 0 || !strings.Contains(f.warnings[0], aside[0]) {
		t.Fatalf("set aside %q, with warnings %q", aside, f.warnings)
	}
	if kept, _ := os.ReadFile(aside[0]); string(kept) != junk {
		t.Error("the damaged file was changed")
	}
}

func TestAHistoryThatCannotBeWrittenStillAnswers(t *testing.T) {
	f := newFixture(t, t.TempDir())
	f.must(f.watch("gone.jsonl", header("gone", 0), response(1, 10)))
	f.makeReadOnly()
	f.write("s.jsonl", header("s", 0), response(2, 5))
	f.expect("gone:1/10/1 s:1/5/0")
	f.warned("could not be brought up to date")

	f = newFixture(t, t.TempDir())
	f.write("../pi-metrics", "a file in the directory's place")
	f.write("s.jsonl", header("s", 0), response(2, 5))
	f.expect("s:1/5/0")
}
