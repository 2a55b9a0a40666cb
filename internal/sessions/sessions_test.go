package sessions_test

import (
	"encoding/json"
	"fmt"
	"io"
	"runtime"
	"slices"
	"strings"
	"testing"

	"github.com/google/go-cmp/cmp"
	"github.com/google/go-cmp/cmp/cmpopts"
	"pgregory.net/rapid"

	"pi-metrics/internal/sessions"
	_ "pi-metrics/internal/testkit/seeded"
	"pi-metrics/internal/usage"
)

const header = `{"type":"session","version":3,"id":"s","timestamp":"2026-01-01T00:00:00.000Z","cwd":"/p"}` + "\n"

func response(ms, output int, text string) string {
	return fmt.Sprintf(`{"type":"message","message":{"role":"assistant","content":[{"type":"text","text":%q}],`+
		`"provider":"p","model":"m","usage":{"input":1,"output":%d,"cost":{"total":0.5}},"timestamp":%d}}`+"\n", text, output, 1767225600000+ms)
}

func read(t rapid.TB, text string) sessions.Contents {
	t.Helper()
	c, err := new(sessions.Reader).Read(strings.NewReader(text))
	if err != nil {
		t.Fatal(err)
	}
	return c
}

func outputs(c sessions.Contents) (list []int64) {
	for _, charge := range c.Entries {
		list = append(list, charge.Output)
	}
	return list
}

func TestFilesAsPeopleSaveThem(t *testing.T) {
	clean := header + response(1, 10, "a") + response(2, 20, "b")
	want := read(t, clean)
	if !slices.Equal(outputs(want), []int64{10, 20}) || want.Dir != "/p" {
		t.Fatalf("%+v", want)
	}
	for name, text := range map[string]string{
		"byte-order mark":         "\uFEFF" + clean,
		"CRLF":                    strings.ReplaceAll(clean, "\n", "\r\n"),
		"blank lines":             "\n" + strings.ReplaceAll(clean, "\n", "\n \n"),
		"spaces":                  strings.NewReplacer(`":`, `": `, `,"`, `, "`).Replace(clean),
		"no final newline":        strings.TrimSuffix(clean, "\n"),
		"half-written last line":  clean + response(3, 30, "c")[:150],
		"a 30 MB line":            header + response(1, 10, strings.Repeat("x", 30<<20)) + response(2, 20, "b"),
		"usage in another's text": clean + `{"type":"custom_message","message":{"details":{"role":"assistant","usage":{"output":9}}}}`,
		"a damaged prompt":        clean + `{"type":"message","message":{"role":"user","content":"cut` + "\n",
	} {
		got := read(t, text)
		if diff := cmp.Diff(want.Entries, got.Entries, cmpopts.IgnoreUnexported(sessions.Miss{})); diff != "" || got.Header != want.Header || got.Faults != nil {
			t.Errorf("%s: %v %v %s", name, got.Header, got.Faults, diff)
		}
	}
}

func TestDamagedLinesAreReportedAndTheRestCounts(t *testing.T) {
	whole := response(2, 99, "b")
	for damaged, cause := range map[string]string{
		whole[:60] + "\n":                                "not valid JSON",
		whole[:len(whole)-2] + "\n":                      "not valid JSON",
		whole[:100] + whole:                              "not valid JSON",
		strings.Replace(whole, `"b"`, "\"\x00\x00\"", 1): "not valid JSON",
		"\x00\x00\x00\n":                                 "not valid JSON",
		response(2, -1, "b"):                             "is not a number",
		strings.Replace(whole, "99", `"99"`, 1):          "is not a number",
		strings.Replace(whole, "0.5", `"n/a"`, 1):        "is not a number",
		strings.TrimSpace(whole) + "\r" + whole:          "CR alone",
		"{\x00\"\x00t\x00y\x00p\x00e\x00\n":              "UTF-16",
	} {
		c := read(t, header+response(1, 10, "a")+damaged+response(3, 30, "c"))
		if !slices.Equal(outputs(c), []int64{10, 30}) || len(c.Faults) != 1 || c.Faults[0].Line != 3 || !strings.Contains(c.Faults[0].Cause, cause) {
			t.Errorf("%q: %v, %v", damaged, outputs(c), c.Faults)
		}
	}
}

// zeros is a line too long to read.
type zeros struct{}

func (zeros) ReadAt(b []byte, offset int64) (int, error) {
	n := int(max(0, min(int64(len(b)), sessions.MaxLine+1-offset)))
	if clear(b[:n]); n < len(b) {
		return n, io.EOF
	}
	return n, nil
}

