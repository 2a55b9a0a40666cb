// Pi-metrics reports how fast the models of the Pi coding agent were and what
// they cost. Run by Pi as "pi-metrics serve", it does the measuring.
package main

import (
	"errors"
	"os"
	"os/signal"
	"runtime/debug"
	"slices"
	"syscall"
	"time"

	"pi-metrics/internal/bridge"
	"pi-metrics/internal/cli"
)

// version is also in package.json and CHANGELOG.md.
const version = "0.3.0"

func main() {
	zone := posixZone(os.Getenv("TZ"))
	if zone != nil {
		time.Local = zone
	}
	// This is no hard limit. Near it, the garbage collector runs more often.
	debug.SetMemoryLimit(60 << 20)
	if slices.Equal(os.Args[1:], []string{"serve"}) {
		serve()
		return
	}

	// A report is over in moments, and its heap is small: time matters more than memory.
	debug.SetGCPercent(400)
	status := &status{w: os.Stderr}
	err := cli.Run(os.Args[1:], cli.Env{
		Version: version, Now: time.Now(), Out: os.Stdout, Screen: screenOf(os.Stdout), IsInteractive: terminalWidth(os.Stdout) > 0,
		Warn: status.warn, Progress: status.progress,
	})
	if err == nil {
		return
	}
	status.warn(err.Error())
	_, isUsageError := errors.AsType[cli.UsageError](err)
	if isUsageError {
		os.Exit(2)
	}
	os.Exit(1)
}

func serve() {
	// Pi may be gone before the last run has been recorded.
	signal.Ignore(syscall.SIGPIPE, syscall.SIGINT, syscall.SIGHUP)
	// It stays as long as Pi does, with little to do: memory matters more than time.
	debug.SetGCPercent(30)
	bridge.Serve(os.Stdin, os.Stdout, version)
}
