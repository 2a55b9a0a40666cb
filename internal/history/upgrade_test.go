package history_test

import (
	"bytes"
	"encoding/binary"
	"errors"
	"fmt"
	"os"
	"path/filepath"
	"strings"
	"testing"

	"github.com/ncruces/go-sqlite3"
	"github.com/rogpeppe/go-internal/txtar"

	"pi-metrics/internal/format"
	"pi-metrics/internal/run"
	"pi-metrics/internal/summary"
)

func (f *fixture) restore(dump string) {
	text, err := os.ReadFile(dump)
	f.must(err)
	// A dump does not say that the pages had checksums, as they have since format 3.
	if dump >= "testdata/v3" {
		f.must(os.MkdirAll(filepath.Dir(f.Path()), 0o700))
		db, err := sqlite3.Open(f.Path())
		f.must(err)
		f.must(errors.Join(db.Exec(fmt.Sprint("PRAGMA page_size = ", pageSize)), db.EnableChecksums("main"), db.Close()))
	}
	f.sql(string(text))
}

// makeReadOnly gives the file a write version that SQLite does not know, which binds even root.
func (f *fixture) makeReadOnly() {
	data := f.bytes()
	data[18] = 9
	if hasChecksums := data[20] == 8; hasChecksums {
		var a, b uint32
		for i := 0; i < pageSize-8; i += 8 {
			a += binary.LittleEndian.Uint32(data[i:]) + b
			b += binary.LittleEndian.Uint32(data[i+4:]) + a
		}
		binary.LittleEndian.PutUint64(data[pageSize-8:], uint64(b)<<32|uint64(a))
	}
	f.must(os.WriteFile(f.Path(), data, 0o600))
}

// testdata holds a dump of the same history as each release wrote it.
func TestReleasedHistoriesOpen(t *testing.T) {
	dumps, _ := filepath.Glob("testdata/v*.sql")
	if len(dumps) == 0 {
		t.Fatal("no dumps")
	}
	for _, dump := range dumps {
		for _, way := range []string{"in place", "imported", "unwritable"} {
			t.Run(filepath.Base(dump)+" "+way, func(t *testing.T) {
				f := newFixture(t, t.TempDir())
				f.restore(dump)
				switch old := f.Path(); way {
				case "imported":
					f = newFixture(t, t.TempDir())
					_, err := f.Import(old, nil)
					f.must(err)
				case "unwritable":
					f.makeReadOnly()
					f.must(os.MkdirAll(filepath.Join(old+".new", "in the way"), 0o700))
				}

				f.expect("live:4/903/2 play:1/4/0 work:2/720/0")
				s, _ := f.by(summary.Model)
				if got := fmt.Sprintf("%v %.0f %v", s.Total.Usage, s.Total.Rates, s.Total.TTFT); got != "{9046 1627 9900 8000 300 5.405} [100 201] [0.5 1]" {
					t.Error(got)
				}
				w, err := f.Last("", "")
				f.must(err)
				last := w.Record
				if got := fmt.Sprintln(last.Elapsed, last.Stop, last.TTFT, format.Rate(last.Rate()), last.Spent(run.Tools), last.TotalCost(), last.Model(), last.ToolCalls()); got != "20s aborted 1s 152.9 3.25s 0.03 large 1\n" {
					t.Error(got)
				}
				if way != "unwritable" {
					f.warned()
				}
			})
		}
	}
}

func TestTheUpgradeMendsWhatItCanAndKeepsTheRest(t *testing.T) {
	archive, err := txtar.ParseFile("testdata/twice.txtar")
	if err != nil {
		t.Fatal(err)
	}
	for filesExist, want := range map[bool]string{
		// What format 1 reported.
		false: "child-b:1/5/0 fork:1/1000/0 masked:2/60/0 parent:1/112/0 teller:1/200/0 told:1/9/0 transcript:1/7/0",
		true:  "fork:1/1000/0 masked:1/30/0 parent:3/112/0 teller:2/209/0",
	} {
		f := newFixture(t, t.TempDir())
		f.sql(strings.ReplaceAll(string(archive.Files[0].Data), "/home/me/.pi/agent", f.AgentDir))
		for _, file := range archive.Files[1:] {
			if filesExist {
				f.write(filepath.Base(file.Name), string(file.Data))
			}
		}
		f.expect(want)
		f.warned()
	}
}

func TestARunKeepsTheRateThatItWasShownWith(t *testing.T) {
	f := newFixture(t, t.TempDir())
	f.restore("testdata/v1.sql")
	// With this floor for its last response, that release printed ≈288.4.
	f.sql(`UPDATE runs SET record = replace(record, '{"tokens":0,"time":0,"basis":0}', '{"tokens":1000,"time":1000000000,"basis":1}')`)
	if last, err := f.Last("", ""); err != nil || format.Rate(last.Record.Rate()) != "≈288.4" {
		t.Errorf("%+v, %v", last.Record.Rate(), err)
	}
}

func TestAKilledUpgradeIsDoneAgain(t *testing.T) {
	for _, dump := range []string{"testdata/v1.sql", "testdata/v2.sql"} {
		f := newFixture(t, t.TempDir())
		f.restore(dump)
		for _, left := range []string{".new", ".new-journal", ".backup.new"} {
			f.must(os.WriteFile(f.Path()+left, f.bytes()[:5000], 0o600))
		}
		f.expect("live:4/903/2 play:1/4/0 work:2/720/0")
		f.warned()
	}
}

func TestTheUpgradeRemovesGarbledToolNames(t *testing.T) {
	f := newFixture(t, t.TempDir())
	f.restore("testdata/v2.sql")
	f.sql(`UPDATE runs SET record = json_set(record, '$.record.turns[0].calls[0].name', 'bash<arg>secret');
		UPDATE charges SET claim = '{"via":"bash<arg>secret"}', payee = (SELECT id FROM payees WHERE source = 'summary') WHERE claim != '';
		UPDATE payees SET source = 'tool' WHERE source = 'summary'`)
	f.must(os.WriteFile(f.Path()+".backup", f.bytes(), 0o600))
	if !bytes.Contains(f.bytes(), []byte("secret")) {
		t.Fatal("the old history lacks the name")
	}
	f.rows(summary.Tool)
	backup, err := os.ReadFile(f.Path() + ".backup")
	if err != nil || bytes.Contains(append(backup, f.bytes()...), []byte("secret")) {
		t.Errorf("the name is still there, or %v", err)
	}
}

func TestANewerHistoryIsLeftUntouched(t *testing.T) {
	f := newFixture(t, t.TempDir())
	f.expect("")
	f.sql("PRAGMA user_version = 4")
	expectRefusal(t, f)
	// A later format may have other checksums.
	data := f.bytes()
	data[63] = 99
	f.must(os.WriteFile(f.Path(), data, 0o600))
	expectRefusal(t, f)
}

func expectRefusal(t *testing.T, f *fixture) {
	before := f.bytes()

	f.write("s.jsonl", header("s", 0), response(1, 10))
	_, reportErr := f.by(summary.Model)
	_, lastErr := f.Last("", "")
	_, importErr := newFixture(t, t.TempDir()).Import(f.Path(), nil)
	for _, err := range []error{reportErr, lastErr, importErr, f.watch("s.jsonl", header("s", 0), response(1, 10))} {
		if !strings.Contains(fmt.Sprint(err), "newer pi-metrics") {
			t.Errorf("error: %v", err)
		}
	}
	if !bytes.Equal(before, f.bytes()) {
		t.Error("the file was changed")
	}
}
