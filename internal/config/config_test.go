package config_test

import (
	"os"
	"path/filepath"
	"strings"
	"testing"

	"golang.org/x/text/encoding/unicode"

	"pi-metrics/internal/config"
	"pi-metrics/internal/format"
)

var defaults = config.Config{Format: format.DefaultLine, Working: format.DefaultWorking, Cost: true, History: true}

func load(t *testing.T, text string) (config.Config, string) {
	t.Helper()
	dir := t.TempDir()
	path := filepath.Join(dir, "pi-metrics.json")
	if err := os.WriteFile(path, []byte(text), 0o600); err != nil {
		t.Fatal(err)
	}
	c, faults := config.Load(dir)
	return c, strings.ReplaceAll(strings.Join(faults, "\n"), path, "FILE")
}

func TestNoFileIsSilent(t *testing.T) {
	if c, faults := config.Load(t.TempDir()); c != defaults || faults != nil {
		t.Errorf("%+v, %q", c, faults)
	}
}

func TestFilesAsPeopleSaveThem(t *testing.T) {
	const clean = "{\n\"format\": \"速さ {tps}\",\n\"working\": \"\", \"cost\": false, \"history\": false, \"otlp\": true, \"Format\": 1\n}\n"
	utf16, _ := unicode.UTF16(unicode.LittleEndian, unicode.UseBOM).NewEncoder().String(clean)
	const twice = `{"otlp": false, "format": "速さ {tps}", "working": "", "cost": false, "history": false, "otlp": true}`
	const shouted = `{"FORMAT": "速さ {tps}", "Working": "", " cost ": false, "History": false, "OTLP": true}`
	for _, text := range []string{clean, shouted, twice, "\uFEFF" + clean, strings.ReplaceAll(clean, "\n", "\r\n"), "\n\n" + clean + "\n\n", utf16} {
		if c, faults := load(t, text); c != (config.Config{Format: "速さ {tps}", OTLP: true}) || faults != "" {
			t.Errorf("%q: %+v, %q", text, c, faults)
		}
	}
}

func TestBrokenFilesGiveTheDefaults(t *testing.T) {
	for text, cause := range map[string]string{
		"\uFEFF{\r\n  \"速さ\": x\r\n}": "bad JSON at line 2, column 9",
		`{"format": "a"`:              "bad JSON at line 1, column 15: unexpected end",
		"":                            "bad JSON at line 1, column 1: unexpected end",
		"[]":                          "not a JSON object",
		"null":                        "not a JSON object",
		"{\"format\": \"\x91\xac\"}":  "not UTF-8 text",
		`{"otlp": true,}`:             "bad JSON at line 1, column 14: the last field has a comma after it",
		"{\"otlp\": true,\r\n}":       "bad JSON at line 1, column 14: the last field has a comma after it",
		"{\n  // off for now\n}":      "bad JSON at line 2, column 3: JSON has no comments",
		`{“format”: “a”}`:             "bad JSON at line 1, column 2: “ is not JSON's quotation mark",
		`{'format': 'a'}`:             "bad JSON at line 1, column 2: ' is not JSON's quotation mark",
		"{\u3000}":                    `bad JSON at line 1, column 2: invalid character '\u3000'`,
		`{"format": "a/`:              "bad JSON at line 1, column 15: unexpected end",
	} {
		if c, faults := load(t, text); c != defaults || !strings.HasPrefix(faults, "FILE: "+cause) || !strings.HasSuffix(faults, ". Using the defaults.") {
			t.Errorf("%q: %+v, %q", text, c, faults)
		}
	}
}

func TestBrokenFilesThatMayMentionHistoryTurnItOff(t *testing.T) {
	want := defaults
	want.History = false
	unmarked, _ := unicode.UTF16(unicode.LittleEndian, unicode.IgnoreBOM).NewEncoder().String(`{"history": false}`)
	for _, text := range []string{`{"history": false,}`, `{History: false}`, "HISTORY=off", unmarked, "{}" + strings.Repeat(" ", 1<<20)} {
		if c, faults := load(t, text); c != want || !strings.HasSuffix(faults, "with history off.") {
			t.Errorf("%.40q: %+v, %q", text, c, faults)
		}
	}

	dir := t.TempDir()
	if err := os.Mkdir(filepath.Join(dir, "pi-metrics.json"), 0o700); err != nil {
		t.Fatal(err)
	}
	if c, faults := config.Load(dir); c != want || len(faults) != 1 || !strings.Contains(faults[0], "not a regular file") {
		t.Errorf("a directory: %+v, %q", c, faults)
	}
}

func TestALinkToNowhereIsAFault(t *testing.T) {
	dir := t.TempDir()
	if err := os.Symlink("gone", filepath.Join(dir, "pi-metrics.json")); err != nil {
		t.Skip(err)
	}
	if c, faults := config.Load(dir); c.History || len(faults) != 1 {
		t.Errorf("%+v, %q", c, faults)
	}
}

func TestFieldsOfTheWrongType(t *testing.T) {
	c, faults := load(t, `{"format": 1, "working": null, "cost": "no", "history": null, "otlp": "true"}`)
	want := defaults
	want.History = false
	if c != want || strings.Count(faults, "FILE: ") != 5 || !strings.Contains(faults, `"history" must be true or false. History is off.`) {
		t.Errorf("%+v, %q", c, faults)
	}
}
