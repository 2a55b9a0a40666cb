// Overhead measures what pi-metrics costs the real Pi, beside an empty extension.
package main

import (
	"fmt"
	"log"
	"os"
	"path/filepath"
	"slices"
	"strconv"
	"strings"
	"time"

	"pi-metrics/internal/testkit/fakemodel"
	"pi-metrics/internal/testkit/pitest"
)

var (
	probe = filepath.Join(pitest.Root(), "dev", "overhead", "probe.ts")
	empty = filepath.Join(pitest.Root(), "dev", "overhead", "empty.ts")
)

type bench struct {
	*pitest.Home
	log string
}

func main() {
	log.SetFlags(0)
	script := fakemodel.InOrder(fakemodel.Say(0, 20, 2000).WithInput(1000))
	if err := pitest.WithHome(script, pitest.Object{"extensions": []string{pitest.ReadySign()}}, measure); err != nil {
		log.Fatal(err)
	}
}

func measure(home *pitest.Home) error {
	b := bench{home, filepath.Join(home.Dir, "probe.log")}
	b.Env = append(b.Env, "PROBE_LOG="+b.log)

	fmt.Printf("\nWhat Pi feels (medians)\n\n%-42s %10s %10s  %s\n", "", "Empty", "Ours", "")
	for _, step := range []func() error{b.perDelta, b.printMode, b.startUp, b.session, b.manyRuns} {
		if err := step(); err != nil {
			return err
		}
	}
	return nil
}

func row(what, empty, ours, remark string) {
	fmt.Printf("%-42s %10s %10s  %s\n", what, empty, ours, remark)
}

// logged returns the probe's figures of one name, in ascending order.
func (b bench) logged(name string) (values []float64) {
	data, _ := os.ReadFile(b.log)
	for line := range strings.Lines(string(data)) {
		if text, ok := strings.CutPrefix(line, name); ok {
			value, _ := strconv.ParseFloat(strings.TrimSpace(text), 64)
			values = append(values, value)
		}
	}
	slices.Sort(values)
	return values
}

func median[T time.Duration | float64](values []T) T {
	return slices.Sorted(slices.Values(values))[len(values)/2]
}

func (b bench) perDelta() error {
	for range 7 {
		if out, err := b.Pi("-e", probe, "-p", "hello").CombinedOutput(); err != nil {
			return fmt.Errorf("%w: %s", err, out)
		}
	}
	micros := func(name string) string { return fmt.Sprintf("%.2f µs", median(b.logged(name))) }
	row("Pi's thread per delta, sending included", micros("empty"), micros("ours"), "")
	return nil
}

// compare times both extensions by turns, so that the machine's moods fall on both alike.
func compare(what string, once func(extension string) (time.Duration, error)) error {
	var (
		times [2][]time.Duration
		extra []time.Duration
	)
	for round := range 121 {
		for _, i := range []int{round % 2, 1 - round%2} {
			took, err := once([]string{empty, pitest.Root()}[i])
			if err != nil {
				return err
			}
			times[i] = append(times[i], took)
		}
		extra = append(extra, times[1][round]-times[0][round])
	}
	base := median(times[0])
	row(what, fmt.Sprint(base.Round(time.Millisecond)), fmt.Sprint(median(times[1]).Round(time.Millisecond)),
		fmt.Sprintf("%+.1f%% within a pair", 100*median(extra).Seconds()/base.Seconds()))
	return nil
}

func (b bench) printMode() error {
	return compare("pi -p, from start to exit", func(extension string) (time.Duration, error) {
		began := time.Now()
		err := b.Pi("-e", extension, "-p", "hello").Run()
		return time.Since(began), err
	})
}

func (b bench) startUp() error {
	return compare("The terminal UI's start", func(extension string) (time.Duration, error) {
		began := time.Now()
		term, err := pitest.Open(b.Pi("-e", extension), 100, 30)
		if err != nil {
			return 0, err
		}
		defer term.Close()
		err = term.AwaitPi()
		return time.Since(began), err
	})
}

// session runs prompts in the terminal UI, and then leaves it idle.
func (b bench) session() error {
	term, err := pitest.Open(b.Pi("-e", probe), 100, 40)
	if err != nil {
		return err
	}
	defer term.Close()
	if err := term.AwaitPi(); err != nil {
		return err
	}
	for i := range 50 {
		term.Type(fmt.Sprintf("prompt %d.\r", i))
		if time.Sleep(500 * time.Millisecond); len(b.logged("line")) != i+1 {
			return fmt.Errorf("prompt %d got no line:\n%s", i, term.Text())
		}
	}
	lines := b.logged("line")
	row("From settle to the line", "", fmt.Sprintf("%.1f ms", median(lines)), fmt.Sprintf("at most %.1f ms in %d runs", slices.Max(lines), len(lines)))

	for _, id := range b.Programs() {
		time.Sleep(time.Second)
		before := pitest.CPUTime(id)
		time.Sleep(time.Minute)
		row("Our process: memory after 50 runs", "", pitest.Memory(id, "VmRSS"), "")
		row("Our process: CPU in an idle minute", "", fmt.Sprintf("%.1f ms", (pitest.CPUTime(id)-before).Seconds()*1000), "")
	}
	return nil
}
