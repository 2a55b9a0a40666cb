package e2e

import (
	"bytes"
	"fmt"
	"io"
	"net/http"
	"os"
	"path/filepath"
	"strconv"
	"strings"
	"sync/atomic"
	"syscall"
	"testing"
	"time"

	"golang.org/x/sys/unix"

	"pi-metrics/internal/testkit/fakemodel"
	"pi-metrics/internal/testkit/pitest"
	"pi-metrics/internal/usage"
)

func (w *world) program() int {
	w.Helper()
	w.eventually("one program ran", func() bool { return len(w.Programs()) == 1 })
	return w.Programs()[0]
}

func (w *world) inMidRun() {
	w.Helper()
	w.enter("hello")
	w.await(`Working \(1s\)`, 1)
}

func (w *world) abortRun() {
	w.Helper()
	w.term.Type(escape)
	w.eventually("the run ended", func() bool { return !strings.Contains(w.term.Text(), "Working") })
}

func TestProgramKilledInMidRun(t *testing.T) {
	w := newWorld(t, endless, plain)
	w.open()
	w.inMidRun()
	w.must(syscall.Kill(w.program(), syscall.SIGKILL))
	w.await(ourWarn+"its program stopped", 1)
	w.await(`Working[^(]*\n`, 1)
	w.abortRun()
	w.nextRunIsRight(1)
	w.shows(ourWarn, 1)
}

func TestProgramFrozen(t *testing.T) {
	w := newWorld(t, endless, plain)
	w.open()
	w.inMidRun()
	frozen := w.program()
	w.must(syscall.Kill(frozen, syscall.SIGSTOP))
	w.abortRun()
	w.nextRunIsRight(1)
	w.await(ourWarn+`its program stopped \(it did not answer`, 1)
	w.shows(ourWarn, 1)
	if w.program() == frozen {
		t.Error("the frozen program is still there")
	}

	// One that is frozen when Pi leaves does not stay behind.
	w.must(syscall.Kill(w.program(), syscall.SIGSTOP))
	w.quit()
}

func TestProgramFrozenBetweenRuns(t *testing.T) {
	w := newWorld(t, plain)
	w.open()
	w.nextRunIsRight(1)
	w.must(syscall.Kill(w.program(), syscall.SIGSTOP))
	w.enter("has no line")
	w.await(ourWarn+"its program stopped", 1)
	w.nextRunIsRight(2)
	w.shows(ourWarn, 1)
}

func TestProgramKilledBetweenRuns(t *testing.T) {
	w := newWorld(t, plain)
	w.open()
	w.nextRunIsRight(1)
	killed := w.program()
	w.must(syscall.Kill(killed, syscall.SIGKILL))
	w.eventually("Pi saw it end", func() bool { return syscall.Kill(killed, 0) != nil })
	w.nextRunIsRight(2)
	w.shows(ourWarn, 0)
}

func TestUsageBetweenRunsRevivesTheProgram(t *testing.T) {
	w := newWorld(t, plain)
	var sent atomic.Bool
	w.collector(func(_ http.ResponseWriter, r *http.Request) {
		if body, _ := io.ReadAll(r.Body); bytes.Contains(body, []byte(usage.Summary)) {
			sent.Store(true)
		}
	})
	w.configure(`{"otlp": true}`)
	w.open()
	w.nextRunIsRight(1)
	w.nextRunIsRight(2)
	killed := w.program()
	w.must(syscall.Kill(killed, syscall.SIGKILL))
	w.eventually("Pi saw it end", func() bool { return syscall.Kill(killed, 0) != nil })
	w.enter("/compact")
	w.await("(?i)compacted", 1)
	w.quit()
	w.eventually("the summary was exported", sent.Load)
}

