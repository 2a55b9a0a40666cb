package sessions_test

import (
	"os"
	"os/exec"
	"path/filepath"
	"strings"
	"testing"

	"pi-metrics/internal/sessions"
)

func TestAProjectIsARepository(t *testing.T) {
	top := sessions.Canonical(t.TempDir())
	app := filepath.Join(top, "app")
	for _, args := range []string{
		"init -q lib", "-C lib commit -q --allow-empty -m test",
		"init -q app", "-C app submodule add -q ../lib sub", "-C app commit -q -m test",
		"-C app worktree add -q ../tree", "-C tree submodule update -q --init", "init -q app/vendored",
	} {
		settings := "-c user.name=test -c user.email=test@example.com -c protocol.file.allow=always "
		git := exec.Command("git", strings.Fields(settings+args)...)
		git.Dir, git.Env = top, []string{"HOME=" + top, "PATH=" + os.Getenv("PATH")}
		if out, err := git.CombinedOutput(); err != nil {
			t.Fatalf("%s: %v: %s", args, err, out)
		}
	}
	for dir, want := range map[string]string{
		"app": "app", "app/deleted": "app", "tree": "app", "app/vendored": "app/vendored", "plain": "plain",
		"app/sub": "app/sub", "tree/sub": "app/sub",
	} {
		if got := sessions.Project(filepath.Join(top, dir)); got != filepath.Join(top, want) {
			t.Errorf("%s is in %s, want %s", dir, got, want)
		}
	}
	t.Setenv("HOME", app)
	if dir := filepath.Join(app, "notes"); sessions.Project(dir) != dir {
		t.Error("a home that is a repository takes in what lies in it")
	}
}
