// Package e2e drives the real Pi on a pseudo-terminal, and reads its screen.
package e2e

import (
	"bufio"
	"bytes"
	"encoding/json"
	"math"
	"os"
	"os/exec"
	"path/filepath"
	"strconv"
	"strings"
	"testing"
	"time"

	"pi-metrics/internal/testkit/fakemodel"
	"pi-metrics/internal/testkit/pitest"
)

const (
	escape = "\x1b"
	// anyLine captures the elapsed time, the rate, the TTFT and the rest.
	anyLine = `Worked for (\S+)s · TPS (\S+) tok/s · TTFT (\S+) · (.*\S)`
	ourWarn = `Warning: pi-metrics: `
)

var (
	root = pitest.Root()
	// plain takes 1.2 s, and its line ends in plainCounts.
	plain = fakemodel.Say(200*time.Millisecond, 100, 100).WithInput(1000)
	// endless goes on until it is stopped.
	endless = fakemodel.After(200*time.Millisecond, 20).Write(strings.Repeat("and on ", 1000))
)

const plainCounts = "in 1K · out 100 · cost $0.004500"

func shell(command string) fakemodel.Reply {
	return fakemodel.After(200*time.Millisecond, 100).Call("bash", `{"command":"`+command+`"}`).WithInput(1000)
}

// A world is one test's home, model and Pi.
type world struct {
	*testing.T
	*pitest.Home
	term *pitest.Terminal
}

func newWorld(t *testing.T, replies ...fakemodel.Reply) *world {
	t.Helper()
	return newScriptedWorld(t, fakemodel.InOrder(replies...))
}

func newScriptedWorld(t *testing.T, script fakemodel.Script) *world {
	t.Helper()
	t.Parallel()
	server := fakemodel.Start(script)
	t.Cleanup(server.Close)
	home, err := pitest.NewHome(t.TempDir(), server.URL, pitest.Object{
		"extensions": []string{pitest.ReadySign()},
		"retry":      pitest.Object{"baseDelayMs": 1500, "provider": pitest.Object{"maxRetries": 0}},
		"compaction": pitest.Object{"keepRecentTokens": 1},
	})
	w := &world{T: t, Home: home}
	w.must(err)
	t.Cleanup(w.awaitNoProgram)
	return w
}

func (w *world) must(err error) {
	w.Helper()
	if err != nil {
		w.Fatal(err)
	}
}

func (w *world) write(path, text string) {
	w.Helper()
	w.must(os.MkdirAll(filepath.Dir(path), 0o700))
	w.must(os.WriteFile(path, []byte(text), 0o700))
}

func (w *world) configure(config string) {
	w.write(filepath.Join(w.AgentDir, "pi-metrics.json"), config)
}

func extension(name string) string { return filepath.Join(root, "e2e", "testdata", name) }

// open starts Pi with the checkout loaded after any other extensions in args.
func (w *world) open(args ...string) { w.start(w.Pi(append(args, "-e", root)...)) }

func (w *world) start(pi *exec.Cmd) {
	w.Helper()
	term, err := pitest.Open(pi, 120, 100)
	w.must(err)
	w.Cleanup(term.Close)
	w.term = term
	w.must(term.AwaitPi())
}

func (w *world) await(pattern string, n int) [][]string {
	w.Helper()
	matches, err := w.term.Await(pattern, n)
	w.must(err)
	return matches
}

func (w *world) eventually(what string, holds func() bool) {
	w.Helper()
	for deadline := time.Now().Add(30 * time.Second); !holds(); time.Sleep(10 * time.Millisecond) {
		if time.Now().After(deadline) {
			w.Fatal("it never happened that ", what)
		}
	}
}

func (w *world) enter(text string) { w.term.Type(text + "\r") }

func (w *world) quit() {
	w.Helper()
	w.enter("/quit")
	w.awaitExit()
}

func (w *world) awaitExit() {
	w.Helper()
	select {
	case <-w.term.Exited:
	case <-time.After(30 * time.Second):
		w.Fatalf("Pi did not exit:\n%s", w.term.Text())
	}
}

