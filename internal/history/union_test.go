package history_test

import (
	"fmt"
	"maps"
	"os"
	"slices"
	"strings"
	"testing"

	"pgregory.net/rapid"

	"pi-metrics/internal/summary"
)

// A life is what happens to a user's session files, and what the history should make of it.
type life struct {
	*fixture
	outer *testing.T
	now   int
	files map[string]*sessionFile
	made  []*madeResponse
}

type madeResponse struct {
	output        int
	session, top  string // the one that made it, and the one that it counts for
	seen, seenOwn bool   // by a report: in any file, and in one of the session that made it
}

type sessionLine struct {
	text     string
	response *madeResponse
}

type sessionFile struct {
	session, top, header string
	lines                []sessionLine
}

func (l *life) tick() int {
	l.now += 10
	return l.now
}

func (l *life) save(name string, file sessionFile) {
	file.lines = slices.Clone(file.lines)
	l.files[name] = &file
	text := file.header
	for _, line := range file.lines {
		text += line.text
	}
	l.write(name, text)
}

func (l *life) respond(file *sessionFile) *madeResponse {
	// Each response has counts of its own, as real ones do.
	r := &madeResponse{output: 1000 + 7*len(l.made)*len(l.made), session: file.session, top: file.top}
	l.made = append(l.made, r)
	file.lines = append(slices.Clone(file.lines), sessionLine{response(l.tick(), r.output), r})
	return r
}

func (l *life) begin(parent string) (string, sessionFile) {
	id := fmt.Sprint("s", l.tick())
	return id + ".jsonl", sessionFile{session: id, top: id, header: headerUnder(parent, id, l.now)}
}

func (l *life) pick(t *rapid.T) (string, sessionFile) {
	if len(l.files) == 0 {
		t.Skip("no file")
	}
	name := rapid.SampledFrom(slices.Sorted(maps.Keys(l.files))).Draw(t, "file")
	return name, *l.files[name]
}

// see notes what a report sees now.
func (l *life) see() {
	for _, file := range l.files {
		for _, line := range file.lines {
			if line.response != nil {
				line.response.seen = true
				line.response.seenOwn = line.response.seenOwn || line.response.session == file.session
			}
		}
	}
}

func (l *life) report(t *rapid.T) {
	l.see()
	s, err := l.by(summary.Session)
	l.must(err)
	var total, responses int64
	want := map[string]int64{}
	allSeenOwn := true
	for _, r := range l.made {
		if r.seen {
			total += int64(r.output)
			responses++
			want[r.top] += int64(r.output)
			allSeenOwn = allSeenOwn && r.seenOwn
		}
	}
	if s.Total.Output != total || s.Total.Cost != float64(total) || s.Total.Responses != responses {
		t.Fatalf("%d responses with %d tokens, want %d with %d", s.Total.Responses, s.Total.Output, responses, total)
	}
	for _, row := range s.Rows {
		if allSeenOwn && (row.Output != want[row.Key()] || row.Cost != float64(row.Output)) {
			t.Fatalf("%s has %d tokens, want %v", row.Key(), row.Output, want)
		}
	}
}

func (l *life) actions() map[string]func(*rapid.T) {
	return map[string]func(*rapid.T){
		"report": l.report,
		"new": func(*rapid.T) {
			name, file := l.begin("")
			l.respond(&file)
			l.save(name, file)
		},
		"append": func(t *rapid.T) {
			name, file := l.pick(t)
			l.respond(&file)
			l.save(name, file)
		},
		"fork": func(t *rapid.T) {
			parentName, parent := l.pick(t)
			name, file := l.begin(l.path(parentName))
			file.lines = parent.lines
			l.respond(&file)
			l.save(name, file)
		},
		"copy": func(t *rapid.T) {
			_, file := l.pick(t)
			l.save(fmt.Sprint("conflict-", l.tick(), ".jsonl"), file)
		},
		"mask": func(t *rapid.T) {
			name, file := l.pick(t)
			file.lines = slices.Clone(file.lines)
			for i := range file.lines {
				file.lines[i].text = strings.Replace(file.lines[i].text, `"responseId":"`, `"responseId":"x`, 1)
			}
			l.save(name, file)
		},
		"older version": func(t *rapid.T) {
			name, file := l.pick(t)
			file.lines = file.lines[:rapid.IntRange(0, len(file.lines)).Draw(t, "lines")]
			l.save(name, file)
		},
		"truncate": func(t *rapid.T) {
			name, file := l.pick(t)
			if len(file.lines) == 0 {
				t.Skip("no line")
			}
			file.lines = file.lines[:len(file.lines)-1]
			l.save(name, file)
			text, err := os.ReadFile(l.path(name))
			l.must(err)
			l.write(name, string(text), `{"type":"message","message":{"role":"assis`)
		},
		"delete": func(t *rapid.T) {
			name, _ := l.pick(t)
			l.must(os.Remove(l.path(name)))
			delete(l.files, name)
		},
		"subagent": func(t *rapid.T) {
			parentName, parent := l.pick(t)
			l.respond(&parent)
			name, sub := l.begin(l.path(parentName))
			sub.top = parent.top
			r := l.respond(&sub)
			l.save(name, sub)
			parent.lines = append(parent.lines, sessionLine{text: result(l.tick(), used(r.output), results(child(l.path(name), r.output)))})
			l.save(parentName, parent)
			// A subagent is the parent's only once a report has seen what ties the two together.
			l.report(t)
		},
		"import": func(*rapid.T) {
			laptop := newFixture(l.t, l.outer.TempDir())
			l.must(os.MkdirAll(l.path(""), 0o700))
			l.must(os.CopyFS(laptop.path(""), os.DirFS(l.path(""))))
			laptop.rows(summary.Session)
			l.see()
			_, err := l.Import(laptop.Path(), nil)
			l.must(err)
		},
		"rebuild": func(t *rapid.T) {
			l.report(t)
			l.sql("UPDATE sums SET tallies = x'00'")
			l.report(t)
		},
	}
}

func TestAResponseThatWasOnceCountedStaysCountedOnce(outer *testing.T) {
	outer.Parallel()
	rapid.Check(outer, func(t *rapid.T) {
		l := &life{fixture: newFixture(t, outer.TempDir()), outer: outer, files: map[string]*sessionFile{}}
		t.Repeat(l.actions())
		l.report(t)
	})
}
