package format_test

import (
	"math"
	"strconv"
	"strings"
	"testing"
	"time"
	"unicode"

	"pgregory.net/rapid"

	"pi-metrics/internal/format"
	"pi-metrics/internal/run"
	_ "pi-metrics/internal/testkit/seeded"
)

func TestDurations(t *testing.T) {
	for _, c := range []struct{ in, line, timer string }{
		{"0s", "0.0s", "0s"},
		{"2s", "2.0s", "2s"},
		{"5.99s", "6.0s", "5s"},
		{"59.94s", "59.9s", "59s"},
		{"59.96s", "1m 0.0s", "59s"},
		{"1m", "1m 0.0s", "1m0s"},
		{"1m19.1s", "1m 19.1s", "1m19s"},
		{"59m59.96s", "1h 0m 0.0s", "59m59s"},
		{"1h0m5s", "1h 0m 5.0s", "1h0m5s"},
		{"1h2m3s", "1h 2m 3.0s", "1h2m3s"},
		{"1h12m3.4s", "1h 12m 3.4s", "1h12m3s"},
		{"30h", "30h 0m 0.0s", "30h0m0s"},
	} {
		d, _ := time.ParseDuration(c.in)
		if line, timer := format.Duration(d), format.Timer(d); line != c.line || timer != c.timer {
			t.Errorf("%s: %q and %q, want %q and %q", c.in, line, timer, c.line, c.timer)
		}
	}
}

func TestTokens(t *testing.T) {
	for n, want := range map[int64]string{
		0: "0", 999: "999", 1000: "1K", 1049: "1K", 1050: "1.1K", 1200: "1.2K", 12_200: "12.2K", 110_000: "110K",
		999_949: "999.9K", 999_950: "1M", 1_000_000: "1M", 54_693_675: "54.7M", 999_950_000: "1B", 2e12: "2000B",
	} {
		if got := format.Tokens(n); got != want {
			t.Errorf("%d: %q, want %q", n, got, want)
		}
	}
}

func TestFormattedValuesReadBack(t *testing.T) {
	rapid.Check(t, func(t *rapid.T) {
		d := time.Duration(rapid.Int64Range(0, int64(100*time.Hour)).Draw(t, "duration"))
		if back, err := time.ParseDuration(strings.ReplaceAll(format.Duration(d), " ", "")); err != nil || (back-d).Abs() > 50*time.Millisecond {
			t.Fatalf("%v reads %s", d, format.Duration(d))
		}
		if back, err := time.ParseDuration(format.Timer(d)); err != nil || back != d.Truncate(time.Second) {
			t.Fatalf("%v reads %s", d, format.Timer(d))
		}
		n := rapid.Int64Range(0, 1e11).Draw(t, "tokens")
		back, err := strconv.ParseFloat(strings.NewReplacer("K", "e3", "M", "e6", "B", "e9").Replace(format.Tokens(n)), 64)
		if err != nil || math.Abs(back-float64(n)) > 0.05*float64(n) {
			t.Fatalf("%d reads %s", n, format.Tokens(n))
		}
	})
}

// A template is its text with each placeholder replaced, and shows nothing that a terminal would obey.
func FuzzTemplate(f *testing.F) {
	for _, seed := range []string{format.DefaultLine, "{{tps}}", "}{", "{tps", "{t{tps}ps}", "a\nb\t\x1b[2J\u202e{model}", "\xff{ttft}"} {
		f.Add(seed)
	}
	record := &run.Record{Elapsed: time.Second}
	var pairs []string
	for _, p := range format.Placeholders {
		pairs = append(pairs, p.Name, format.Parse(p.Name).Render(record))
	}
	f.Fuzz(func(t *testing.T, template string) {
		got := format.Parse(template).Render(record)
		if strings.ContainsFunc(got, func(r rune) bool { return r != '\n' && unicode.IsControl(r) }) {
			t.Errorf("%q holds a control character", got)
		}
		if want := strings.NewReplacer(pairs...).Replace(template); format.Printable(template) == template && got != want {
			t.Errorf("%q, want %q", got, want)
		}
	})
}
