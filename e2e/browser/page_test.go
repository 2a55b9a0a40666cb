// Package browser opens the HTML page in a real Chromium.
package browser

import (
	"bytes"
	"encoding/json"
	"flag"
	"math"
	"os"
	"os/exec"
	"path/filepath"
	"regexp"
	"strings"
	"testing"
	"time"

	"pi-metrics/internal/cli"
	"pi-metrics/internal/testkit/pitest"
)

var keep = flag.String("keep", "", "a `directory` in which to leave the pages, and screenshots of them")

var now = time.Date(2026, 11, 30, 20, 0, 0, 0, time.Local)

// A world is one test's agent directory.
type world struct {
	*testing.T
	dir string
}

func newWorld(t *testing.T, p plan) world {
	t.Parallel()
	w := world{t, t.TempDir()}
	w.must(p.record(w.dir))
	return w
}

func (w world) must(err error) {
	w.Helper()
	if err != nil {
		w.Fatal(err)
	}
}

func (w world) ask(args ...string) []byte {
	w.Helper()
	var out bytes.Buffer
	w.must(cli.Run(append(args, "--agent-dir", w.dir), cli.Env{Now: now, Out: &out, Warn: func(s string) { w.Error(s) }, Progress: func(string) {}}))
	return out.Bytes()
}

// seen is what visit.ts prints.
type seen struct {
	Faults, Tips []string
	Text         string
	Figures      map[string]float64
}

// visit fails on an error, a request, a fault of layout or of access, or a page that is too large.
func (w world) visit(args ...string) (s seen) {
	w.Helper()
	chromium, err := exec.LookPath("chromium")
	w.must(err)
	html, file, screenshots := w.ask(append(args, "--html")...), filepath.Join(w.dir, "page.html"), ""
	if *keep != "" {
		screenshots = filepath.Join(*keep, w.Name())
		file = screenshots + ".html"
	}
	if w.must(os.WriteFile(file, html, 0o600)); len(html) >= 1e6 || bytes.Contains(html, []byte("/home/me")) {
		w.Errorf("the page is too large at %d bytes, or holds a path", len(html))
	}
	cmd := exec.Command(filepath.Join(pitest.Root(), "node_modules", ".bin", "node"), "visit.ts", chromium, file, screenshots)
	cmd.Stderr = os.Stderr
	out, err := cmd.Output()
	w.must(err)
	w.must(json.Unmarshal(out, &s))
	for _, fault := range s.Faults {
		w.Error(fault)
	}
	return s
}

type row struct {
	Key                                         string
	Cost, Runs, Elapsed, Responses, Failed, TPS float64
	Input, Output, Seconds                      float64
	CacheRead                                   float64                  `json:"cache_read"`
	CacheWrite                                  float64                  `json:"cache_write"`
	TTFT                                        float64                  `json:"ttft_p50"`
	Parts                                       struct{ Output float64 } `json:"cost_parts"`
}

func (w world) report(args ...string) (rows []row, total row) {
	w.Helper()
	report := struct {
		Rows  *[]row
		Total *row
	}{&rows, &total}
	w.must(json.Unmarshal(w.ask(append(args, "--json")...), &report))
	if len(rows) == 0 {
		w.Fatalf("%v has no rows to compare", args)
	}
	return rows, total
}

func (w world) equal(s seen, figure string, want float64) {
	w.Helper()
	if got := s.Figures[figure]; math.Abs(got-want) > want*1e-9 {
		w.Errorf("%s is %v on the page, and %v in the report", figure, got, want)
	}
}

func (w world) shows(text string, patterns ...string) {
	w.Helper()
	for _, pattern := range patterns {
		if !regexp.MustCompile(pattern).MatchString(text) {
			w.Errorf("no %s in:\n%s", pattern, text)
		}
	}
}

