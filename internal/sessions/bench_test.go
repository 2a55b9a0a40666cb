package sessions_test

import (
	"bytes"
	"encoding/json"
	"os"
	"path/filepath"
	"testing"

	"github.com/tidwall/gjson"

	"pi-metrics/internal/sessions"
	"pi-metrics/internal/testkit/pitest"
)

// BenchmarkParse sets our scanner beside the libraries that could take its place.
// Those pick only a few of the fields that it does.
func BenchmarkParse(b *testing.B) {
	dir := b.TempDir()
	corpus, err := pitest.WriteSessions(dir, pitest.Plan{Files: 1, Seed: 1})
	names, _ := filepath.Glob(filepath.Join(dir, "*", "*.jsonl"))
	if err != nil || len(names) != 1 {
		b.Fatal(names, err)
	}
	file, _ := os.ReadFile(names[0])

	for name, outputOf := range map[string]func([]byte) int64{
		"ours": func(line []byte) int64 {
			c, _ := sessions.ParseEntry(line)
			return c.Output
		},
		"gjson": func(line []byte) (output int64) {
			if gjson.ValidBytes(line) {
				gjson.GetBytes(line, "message").ForEach(func(key, value gjson.Result) bool {
					if key.Str == "usage" {
						output = value.Get("output").Int()
					}
					return true
				})
			}
			return output
		},
		"encoding-json": func(line []byte) int64 {
			var entry struct {
				Message struct{ Usage struct{ Output int64 } }
			}
			_ = json.Unmarshal(line, &entry)
			return entry.Message.Usage.Output
		},
	} {
		b.Run(name, func(b *testing.B) {
			b.SetBytes(int64(len(file)))
			for b.Loop() {
				var sum int64
				for line := range bytes.Lines(file) {
					sum += outputOf(line)
				}
				if sum != int64(corpus.Output) {
					b.Fatal(sum)
				}
			}
		})
	}
}