func (w *world) shows(text string, n int) {
	w.Helper()
	if screen := w.term.Text(); strings.Count(screen, text) != n {
		w.Fatalf("%q is not on the screen %d times:\n%s", text, n, strings.TrimSpace(screen))
	}
}

type line struct{ elapsed, tps, ttft, counts string }

// line waits for the nth line, which must be the last.
func (w *world) line(n int) line {
	w.Helper()
	m := w.await(anyLine, n)[n-1]
	w.shows("Worked for", n)
	return line{m[1], m[2], strings.TrimSuffix(m[3], "s"), m[4]}
}

// rightLine checks the part of a line that a busy machine cannot change.
func (w *world) rightLine(n int, counts string) line {
	w.Helper()
	l := w.line(n)
	if l.counts != counts {
		w.Errorf("the line ends in %q, want %q", l.counts, counts)
	}
	return l
}

// nextRunIsRight expects the model to answer with plain.
func (w *world) nextRunIsRight(n int) {
	w.Helper()
	w.enter("next")
	w.rightLine(n, plainCounts)
}

func (w *world) near(what, text string, want, tolerance float64) {
	w.Helper()
	if got, err := strconv.ParseFloat(text, 64); err != nil || math.Abs(got-want) > tolerance {
		w.Errorf("%s is %s, want %v ± %v", what, text, want, tolerance)
	}
}

// about checks scripted seconds, to which a busy machine can only add.
func (w *world) about(what, text string, want float64) {
	w.Helper()
	w.near(what, text, want+0.6, 0.71)
}

func (w *world) output(cmd *exec.Cmd) string {
	w.Helper()
	var stderr bytes.Buffer
	cmd.Stderr = &stderr
	out, err := cmd.Output()
	if err != nil {
		w.Fatalf("%v: %v\n%s%s", cmd.Args, err, out, &stderr)
	}
	return string(out)
}

type totals struct {
	Responses, Input, Output, Timed int
	CacheRead                       int `json:"cache_read"`
	Cost                            float64
}

func (w *world) report() totals {
	w.Helper()
	var report struct{ Total totals }
	w.must(json.Unmarshal([]byte(w.output(w.Command(pitest.Program(), "report", "--json"))), &report))
	report.Total.Cost = math.Round(report.Total.Cost*1e6) / 1e6
	return report.Total
}

func (w *world) sessionFiles() []string {
	names, _ := filepath.Glob(filepath.Join(w.AgentDir, "sessions", "*", "*.jsonl"))
	return names
}

func (w *world) read(name string) string {
	w.Helper()
	data, err := os.ReadFile(name)
	w.must(err)
	return string(data)
}

func (w *world) awaitNoProgram() {
	w.eventually("the program ended", func() bool { return len(w.Programs()) == 0 })
}

// packageWith returns a copy of the package whose program is the given script, or missing.
func (w *world) packageWith(script string) string {
	dir := filepath.Join(w.Dir, "copy")
	w.must(os.CopyFS(filepath.Join(dir, "extension"), os.DirFS(filepath.Join(root, "extension"))))
	w.write(filepath.Join(dir, "package.json"), w.read(filepath.Join(root, "package.json")))
	if script != "" {
		w.write(filepath.Join(dir, "bin", "pi-metrics"), script)
	}
	return dir
}

// spied returns a copy of the package, and the file in which it logs what the adapter sends.
func (w *world) spied() (dir, log string) {
	log = filepath.Join(w.Dir, "sent")
	return w.packageWith("#!/bin/sh\ntee -a '" + log + "' | '" + pitest.Program() + "' serve\n"), log
}

// rpc sends a command, and ends Pi's input at the first line of output that holds until.
func (w *world) rpc(pi *exec.Cmd, command pitest.Object, until string) string {
	w.Helper()
	in, err := pi.StdinPipe()
	w.must(err)
	out, err := pi.StdoutPipe()
	w.must(err)
	w.must(pi.Start())
	w.must(json.NewEncoder(in).Encode(command))
	var all strings.Builder
	for lines := bufio.NewReader(out); err == nil; {
		var text string
		text, err = lines.ReadString('\n')
		if all.WriteString(text); strings.Contains(text, until) {
			in.Close()
		}
	}
	w.must(pi.Wait())
	return all.String()
}
