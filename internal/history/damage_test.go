package history_test

import (
	"bytes"
	"fmt"
	"math/rand/v2"
	"os"
	"path/filepath"
	"slices"
	"strings"
	"sync"
	"testing"
	"time"

	"github.com/ncruces/go-sqlite3"

	"pi-metrics/internal/history"
	"pi-metrics/internal/summary"
)

const pageSize = 16384

// filled returns a history of watched and unwatched sessions, and its rows.
func filled(t *testing.T) (f *fixture, want string) {
	f = newFixture(t, t.TempDir())
	for i := range 4 {
		name, lines := fmt.Sprint(i), []string{header(fmt.Sprint(i), i*1000)}
		for j := range 60 {
			lines = append(lines, response(i*1000+j*5, 10+j))
		}
		f.write(name+".jsonl", lines...)
		if i%2 == 0 {
			f.must(f.watch(name+".jsonl", lines...))
		}
	}
	return f, f.rows(summary.Session)
}

// spoiled returns a copy of a history and its backup, with the given bytes for the history.
func (f *fixture) spoiled(t *testing.T, data []byte) *fixture {
	other := newFixture(t, t.TempDir())
	f.must(os.CopyFS(filepath.Dir(other.Path()), os.DirFS(filepath.Dir(f.Path()))))
	f.must(os.WriteFile(other.Path(), data, 0o600))
	return other
}

// After the damage, a session changes, so that its stored entries are read as well as the sums.
func TestDamageNeverGivesAWrongAnswer(t *testing.T) {
	t.Parallel()
	sound, want := filled(t)
	want = strings.Replace(want, "2:60/2370/60", "2:61/2371/60", 1)
	data := sound.bytes()
	random := rand.New(rand.NewPCG(1, 2))
	for name, spoil := range map[string]func(page []byte){
		"a page of zeros":   func(page []byte) { clear(page) },
		"a sector of zeros": func(page []byte) { clear(page[pageSize-4096:]) },
		"a flipped bit":     func(page []byte) { page[random.IntN(pageSize)] ^= 1 << random.IntN(8) },
	} {
		var noticed int
		for at := 0; at < len(data); at += pageSize {
			damaged := slices.Clone(data)
			spoil(damaged[at : at+pageSize])
			f := sound.spoiled(t, damaged)
			f.write("2.jsonl", header("2", 2000), response(2900, 1))
			got := f.rows(summary.Session)
			last, err := f.Last("", "")
			if got != want || len(f.warnings) > 1 || err != nil || len(last.Record.Turns) != 60 {
				t.Errorf("%s at %d: %s, with %q, %v", name, at, got, f.warnings, err)
			}
			noticed += len(f.warnings)
		}
		// The other pages hold what these questions do not read.
		if pages := len(data) / pageSize; noticed < pages/2 {
			t.Errorf("%s: only %d of %d were noticed", name, noticed, pages)
		}
	}
}

func TestABitThatFlipsInTheHeader(t *testing.T) {
	sound, want := filled(t)
	const reservedBytes, userVersion = 20, 63
	for _, flip := range []struct{ at, bit int }{{0, 1}, {reservedBytes, 8}, {userVersion, 1}, {userVersion, 4}} {
		data := sound.bytes()
		data[flip.at] ^= byte(flip.bit)
		f := sound.spoiled(t, data)
		f.expect(want)
		f.warned("The history was damaged")
	}
}

