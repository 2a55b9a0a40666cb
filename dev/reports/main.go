// Reports times pi-metrics beside ccusage and tokscale, on generated sessions and on any others.
// Its argument is the directory in which npm installed those two.
package main

import (
	"encoding/json"
	"flag"
	"fmt"
	"log"
	"os"
	"path/filepath"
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
	most := flag.Int("files", 3000, "leave out the corpora of more files than this")
	given := flag.String("sessions", "", "also measure on a copy of the sessions in this directory")
	flag.Parse()
	if flag.NArg() != 1 {
		log.Fatal("usage: reports [-files N] [-sessions DIRECTORY] PEERS-DIRECTORY")
	}
	tools := []tool{
		{"pi-metrics", []string{pitest.Program(), "--by", "day", "--json"}, ".pi/agent/pi-metrics"},
		{"ccusage", []string{peer("@ccusage/*/bin/ccusage"), "pi", "daily", "--json", "--offline"}, ".cache"},
		{"tokscale", []string{peer("@tokscale/cli-*/bin/tokscale"), "models", "-c", "pi", "--json", "--no-spinner"}, ".config/tokscale"},
	}
	for _, size := range []struct{ files, rounds int }{{5, 21}, {320, 7}, {3000, 3}} {
		if size.files <= *most {
			inHome(func(home *pitest.Home) error { return measureGenerated(home, tools, size.files, size.rounds) })
		}
	}
	if *given != "" {
		inHome(func(home *pitest.Home) error { return measureGiven(home, tools, *given) })
	}
	inHome(func(small *pitest.Home) error {
		inHome(func(large *pitest.Home) error { return lastWeek(small, large) })
		return nil
	})
}

func inHome(f func(*pitest.Home) error) {
	script := fakemodel.InOrder(fakemodel.Say(0, 50, 200).WithInput(1000))
	if err := pitest.WithHome(script, pitest.Object{"extensions": []string{pitest.ReadySign()}}, f); err != nil {
		log.Fatal(err)
	}
}

func peer(pattern string) string {
	dir, _ := filepath.Abs(flag.Arg(0))
	found, _ := filepath.Glob(filepath.Join(dir, "node_modules", pattern))
	if len(found) == 0 || os.Chmod(found[0], 0o755) != nil {
		log.Fatalf("no %s in %s", pattern, dir)
	}
	return found[0]
}

func measureGiven(home *pitest.Home, tools []tool, dir string) error {
	const rounds = 7
	if err := os.CopyFS(filepath.Join(home.AgentDir, "sessions"), os.DirFS(dir)); err != nil {
		return err
	}
	fmt.Printf("\nReports on %s (medians of %d)\n", dir, rounds)
	return compare(home, tools, rounds)
}

func measureGenerated(home *pitest.Home, tools []tool, files, rounds int) error {
	corpus, err := pitest.WriteSessions(filepath.Join(home.AgentDir, "sessions"), pitest.Plan{Files: files, Seed: uint64(time.Now().Unix())})
	if err != nil {
		return err
	}
	fmt.Printf("\nReports on %d files, %d MB, %d responses (medians of %d)\n", files, corpus.Bytes/1e6, corpus.Responses, rounds)
	if err := compare(home, tools, rounds); err != nil {
		return err
	}
	if err := checkTotals(home, corpus); err != nil {
		return err
	}
	return answers(home)
}

// checkTotals makes sure that the quick report was also right.
func checkTotals(home *pitest.Home, corpus pitest.Corpus) error {
	out, err := home.Command(pitest.Program(), "--json").Output()
	if err != nil {
		return err
	}
	var report struct{ Total pitest.Corpus }
	if err := json.Unmarshal(out, &report); err != nil {
		return err
	}
	if report.Total.Responses != corpus.Responses || report.Total.Output != corpus.Output {
		return fmt.Errorf("the report says %+v of %+v", report.Total, corpus)
	}
	return nil
}

func compare(home *pitest.Home, tools []tool, rounds int) error {
	home.Env = append(home.Env, "TOKSCALE_PRICING_CACHE_ONLY=1")
	// Otherwise the first tool that writes would wait for the sessions to reach the disk.
	syscall.Sync()

	first, again := make([]sample, len(tools)), make([]sample, len(tools))
	for range rounds {
		for i, t := range tools {
			if err := os.RemoveAll(filepath.Join(home.Dir, t.cache)); err != nil {
				return err
			}
			if err := first[i].run(home, t.args...); err != nil {
				return err
			}
			if err := again[i].run(home, t.args...); err != nil {
				return err
			}
		}
	}
	fmt.Printf("\n%-20s %10s %10s %12s\n", "", "First", "Again", "Most memory")
	for i, t := range tools {
		fmt.Printf("%-20s %10s %10s %9d MB\n", t.name, &first[i], &again[i], max(first[i].memory, again[i].memory)/1e6)
	}
	lead := func(samples []sample) float64 {
		ours := samples[0].median()
		fasterPeer := min(samples[1].median(), samples[2].median())
		return fasterPeer.Seconds() / ours.Seconds()
	}
	fmt.Printf("%-20s %9.1f× %9.1f×\n", "the faster peer ÷ us", lead(first), lead(again))
	return nil
}
