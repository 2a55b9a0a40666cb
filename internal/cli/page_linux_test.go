package cli

import (
	"os"
	"path/filepath"
	"strings"
	"syscall"
	"testing"
	"time"
)

func TestPageIsSavedAndOpened(t *testing.T) {
	agent, bin := t.TempDir(), t.TempDir()
	want := filepath.Join(agent, "pi-metrics", "report.html")
	ask := func() {
		t.Helper()
		var out strings.Builder
		env := Env{Now: time.Now(), Out: &out, IsInteractive: true, Warn: func(s string) { t.Error(s) }, Progress: func(string) {}, Pi: &Pi{AgentDir: agent}}
		if err := Run([]string{"--html"}, env); err != nil || out.String() != want+"\n" {
			t.Fatalf("printed %q, with the error %v", &out, err)
		}
	}
	t.Setenv("PATH", bin)
	t.Setenv("DISPLAY", ":99")
	ask() // with no browser

	// This one cannot end before the pipe is read, which shows that nothing waits for it.
	pipe := filepath.Join(bin, "opened")
	if err := syscall.Mkfifo(pipe, 0o600); err != nil {
		t.Fatal(err)
	}
	if err := os.WriteFile(filepath.Join(bin, "xdg-open"), []byte("#!/bin/sh\nprintf %s \"$1\" > '"+pipe+"'\n"), 0o700); err != nil {
		t.Fatal(err)
	}
	ask()
	if opened, _ := os.ReadFile(pipe); string(opened) != want {
		t.Errorf("opened %q", opened)
	}

	if pages, _ := filepath.Glob(filepath.Join(agent, "pi-metrics", "report*")); len(pages) != 1 {
		t.Errorf("saved %v", pages)
	}
	if info, err := os.Stat(want); err != nil || info.Mode().Perm() != 0o600 {
		t.Errorf("saved %v, with the error %v", info, err)
	}
}
