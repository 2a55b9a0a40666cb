// Reports times pi-metrics beside ccusage and tokscale, on generated sessions.
// Its argument is the directory in which npm installed those two.
package main

import (
	"encoding/json"
	"errors"
	"fmt"
	"log"
	"os"
	"os/exec"
	"path/filepath"
	"runtime"
	"slices"
	"syscall"
	"time"

	"pi-metrics/internal/testkit/fakemodel"
	"pi-metrics/internal/testkit/pitest"
)

// A tool is a report by a native program, without any launcher that npm puts before it.
type tool struct {
	name  string
	args  []string
	cache string // below the home
}

func main() {
	log.SetFlags(0)
	if len(os.Args) != 2 {
		log.Fatal("usage: reports PEERS-DIRECTORY")
	}
	tools := []tool{
		{"pi-metrics report", []string{pitest.Program(), "report", "--by", "day", "--json"}, ".pi/agent/pi-metrics"},
		{"ccusage", []string{peer("@ccusage/*/bin/ccusage"), "pi", "daily", "--json", "--offline"}, ".cache"},
		{"tokscale", []string{peer("@tokscale/cli-*/bin/tokscale"), "models", "-c", "pi", "--json", "--no-spinner"}, ".config/tokscale"},
	}
	script := fakemodel.InOrder(fakemodel.Say(0, 50, 200).WithInput(1000))
	for _, size := range []struct{ files, rounds int }{{5, 21}, {300, 7}, {3000, 3}} {
		err := pitest.WithHome(script, pitest.Object{"extensions": []string{pitest.ReadySign()}}, func(home *pitest.Home) error {
			return measure(home, tools, size.files, size.rounds)
		})
		if err != nil {
			log.Fatal(err)
		}
	}
}

func peer(pattern string) string {
	dir, _ := filepath.Abs(os.Args[1])
	found, _ := filepath.Glob(filepath.Join(dir, "node_modules", pattern))
	if len(found) == 0 || os.Chmod(found[0], 0o755) != nil {
		log.Fatalf("no %s in %s", pattern, dir)
	}
	return found[0]
}

func measure(home *pitest.Home, tools []tool, files, rounds int) error {
	home.Env = append(home.Env, "TOKSCALE_PRICING_CACHE_ONLY=1")
	corpus, err := pitest.WriteSessions(filepath.Join(home.AgentDir, "sessions"), pitest.Plan{Files: files, Seed: uint64(time.Now().Unix())})
	if err != nil {
		return err
	}
	syscall.Sync() // or the first to write would wait for the corpus

	fmt.Printf("\nReports on %d files, %d MB, %d responses (medians of %d)\n\n%-20s %10s %10s %12s\n",
		files, corpus.Bytes/1e6, corpus.Responses, rounds, "", "First", "Again", "Most memory")
	if err := compare(home, tools, rounds); err != nil {
		return err
	}
	var report struct{ Total pitest.Corpus }
	out, err := home.Command(tools[0].args[0], tools[0].args[1:]...).Output()
	if err != nil || json.Unmarshal(out, &report) != nil || report.Total.Responses != corpus.Responses || report.Total.Output != corpus.Output {
		return fmt.Errorf("the report says %+v of %+v", report.Total, corpus)
	}
	return inPi(home)
}

func compare(home *pitest.Home, tools []tool, rounds int) error {
	first, again := make([]sample, len(tools)), make([]sample, len(tools))
	for range rounds {
		for i, t := range tools {
			if err := errors.Join(os.RemoveAll(filepath.Join(home.Dir, t.cache)), first[i].run(home, t.args...), again[i].run(home, t.args...)); err != nil {
				return err
			}
		}
	}
	for i, t := range tools {
		fmt.Printf("%-20s %10s %10s %9d MB\n", t.name, &first[i], &again[i], max(first[i].memory, again[i].memory)/1e6)
	}
	lead := func(s []sample) float64 { return min(s[1].median(), s[2].median()).Seconds() / s[0].median().Seconds() }
	fmt.Printf("%-20s %9.1f× %9.1f×\n", "the faster peer ÷ us", lead(first), lead(again))
	return nil
}

// inPi times /metrics from Enter to its table on the screen, and then "last".
func inPi(home *pitest.Home) error {
	term, err := pitest.Open(home.Pi("-e", pitest.Root()), 100, 50)
	if err != nil {
		return err
	}
	defer term.Close()
	ask := func(keys, answer string) {
		if err == nil {
			term.Type(keys)
			_, err = term.Await(answer, 1)
		}
	}
	err = term.AwaitPi()
	ask("hello\r", "Worked for")

	var view, last sample
	for range 7 {
		ask("/metrics", `(?m)^ ?/metrics`)
		began := time.Now()
		ask("\r", "More in a shell")
		view.times = append(view.times, time.Since(began))
		ask("\x1b", `Worked for.*\s+─+\s+─+`)
		err = errors.Join(err, last.run(home, pitest.Program(), "last"))
	}
	fmt.Printf("%-20s %10s %10s\n%-20s %10s %10s\n", "pi-metrics last", "", &last, "/metrics", "", &view)
	for _, id := range home.Programs() {
		fmt.Printf("After /metrics our process holds %s; at most it held %s\n", pitest.Memory(id, "VmRSS"), pitest.Memory(id, "VmHWM"))
	}
	return err
}

type sample struct {
	times  []time.Duration
	memory int64 // bytes
}

// offline is a prefix that runs a command without a network, where that is allowed.
var offline = func() []string {
	if exec.Command("unshare", "-rn", "true").Run() != nil {
		return nil
	}
	return []string{"unshare", "-rn"}
}()

func (s *sample) run(home *pitest.Home, args ...string) error {
	args = slices.Concat(offline, args)
	cmd := home.Command(args[0], args[1:]...)
	began := time.Now()
	if out, err := cmd.CombinedOutput(); err != nil {
		return fmt.Errorf("%v: %w: %.500s", args, err, out)
	}
	s.times = append(s.times, time.Since(began))
	if usage, ok := cmd.ProcessState.SysUsage().(*syscall.Rusage); ok {
		if runtime.GOOS != "darwin" {
			usage.Maxrss *= 1024
		}
		s.memory = max(s.memory, usage.Maxrss)
	}
	return nil
}

func (s *sample) median() time.Duration { return slices.Sorted(slices.Values(s.times))[len(s.times)/2] }
func (s *sample) String() string        { return fmt.Sprintf("%d ms", s.median().Milliseconds()) }