func TestProgramThatHangsDoesNotOutliveItsSession(t *testing.T) {
	w := newWorld(t, say("replied"))
	w.start(w.Pi("-e", w.packageWith(`#!/bin/sh
		[ -e "$HOME/id" ] && exit
		echo $$ > "$HOME/id"; echo '{"type":"ready"}'; exec sleep 60`)))
	w.enter("hello")
	w.await("replied", 1)
	w.eventually("the run ended", func() bool { return !strings.Contains(w.term.Text(), "Working") })
	w.enter("/new")
	id, err := strconv.Atoi(strings.TrimSpace(w.read(filepath.Join(w.Dir, "id"))))
	w.must(err)
	w.eventually("it was killed", func() bool { return syscall.Kill(id, 0) != nil })
}

func TestProgramThatHangsIsEndedWhenPiQuits(t *testing.T) {
	w := newWorld(t, say("replied"))
	dir := w.packageWith(`#!/bin/sh
		echo $$ > "$HOME/id"; echo '{"type":"ready"}'; exec sleep 60`)
	w.output(w.Pi("-e", dir, "-p", "hello"))
	id := strings.TrimSpace(w.read(filepath.Join(w.Dir, "id")))
	w.eventually("it was killed", func() bool {
		// A process that has ended has no command line, even if nobody has reaped it.
		commandLine, _ := os.ReadFile("/proc/" + id + "/cmdline")
		return len(commandLine) == 0
	})
}

func TestMetricsOnAFrozenProgram(t *testing.T) {
	w := newWorld(t, plain)
	w.open()
	w.nextRunIsRight(1)
	w.must(syscall.Kill(w.program(), syscall.SIGSTOP))
	w.enter("/metrics")
	w.await(`program is not running \(it did not answer\)`, 1)
	w.closeView()
	w.enter("/metrics")
	w.await(`\$0.0045 in 1 run`, 1)
}

func TestProgramStaysOutOfPisDirectoryAndStillFindsRelativePaths(t *testing.T) {
	w := newWorld(t, plain)
	w.output(w.Pi("--session-dir", "earlier", "-p", "hello"))
	w.Env = append(w.Env, "PI_CODING_AGENT_DIR=../.pi/agent")
	w.configure(`{"format": "[configured]"}`)
	w.open("--session-dir", "current")
	w.enter("hello")
	w.await(`\[configured\]`, 1)
	for _, step := range []struct{ command, shows string }{
		{"/metrics", `\$0.0045 in 1 run`},
		{"/metrics import earlier", `earlier: added 1 usage entry`},
		{"/metrics model --project .", `demo/m +2 +2K +200`},
	} {
		w.enter(step.command)
		w.await(step.shows, 1)
		w.closeView()
	}
	dir, err := os.Readlink(fmt.Sprintf("/proc/%d/cwd", w.program()))
	w.must(err)
	if strings.HasPrefix(dir, w.Dir) {
		t.Errorf("the program runs in %s", dir)
	}
}

func TestProgramThatNeverReadsCostsBoundedMemory(t *testing.T) {
	w := newWorld(t, plain)
	dir := w.packageWith("#!/bin/sh\nexec sleep 60\n")
	out := w.output(w.Command("node", "--expose-gc", "--no-warnings", extension("flood.mjs"), filepath.Join(dir, "extension")))
	w.near("megabytes held", strings.TrimSpace(out), 0, 40)
}

func TestProgramThatCannotStart(t *testing.T) {
	t.Parallel()
	for name, script := range map[string]string{
		"missing":        "",
		"wrong platform": "\xcf\xfa\xed\xfe\x0c\x00\x00\x01(",
		"failing":        "#!/bin/sh\necho >> \"$HOME/starts\"; echo 'panic: noise' >&2; echo noise; exit 2\n",
	} {
		t.Run(name, func(t *testing.T) {
			w := newWorld(t, fakemodel.After(0, 1000).Write("replied"))
			w.start(w.Pi("-e", w.packageWith(script)))
			w.await(ourWarn+`(?s).*cannot\s+start.*Install\s+the\s+package\s+again`, 1)
			for i := range 5 {
				w.enter("hello")
				w.await("replied", i+1)
				w.eventually("the run ended", func() bool { return !strings.Contains(w.term.Text(), "Working") })
			}
			w.shows(ourWarn, 1)
			w.shows("noise", 0)
			if starts, _ := os.ReadFile(filepath.Join(w.Dir, "starts")); len(starts) > 3 {
				t.Errorf("started %d times", len(starts))
			}
		})
	}
}

