package main

import (
	"fmt"
	"os"
	"path/filepath"
	"slices"
	"strings"
	"time"

	"pi-metrics/internal/testkit/fakemodel"
	"pi-metrics/internal/testkit/pitest"
)

// instantModel takes almost no time, so that its own time does not hide ours.
var instantModel = fakemodel.InOrder(fakemodel.Say(0, 20, 2000).WithInput(1000))

func withHome(script fakemodel.Script, f func(*pitest.Home) error) error {
	return pitest.WithHome(script, pitest.Object{"extensions": []string{pitest.ReadySign()}}, f)
}

// runPrompt times pi -p. It then waits until our program has ended too, so that it cannot slow the next run.
func runPrompt(home *pitest.Home, args ...string) (took time.Duration, err error) {
	began := time.Now()
	out, err := home.Pi(append(args, "-p", "hello")...).CombinedOutput()
	took = time.Since(began)
	if err != nil {
		return 0, fmt.Errorf("%w: %s", err, out)
	}
	for len(home.Programs()) > 0 {
		time.Sleep(5 * time.Millisecond)
	}
	return took, nil
}

// measurePrintMode uses a model that takes a moment, as even the quickest real one does.
func measurePrintMode() error {
	quick := fakemodel.InOrder(fakemodel.Say(300*time.Millisecond, 20, 2000).WithInput(1000))
	return withHome(quick, func(home *pitest.Home) error {
		return compare("pi -p on a model that takes 0.3 s", 81, time.Millisecond, func(extension string) (time.Duration, error) {
			return runPrompt(home, "-e", extension)
		})
	})
}

func measureStart() error {
	return withHome(instantModel, func(home *pitest.Home) error {
		return compare("The terminal UI's start", 31, time.Millisecond, func(extension string) (time.Duration, error) {
			began := time.Now()
			term, err := pitest.Open(home.Pi("-e", extension), 100, 30)
			if err != nil {
				return 0, err
			}
			defer term.Close()
			err = term.AwaitPi()
			return time.Since(began), err
		})
	})
}

// argsWithProbes returns the arguments that load an extension between the two probes.
func argsWithProbes(measured string) []string {
	return []string{"-e", extensionPath("before.ts"), "-e", measured, "-e", extensionPath("after.ts")}
}

// probeTimes returns how long each event of a type took to get from one probe to the other.
func probeTimes(home *pitest.Home, event string) (times []time.Duration, err error) {
	data, err := os.ReadFile(filepath.Join(home.Project, event+".log"))
	if err != nil {
		return nil, err
	}
	for word := range strings.FieldsSeq(string(data)) {
		took, err := time.ParseDuration(word)
		if err != nil {
			return nil, err
		}
		times = append(times, took)
	}
	return times, nil
}

// measureDelta takes the mean in each response, because the adapter sends deltas
// in batches, and a median would leave out the cost of sending.
func measureDelta() error {
	const deltas = 400
	return withHome(fakemodel.InOrder(fakemodel.Say(0, deltas, 100)), func(home *pitest.Home) error {
		return compare("A delta at 100 a second, sending included", 3, time.Microsecond, func(extension string) (time.Duration, error) {
			if _, err := runPrompt(home, argsWithProbes(extension)...); err != nil {
				return 0, err
			}
			times, err := probeTimes(home, "message_update")
			if err != nil {
				return 0, err
			}
			var sum time.Duration
			for _, took := range times {
				sum += took
			}
			return sum / deltas, nil
		})
	})
}

// measureSession runs prompts in the terminal UI, and then leaves it idle.
func measureSession() error {
	return withHome(instantModel, func(home *pitest.Home) error {
		term, err := pitest.Open(home.Pi(argsWithProbes(*ourPackage)...), 100, 40)
		if err != nil {
			return err
		}
		defer term.Close()
		if err := term.AwaitPi(); err != nil {
			return err
		}
		const runs = 50
		for i := range runs {
			term.Type(fmt.Sprintf("prompt %d.\r", i))
			if _, err := term.Await(fmt.Sprintf(`(?s)prompt %d\..*Worked for`, i), 1); err != nil {
				return err
			}
			time.Sleep(50 * time.Millisecond)
		}

		for _, id := range home.Programs() {
			time.Sleep(time.Second)
			before := pitest.CPUTime(id)
			time.Sleep(10 * time.Second)
			printRow(fmt.Sprintf("Our process: memory after %d runs", runs), "", pitest.Memory(id, "VmRSS"), "at most "+pitest.Memory(id, "VmHWM"))
			printRow("Our process: CPU in ten idle seconds", "", milliseconds(pitest.CPUTime(id)-before), "")
		}
		term.Type("/quit\r")
		<-term.Exited
		waits, err := probeTimes(home, "agent_settled")
		if err != nil {
			return err
		}
		printRow("Pi's wait for the line at a run's end", "", milliseconds(median(waits)), "at most "+milliseconds(slices.Max(waits)))
		return nil
	})
}

func milliseconds(d time.Duration) string { return fmt.Sprintf("%.1f ms", d.Seconds()*1000) }