func TestMonth(t *testing.T) {
	w := newWorld(t, plan{runs: 700, days: 60, models: numbered(3)})
	_, err := pitest.WriteSessions(filepath.Join(w.dir, "sessions"), pitest.Plan{Files: 16, Brief: true, From: now.AddDate(0, 0, -60), To: now.AddDate(0, 0, -1)})
	w.must(err)
	s := w.visit("--since=30d", "--by=tool", "--sort=key", "--top=1")

	models, total := w.report("--since=30d")
	_, before := w.report("--since=2026-10-02", "--until=2026-10-31")
	for class, r := range map[string]row{"value": total, "before": before} {
		w.equal(s, "Totals/Cost/"+class, r.Cost)
		w.equal(s, "Totals/Tokens/"+class, r.Input+r.CacheRead+r.CacheWrite+r.Output)
		w.equal(s, "Totals/Runs/"+class, r.Runs)
		w.equal(s, "Totals/Time/"+class, r.Elapsed)
	}
	w.equal(s, "By kind/Output/Cost", total.Parts.Output)
	for _, r := range models {
		for column, want := range map[string]float64{"Responses": r.Responses, "TPS": r.TPS, "TTFT": r.TTFT, "Failed": r.Failed, "All in, per 1M out": r.Cost / r.Output * 1e6} {
			w.equal(s, "Model by model/"+filepath.Base(r.Key)+"/"+column, want)
		}
	}
	days, _ := w.report("--since=30d", "--by=day,model")
	for _, r := range days {
		day, model, _ := strings.Cut(r.Key, ",")
		cell := "/" + day + "/" + filepath.Base(model)
		if w.equal(s, "Cost by day"+cell, r.Cost); model == "acme/aster-2-pro" {
			w.equal(s, "Speed by day"+cell, r.TPS)
			w.equal(s, "TTFT by day"+cell, r.TTFT)
		}
	}
	tools, _ := w.report("--since=30d", "--by=tool")
	for _, r := range tools {
		w.equal(s, "The slowest tools/"+r.Key+"/Time", r.Seconds)
	}
	w.shows(strings.Join(s.Tips, "\n"), `\d\.\d tokens a second`, `2026-11-\d\d: \$\d+\.\d\d`, `\d\.\ds to the first token`)
}

func TestFortyModelsOverTwoYears(t *testing.T) {
	w := newWorld(t, plan{runs: 1200, days: 730, models: numbered(40)})
	s := w.visit()
	months, _ := w.report("--by=month")
	for _, r := range months {
		w.equal(s, "Cost by month/"+r.Key+"/Total", r.Cost)
	}
	w.shows(s.Text, "of 40 models", "others", `Yes: aster-2-pro went from 4\d\.\d to 3\d\.\d tokens a second\.`, `shop \(3\)`)
}

func TestSingleRun(t *testing.T) {
	w := newWorld(t, plan{runs: 1, models: numbered(1)})
	text := w.visit().Text
	if w.shows(text, "1 run took", "Only aster-2-pro answered"); strings.Contains(text, "slower") {
		t.Error("one run has a trend")
	}
}

func TestEmptyHistory(t *testing.T) {
	w := newWorld(t, plan{})
	w.shows(w.visit().Text, "Send Pi a prompt")
}

func TestNamesStayText(t *testing.T) {
	const model, other = `<img src=x onerror=alert(1)>`, `</script><!--"'&amp;`
	w := newWorld(t, plan{runs: 60, days: 6, models: []string{model, other, "/home/me/" + strings.Repeat("W", 200) + ".gguf"}, project: `"><svg onload=a()>`, tool: "<style>{{.}}\u202e"})
	s := w.visit()
	w.shows(s.Text, regexp.QuoteMeta(model), other, `"><svg onload=a\(\)>`, `<style>{{\.}}\\u202e`, "WWW…")
	w.shows(strings.Join(s.Tips, "\n"), regexp.QuoteMeta(model), other)
}

// No page has more points: each model that has a colour is timed on each of the most days that get a slot.
func TestLargestPage(t *testing.T) {
	models := numbered(6)
	for i := range models {
		models[i] += strings.Repeat("-long", 10)
	}
	w := newWorld(t, plan{runs: 12_000, days: 92, models: models})
	if html := w.ask("--html"); len(html) >= 1e6 || !bytes.Contains(html, []byte("TTFT by day")) {
		t.Errorf("the page has %d bytes, or is not by day", len(html))
	}
}
