package history_test

import (
	"fmt"
	"os"
	"strings"
	"testing"

	"pi-metrics/internal/summary"
)

// BenchmarkOneNewLine sets a report after one more line in a session beside the report that first read that session.
func BenchmarkOneNewLine(b *testing.B) {
	const year = 365 * 24 * 3600
	text := `"content":[{"type":"text","text":"` + strings.Repeat("word ", 150) + `"}],"role"`
	long := []string{header("s", 0)}
	for i := range 100_000 {
		long = append(long, strings.Replace(response(10*i, 1+i%999), `"role"`, text, 1))
	}

	for name, c := range map[string]struct {
		others  int
		session []string
		newLine int
	}{
		"in 100000 responses":                     {0, long, 1_000_000},
		"a year old, among 1000 having subagents": {1000, long[:500], year},
	} {
		prepare := func() *fixture {
			f := newFixture(b, b.TempDir())
			for i := range c.others {
				second := 10_000 + i*30_000
				f.write(fmt.Sprint(i, ".jsonl"), header(fmt.Sprint(i), second), response(second+1, 1), result(second+30, results(child("", 7+i))))
			}
			f.rows(summary.Model)
			f.write("s.jsonl", c.session...)
			return f
		}
		b.Run(name+"/first", func(b *testing.B) {
			for b.Loop() {
				b.StopTimer()
				f := prepare()
				b.StartTimer()
				f.rows(summary.Model)
			}
		})
		b.Run(name+"/again", func(b *testing.B) {
			f := prepare()
			f.rows(summary.Model)
			file, err := os.OpenFile(f.path("s.jsonl"), os.O_APPEND|os.O_WRONLY, 0)
			f.must(err)
			defer file.Close()
			for second := c.newLine; b.Loop(); second += 10 {
				_, err := file.WriteString(response(second, 1))
				f.must(err)
				f.rows(summary.Model)
			}
		})
	}
}

// BenchmarkUnmatchedReports reads a session whose tools use a model themselves, beside other long sessions.
func BenchmarkUnmatchedReports(b *testing.B) {
	for b.Loop() {
		b.StopTimer()
		f := newFixture(b, b.TempDir())
		for session := range 5 {
			lines := []string{header(fmt.Sprint(session), session)}
			for i := range 2000 {
				lines = append(lines, response(10+20*i+session, 1000+2*i))
				if session == 0 {
					lines = append(lines, result(25+20*i, used(5001+2*i)))
				}
			}
			f.write(fmt.Sprint(session, ".jsonl"), lines...)
		}
		b.StartTimer()
		f.rows(summary.Model)
	}
}