func TestALineOverTheLimitIsNotHeld(t *testing.T) {
	var before, after runtime.MemStats
	runtime.ReadMemStats(&before)
	c, err := new(sessions.Reader).Read(zeros{})
	runtime.ReadMemStats(&after)
	if err != nil || len(c.Faults) != 1 || !strings.HasPrefix(c.Faults[0].Cause, "longer than the limit of 64 MB") {
		t.Errorf("%+v, %v", c, err)
	}
	if used := after.TotalAlloc - before.TotalAlloc; used > 4<<20 {
		t.Errorf("allocated %d bytes", used)
	}
}

func TestTheHeaderNeedNotBeFirst(t *testing.T) {
	for _, before := range []string{"# mine\n", `{"type":"title","title":"mine"}` + "\n"} {
		c := read(t, before+header+response(1, 10, "a"))
		if !c.HasHeader || c.ID != "s" || len(c.Entries) != 1 {
			t.Errorf("after %q: %+v", before, c)
		}
	}
	if c := read(t, response(1, 10, "a")); c.HasHeader || len(c.Entries) != 1 {
		t.Errorf("with no header: %+v", c)
	}
}

// Whatever the text around them, the counts are those that the standard library reads.
func TestAnyTextAroundTheCounts(t *testing.T) {
	rapid.Check(t, func(t *rapid.T) {
		text := rapid.StringOf(rapid.SampledFrom([]rune("\\\"\n{}:,日a"))).Draw(t, "text")
		output, cost := rapid.Int64Range(0, 1e12).Draw(t, "output"), rapid.Float64Range(0, 1e6).Draw(t, "cost")
		line, _ := json.Marshal(map[string]any{"type": "message", "message": map[string]any{
			"content": []any{text, map[string]any{text: text}}, "role": "assistant", "model": text,
			"usage": map[string]any{"output": output, "cost": map[string]any{"total": cost}},
		}})
		if c, err := sessions.ParseEntry(line); err != nil || c.Model != text || c.Output != output || c.Cost != cost {
			t.Fatalf("%+v, %v", c, err)
		}
	})
}

// No line breaks the reader, hides the line after it or gives a count that is
// not one, and a line is JSON if the standard library says so.
func FuzzLine(f *testing.F) {
	for _, value := range []string{
		`"\u00e9\n日本語 long enough"`, `"\u00g0"`, `"\x"`, "\"tab\there, in a long string\"", `"open`, `01`, `1.`, `-`, `-0.5e+3`, `tru`,
		`[1,]`, `[1 2]`, `[[],{}]`, `{"a":1,}`, `{1:2}`, `{"a"}`, `1}`, `1"a"`, ``, "\x00", strings.Repeat("[", 20_000),
	} {
		f.Add(`{"content": ` + value + `}`)
	}
	f.Add(response(1, 10, "a"))
	f.Add(`{"type":"usage","timestamp":"2026-01-01T00:00:00Z","kind":"x","provider":"p","model":"m","usage":{"input":1e400,"cost":{"total":1e400}}}`)
	f.Add(`{"type":"compaction","timestamp":"9999-12-31T23:59:59-23:00","usage":{"output":1.5}}`)
	f.Add(`{"type":"message","message":{"role":"assistant","durationMs":-1e400,"timestamp":1e30,"usage":[]}}`)
	f.Fuzz(func(t *testing.T, line string) {
		c := read(t, header+line+"\n"+response(5, 77, "z"))
		if got := outputs(c); len(got) == 0 || got[len(got)-1] != 77 {
			t.Fatalf("outputs %v", got)
		}
		for _, charge := range c.Entries {
			if _, err := json.Marshal(charge); err != nil || min(charge.Input, charge.Output, charge.CacheRead, charge.CacheWrite) < 0 || charge.Cost < 0 || charge.Took < 0 {
				t.Fatalf("%+v, %v", charge, err)
			}
		}
		if _, err := sessions.ParseEntry([]byte(line)); fmt.Sprint(err) == "not valid JSON" && json.Valid([]byte(line)) {
			t.Fatalf("encoding/json disagrees with %v", err)
		}
	})
}

// Histories hold IDs. If this fails, every stored response will be counted twice.
func TestIDsNeverChange(t *testing.T) {
	c, err := sessions.ParseEntry([]byte(`{"type":"message","message":{"role":"assistant","provider":"p","model":"m","responseModel":"n","responseId":"r",` +
		`"durationMs":5,"timestamp":1767225600000,"usage":{"input":1,"output":2,"cacheRead":3,"cacheWrite":4}}}`))
	if err != nil || c.Source != usage.Response || c.ID != 0xfaf3874ef7c278df {
		t.Errorf("%#x, %v", c.ID, err)
	}
}