func TestProgramThatIsSlowToStartLosesNothing(t *testing.T) {
	w := newWorld(t, fakemodel.Say(0, 5, 1000))
	dir := w.packageWith(fmt.Sprintf("#!/bin/sh\nsleep 3; '%s' serve; touch \"$HOME/ended\"\n", pitest.Program()))
	w.output(w.Pi("-e", dir, "-p", "hello"))
	w.eventually("the program ended", func() bool { _, err := os.Stat(filepath.Join(w.Dir, "ended")); return err == nil })
	if last := w.output(w.Command(pitest.Program(), "last")); !strings.Contains(last, "out 5") {
		t.Error(last)
	}
}

func TestPiLeavesInMidRun(t *testing.T) {
	t.Parallel()
	for name, leave := range map[string]func(*world){
		"killed": func(w *world) { w.must(w.term.Cmd.Process.Kill()) },
		"quit":   func(w *world) { w.enter("/quit") },
		"Ctrl+C": func(w *world) { w.term.Type("\x03"); time.Sleep(100 * time.Millisecond); w.term.Type("\x03") },
	} {
		t.Run(name, func(t *testing.T) {
			w := newWorld(t, shell("true"), endless)
			w.open()
			w.enter("hello")
			w.await("and on", 1)
			leave(w)
			w.awaitExit()
			w.awaitNoProgram()
			if last := w.output(w.Command(pitest.Program(), "last")); !strings.Contains(last, "aborted") || !strings.Contains(last, "$0.0034") {
				t.Errorf("what was paid for is not kept:\n%s", last)
			}
		})
	}
}

func TestCtrlCInPrintMode(t *testing.T) {
	w := newWorld(t, endless)
	term, err := pitest.Open(w.Pi("-e", root, "-p", "hello"), 80, 24)
	w.must(err)
	defer term.Close()
	w.term = term
	w.program()
	term.Type("\x03")
	w.awaitExit()
}

func TestCtrlCInPrintModeKeepsTheFirstResponse(t *testing.T) {
	w := newWorld(t, fakemodel.After(0, 1000).Call("bash", `{"command":"kill -INT $PPID"}`), endless)
	if err := w.Pi("-e", root, "-p", "hello").Run(); err == nil {
		t.Fatal("Pi was not interrupted")
	}
	w.awaitNoProgram()
	if last := w.output(w.Command(pitest.Program(), "last")); !strings.Contains(last, "aborted") {
		t.Error(last)
	}
}

func TestConfigThatIsAPipe(t *testing.T) {
	w := newWorld(t, plain)
	w.must(syscall.Mkfifo(filepath.Join(w.AgentDir, "pi-metrics.json"), 0o600))
	w.open()
	w.await(ourWarn+`(?s).*not\s+a\s+regular\s+file`, 1)
	w.nextRunIsRight(1)
}

func TestCtrlZ(t *testing.T) {
	w := newWorld(t, shell("sleep 2"), plain)
	// Only a shell with job control lets a program be suspended.
	pi := w.Pi("-e", root)
	w.start(w.Command("bash", append([]string{"-c", `set -m; "$@"; echo suspended; sleep 3; fg`, "-"}, pi.Args...)...))
	w.inMidRun()
	w.term.Type("\x1a")
	w.await("suspended", 1)
	w.rightLine(1, "in 2K · out 126 · cost $0.007890")
	w.nextRunIsRight(2)
	w.shows(ourWarn, 0)
	w.quit()
}

