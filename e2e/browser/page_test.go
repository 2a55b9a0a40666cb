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

// A home is one test's agent directory.
type home struct {
	*testing.T
	dir string
}

func newHome(t *testing.T, p plan) home {
	t.Parallel()
	h := home{t, t.TempDir()}
	h.must(p.record(h.dir))
	return h
}

func (h home) must(err error) {
	h.Helper()
	if err != nil {
		h.Fatal(err)
	}
}

func (h home) ask(args ...string) []byte {
	h.Helper()
	var out bytes.Buffer
	h.must(cli.Run(append(args, "--agent-dir", h.dir), cli.Env{Now: now, Out: &out, Warn: func(s string) { h.Error(s) }, Progress: func(string) {}}))
	return out.Bytes()
}

// seen is what visit.ts prints.
type seen struct {
	Faults, Tips []string
	Text         string
	Figures      map[string]float64
}

// visit fails on an error, a request, a fault of layout or of access, or a page that is too large.
func (h home) visit(args ...string) (s seen) {
	h.Helper()
	chromium, err := exec.LookPath("chromium")
	h.must(err)
	html, file, screenshots := h.ask(append(args, "--html")...), filepath.Join(h.dir, "page.html"), ""
	if *keep != "" {
		screenshots = filepath.Join(*keep, h.Name())
		file = screenshots + ".html"
	}
	h.must(os.WriteFile(file, html, 0o600))
	if len(html) >= 1e6 || bytes.Contains(html, []byte("/home/me")) {
		h.Errorf("the page is too large at %d bytes, or holds a path", len(html))
	}
	cmd := exec.Command("node", "visit.ts", chromium, file, screenshots)
	cmd.Stderr = os.Stderr
	out, err := cmd.Output()
	h.must(err)
	h.must(json.Unmarshal(out, &s))
	for _, fault := range s.Faults {
		h.Error(fault)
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

func (h home) report(args ...string) (rows []row, total row) {
	h.Helper()
	report := struct {
		Rows  *[]row
		Total *row
	}{&rows, &total}
	h.must(json.Unmarshal(h.ask(append(args, "--json")...), &report))
	if len(rows) == 0 {
		h.Fatalf("%v has no rows to compare", args)
	}
	return rows, total
}

func (h home) equal(s seen, figure string, want float64) {
	h.Helper()
	got := s.Figures[figure]
	if math.Abs(got-want) > want*1e-9 {
		h.Errorf("%s is %v on the page, and %v in the report", figure, got, want)
	}
}

func (h home) shows(text string, patterns ...string) {
	h.Helper()
	for _, pattern := range patterns {
		if !regexp.MustCompile(pattern).MatchString(text) {
			h.Errorf("no %s in:\n%s", pattern, text)
		}
	}
}

func TestMonth(t *testing.T) {
	h := newHome(t, plan{runs: 700, days: 60, models: numbered(3)})
	_, err := pitest.WriteSessions(filepath.Join(h.dir, "sessions"), pitest.Plan{Files: 16, Brief: true, From: now.AddDate(0, 0, -60), To: now.AddDate(0, 0, -1)})
	h.must(err)
	s := h.visit("--since=30d", "--by=tool", "--sort=key", "--top=1")

	models, total := h.report("--since=30d")
	_, before := h.report("--since=2026-10-02", "--until=2026-10-31 20:00")
	for class, r := range map[string]row{"value": total, "before": before} {
		h.equal(s, "Totals/Cost/"+class, r.Cost)
		h.equal(s, "Totals/Tokens/"+class, r.Input+r.CacheRead+r.CacheWrite+r.Output)
		h.equal(s, "Totals/Runs/"+class, r.Runs)
		h.equal(s, "Totals/Time/"+class, r.Elapsed)
	}
	h.equal(s, "By kind of token/Output/Cost", total.Parts.Output)
	for _, r := range models {
		for column, want := range map[string]float64{"Responses": r.Responses, "TPS": r.TPS, "TTFT": r.TTFT, "Failed": r.Failed, "Cost per 1M output": r.Cost / r.Output * 1e6} {
			h.equal(s, "Model by model/"+filepath.Base(r.Key)+"/"+column, want)
		}
	}
	days, _ := h.report("--since=30d", "--by=day,model")
	for _, r := range days {
		day, model, _ := strings.Cut(r.Key, ",")
		cell := "/" + day + "/" + filepath.Base(model)
		h.equal(s, "Cost by day"+cell, r.Cost)
		if model == "acme/aster-2-pro" {
			h.equal(s, "Speed by day"+cell, r.TPS)
			h.equal(s, "TTFT by day"+cell, r.TTFT)
		}
	}
	tools, _ := h.report("--since=30d", "--by=tool")
	for _, r := range tools {
		h.equal(s, "The slowest tools/"+r.Key+"/Time", r.Seconds)
	}
	h.shows(s.Text, `Yes\. Since 2026-11-1\d, aster-2-pro has written 3\d\.\d tokens a second, down from 4\d\.\d\.`)
	h.shows(strings.Join(s.Tips, "\n"), `\d\.\d ±\d+% tokens a second`, `2026-11-\d\d: \$\d+\.\d\d`, `\d\.\ds to the first token`)
}

func TestFortyModelsOverTwoYears(t *testing.T) {
	h := newHome(t, plan{runs: 1200, days: 730, models: numbered(40)})
	s := h.visit()
	months, _ := h.report("--by=month")
	for _, r := range months {
		h.equal(s, "Cost by month/"+r.Key+"/Total", r.Cost)
	}
	h.shows(s.Text, "of 40 models", "others", `shop \(3\)`)
}

func TestSingleRun(t *testing.T) {
	h := newHome(t, plan{runs: 1, models: numbered(1)})
	h.shows(h.visit().Text, "1 run took", "Only aster-2-pro answered", "too little to tell")
}

func TestEmptyHistory(t *testing.T) {
	h := newHome(t, plan{})
	h.shows(h.visit().Text, "Send Pi a prompt")
}

func TestNamesStayText(t *testing.T) {
	const model, other = `<img src=x onerror=alert(1)>`, `</script><!--"'&amp;`
	h := newHome(t, plan{runs: 60, days: 6, models: []string{model, other, "/home/me/" + strings.Repeat("W", 200) + ".gguf"}, project: `"><svg onload=a()>`, tool: "<style>{{.}}\u202e"})
	s := h.visit()
	h.shows(s.Text, regexp.QuoteMeta(model), other, `"><svg onload=a\(\)>`, `<style>{{\.}}\\u202e`, "WWW…")
	h.shows(strings.Join(s.Tips, "\n"), regexp.QuoteMeta(model), other)
}

func TestLongNames(t *testing.T) {
	models := numbered(6)
	for i := range models {
		models[i] = strings.ReplaceAll(models[i], "-", "_") + strings.Repeat("_long", 8)
	}
	h := newHome(t, plan{runs: 600, days: 8, models: models})
	h.shows(h.visit().Text, "TTFT by hour of day")
}

// No page has more points than this one: every model with a colour is watched on
// every day, for as many days as a chart can have.
func TestLargestPage(t *testing.T) {
	models := numbered(6)
	for i := range models {
		models[i] += strings.Repeat("-long", 10)
	}
	h := newHome(t, plan{runs: 12_000, days: 92, models: models})
	html := h.ask("--html")
	t.Logf("the page has %d bytes", len(html))
	if len(html) >= 1e6 || !bytes.Contains(html, []byte("TTFT by day")) {
		t.Errorf("the page has %d bytes, or is not by day", len(html))
	}
}