func TestOtherDamage(t *testing.T) {
	for name, damage := range map[string]func(*fixture){
		"cut short":     func(f *fixture) { f.must(os.Truncate(f.Path(), int64(len(f.bytes())*2/3))) },
		"bad sums":      func(f *fixture) { f.sql("UPDATE sums SET tallies = x'01ff'") },
		"zeroed sums":   func(f *fixture) { f.sql("UPDATE sums SET tallies = zeroblob(500)") },
		"a zeroed name": func(f *fixture) { f.sql("UPDATE sessions SET id = id || char(0) WHERE id = '1'") },
		"a table short": func(f *fixture) { f.sql("DROP TABLE files") },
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

func TestAMissingHistoryIsRestoredFromItsBackup(t *testing.T) {
	for name, lose := range map[string]func(*fixture){
		"deleted": func(f *fixture) { f.must(os.Remove(f.Path())) },
		"emptied": func(f *fixture) { f.must(os.Truncate(f.Path(), 0)) },
		"killed between two renames": func(f *fixture) {
			f.must(os.WriteFile(f.Path()+".new", f.bytes()[:pageSize], 0o600))
			f.must(os.Rename(f.Path(), f.Path()+".damaged-20260601-120000.000"))
		},
		"deleted, and the backup imported": func(f *fixture) {
			f.must(os.Remove(f.Path()))
			_, err := f.Import(f.Path()+".backup", nil)
			f.must(err)
			f.warned("restored from its backup")
		},
	} {
		t.Run(name, func(t *testing.T) {
			f, want := filled(t)
			f.deleteSessions()
			lose(f)
			f.expect(want)
			f.warned("restored from its backup")

			f.must(os.RemoveAll(filepath.Dir(f.Path())))
			f.expect("")
			f.warned()
		})
	}
}

func TestDamageNeverReplacesTheBackup(t *testing.T) {
	for name, damage := range map[string]func(*fixture){
		"a zeroed end": func(f *fixture) { f.sql("UPDATE runs SET record = substr(record, 1, 900) || char(0)") },
		"a flipped bit": func(f *fixture) {
			data := f.bytes()
			data[bytes.LastIndex(data, []byte(`"cache_write"`))] ^= 1
			f.must(os.WriteFile(f.Path(), data, 0o600))
		},
	} {
		t.Run(name, func(t *testing.T) {
			f, want := filled(t)
			f.deleteSessions()
			damage(f)
			old := time.Now().AddDate(0, 0, -2)
			f.must(os.Chtimes(f.Path()+".backup", old, old))
			// This report reads no record of a run, but the backup is due.
			f.expect(want)
			f.warned("The history was damaged")
			if last, err := f.Last("", ""); err != nil || last.Session.ID != "2" {
				t.Errorf("%+v, %v", last, err)
			}
		})
	}
}

func TestTheBackupIsRefreshed(t *testing.T) {
	f, _ := filled(t)
	inBackup := func(id string) bool {
		backup, err := os.ReadFile(f.Path() + ".backup")
		f.must(err)
		return bytes.Contains(backup, []byte(id))
	}
	f.write("small.jsonl", header("small-one", 9000), response(9001, 1))
	f.rows(summary.Session)
	if inBackup("small-one") {
		t.Error("a fresh backup was made again")
	}

	old := time.Now().Add(-25 * time.Hour)
	f.must(os.Chtimes(f.Path()+".backup", old, old))
	f.write("small.jsonl", header("small-one", 9000), response(9005, 1))
	f.rows(summary.Session)
	if !inBackup("small-one") {
		t.Error("a backup of yesterday was kept")
	}

	lines := []string{header("large-one", 10_000)}
	for i := range 1500 {
		lines = append(lines, response(10_000+i, 1))
	}
	f.write("large.jsonl", lines...)
	f.rows(summary.Session)
	if !inBackup("large-one") {
		t.Error("the backup was kept while the history grew by a tenth")
	}
}

func TestOneBadRowCostsNoOther(t *testing.T) {
	f, _ := filled(t)
	f.deleteSessions()
	f.must(os.Remove(f.Path() + ".backup"))
	f.sql(`UPDATE blocks SET entries = x'00' WHERE session IN (SELECT number FROM sessions WHERE id IN ('0', '1'));
		UPDATE runs SET record = '{' WHERE rowid = 2; UPDATE sessions SET stale = 1`)
	// The record of the first session's run makes up for its block.
	f.expect("0:60/2370/60 2:60/2370/60 3:60/2370/0")
	f.warned("The history was damaged")
}

func TestAReportWaitsOnlySoLongForAnotherProcess(t *testing.T) {
	t.Parallel()
	f, _ := filled(t)
	suspended, err := sqlite3.Open(f.Path())
	f.must(err)
	defer suspended.Close()
	f.must(suspended.Exec("BEGIN EXCLUSIVE"))
	if _, err := f.by(summary.Model); !strings.Contains(fmt.Sprint(err), "in use by another pi-metrics") {
		t.Error(err)
	}
}

func TestDamageThatPiMetIsToldToTheNextReport(t *testing.T) {
	f := newFixture(t, t.TempDir())
	f.expect("")
	f.must(os.WriteFile(f.Path(), []byte(strings.Repeat("junk", 999)), 0o600))
	f.must(f.watch("s.jsonl", header("s", 0), response(1, 10)))
	f.warned("The history was damaged")
	f.must(f.Query(history.Sources{InBackground: true}, func(*history.View) error { return nil }))
	f.warned()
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
