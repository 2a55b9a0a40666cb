package main

import (
	"fmt"
	"os/exec"
	"runtime"
	"slices"
	"syscall"
	"time"

	"pi-metrics/internal/testkit/pitest"
)

// A sample is repeated timings of one command.
type sample struct {
	times  []time.Duration
	memory int64 // the most that any of them used, in bytes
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
	s.add(time.Since(began))
	if usage, ok := cmd.ProcessState.SysUsage().(*syscall.Rusage); ok {
		if runtime.GOOS != "darwin" {
			usage.Maxrss *= 1024
		}
		s.memory = max(s.memory, usage.Maxrss)
	}
	return nil
}

func (s *sample) add(took time.Duration) { s.times = append(s.times, took) }

func (s *sample) median() time.Duration { return slices.Sorted(slices.Values(s.times))[len(s.times)/2] }
func (s *sample) String() string        { return fmt.Sprintf("%.1f ms", s.median().Seconds()*1000) }