func TestSessionChangesWithATickOnItsWay(t *testing.T) {
	t.Parallel()
	for command, keys := range map[string]string{"/new": "", "/reload": "", "/fork": "Fork from", "/resume": "Resume Session"} {
		t.Run(command[1:], func(t *testing.T) {
			w := newWorld(t, plain, endless, plain)
			w.open()
			w.nextRunIsRight(1)
			w.inMidRun()
			// A frozen program's ticks and line come when the shutdown wakes it.
			old := w.program()
			w.must(syscall.Kill(old, syscall.SIGSTOP))
			time.Sleep(time.Second)
			if command == "/reload" { // which Pi refuses during a run
				w.abortRun()
			}
			w.enter(command)
			if keys != "" {
				w.await(keys+`(?s).*(next|hello)`, 1)
				w.enter("")
			}
			w.await("New session started|Reloaded|Forked to|Resumed session", 1)
			w.eventually("the program was replaced", func() bool { return w.program() != old })
			w.term.Type("\x15") // a fork puts its prompt in the editor
			w.nextRunIsRight(1)
			w.shows(ourWarn, 0)
		})
	}
}

func TestHistoryThatCannotBeWritten(t *testing.T) {
	t.Parallel()
	for name, spoil := range map[string]func(*world) (mend func()){
		"full disk": func(w *world) func() {
			limit := func(size uint64) {
				w.must(unix.Prlimit(w.program(), unix.RLIMIT_FSIZE, &unix.Rlimit{Cur: size, Max: unix.RLIM_INFINITY}, nil))
			}
			limit(100)
			return func() { limit(unix.RLIM_INFINITY) }
		},
		// Root can write to a read-only directory, but not to a file that is in its place.
		"no directory": func(w *world) func() {
			dir := filepath.Join(w.AgentDir, "pi-metrics")
			w.write(dir, "")
			return func() { w.must(os.Remove(dir)) }
		},
		"locked": func(w *world) func() {
			w.report()
			db := w.history()
			_, err := db.Exec("BEGIN EXCLUSIVE")
			w.must(err)
			return func() { w.must(db.Close()) }
		},
		"damaged": func(w *world) func() {
			w.write(filepath.Join(w.AgentDir, "pi-metrics", "history.db"), strings.Repeat("junk", 1000))
			return func() {}
		},
	} {
		t.Run(name, func(t *testing.T) {
			w := newWorld(t, plain)
			w.open()
			mend := spoil(w)
			w.nextRunIsRight(1)
			w.await(ourWarn+"The history", 1)
			w.nextRunIsRight(2)
			mend()
			w.shows(ourWarn, 1)
			w.quit()
			w.awaitNoProgram()
			var runs int
			if w.must(w.history().QueryRow("SELECT count(*) FROM runs").Scan(&runs)); runs != 2 {
				t.Errorf("%d of 2 runs were kept", runs)
			}
		})
	}
}

func TestLoadedTwiceInAnUnusualDirectory(t *testing.T) {
	w := newWorld(t, plain)
	moved := filepath.Join(w.Dir, "私の 設定 #1")
	w.must(os.Rename(w.AgentDir, moved))
	w.AgentDir, w.Env = moved, append(w.Env, "PI_CODING_AGENT_DIR="+moved)
	w.open("-e", w.packageWith(fmt.Sprintf("#!/bin/sh\nexec '%s' serve\n", pitest.Program())))
	w.nextRunIsRight(1)
	w.program()
	w.enter("/metrics")
	w.await(`\$0.0045 in 1 run`, 1)
}

func TestAnotherExtensionThatIsSlowAndSetsTheMessage(t *testing.T) {
	w := newWorld(t, plain)
	w.open("-e", extension("slow.ts"))
	w.enter("hello")
	tps, marked := strings.CutPrefix(w.rightLine(1, plainCounts).tps, "≈")
	if w.near("TPS", tps, 100, 10); !marked {
		t.Error("the rate is not marked as an estimate")
	}
	w.configure(`{"working": ""}`)
	w.enter("again")
	w.await("Pondering", 1)
	time.Sleep(1500 * time.Millisecond)
	w.shows("Pondering", 1)
}
