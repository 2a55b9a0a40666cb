package e2e

import (
	"net/http"
	"net/http/httptest"
	"os"
	"os/exec"
	"path/filepath"
	"runtime"
	"strings"
	"testing"
)

// building returns a command that has the user's own Go and npm settings and caches.
func (w *world) building(cmd *exec.Cmd) *exec.Cmd {
	cmd.Env = append(os.Environ(), w.Env...)
	names := []string{"GOPATH", "GOCACHE", "GOMODCACHE", "GOENV"}
	for i, value := range strings.Split(w.output(exec.Command("go", append([]string{"env"}, names...)...)), "\n")[:len(names)] {
		cmd.Env = append(cmd.Env, names[i]+"="+value)
	}
	home, _ := os.UserHomeDir()
	cmd.Env = append(cmd.Env, "npm_config_userconfig="+filepath.Join(home, ".npmrc"), "npm_config_cache="+filepath.Join(home, ".npm"))
	return cmd
}

func (w *world) worksAsInstalled() {
	w.Helper()
	w.start(w.Pi())
	w.nextRunIsRight(1)
	w.quit()
}

func TestInstallFromTheTarballWithoutGo(t *testing.T) {
	w := newWorld(t, plain)
	w.output(w.building(w.Command("make", "-C", root, "dist", "DIST="+w.Dir, "PLATFORMS="+runtime.GOOS+"/"+runtime.GOARCH)))
	tarballs, _ := filepath.Glob(filepath.Join(w.Dir, "*.tgz"))

	tools := filepath.Join(w.Dir, "tools")
	w.must(os.Mkdir(tools, 0o700))
	for _, name := range []string{"node", "npm", "sh"} {
		tool, err := exec.LookPath(name)
		w.must(err)
		w.must(os.Symlink(tool, filepath.Join(tools, name)))
	}
	w.Env = append(w.Env, "PATH="+tools, "npm_config_offline=true")

	w.output(w.Pi("install", "npm:pi-metrics-go@file:"+tarballs[0]))
	w.worksAsInstalled()

	w.commandWorksFrom(tarballs[0])
}

func (w *world) commandWorksFrom(tarball string) {
	w.Helper()
	w.output(w.Command("npm", "install", "--offline", "--global", "--prefix", w.Dir, tarball))
	if out := w.output(w.Command(filepath.Join(w.Dir, "bin", "pi-metrics"), "report")); !strings.Contains(out, "demo/m") {
		w.Error(out)
	}
}

func TestInstallFromGit(t *testing.T) {
	w := newWorld(t, plain)
	source := filepath.Join(w.Dir, "source")
	for _, dir := range []string{"cmd", "internal", "extension"} {
		w.must(os.CopyFS(filepath.Join(source, dir), os.DirFS(filepath.Join(root, dir))))
	}
	for _, name := range []string{".gitignore", "go.mod", "go.sum", "package.json", "package-lock.json"} {
		w.write(filepath.Join(source, name), w.read(filepath.Join(root, name)))
	}
	for _, args := range []string{"init -q", "add .", "-c user.name=test -c user.email=test@example.com commit -qm test", "update-server-info"} {
		w.output(w.Command("git", append([]string{"-C", source}, strings.Fields(args)...)...))
	}
	server := httptest.NewServer(http.StripPrefix("/owner/pi-metrics.git", http.FileServer(http.Dir(filepath.Join(source, ".git")))))
	defer server.Close()

	w.output(w.building(w.Pi("install", server.URL+"/owner/pi-metrics.git")))
	w.worksAsInstalled()

	// npm builds and packs a source in the same way when it installs one from git.
	w.output(w.building(w.Command("npm", "pack", "--offline", "--ignore-scripts=false", source)))
	tarballs, _ := filepath.Glob(filepath.Join(w.Project, "*.tgz"))
	w.commandWorksFrom(tarballs[0])
}

func TestMakeInstall(t *testing.T) {
	w := newWorld(t, plain)
	bin := filepath.Join(w.Dir, "go", "bin")
	// Neither the program nor node_modules may be made anew while other tests use them.
	out := w.output(w.building(w.Command("make", "-C", root, "-o", "build", "MAKE=true", "install", "GO_BIN="+bin)))
	w.worksAsInstalled()

	advice := out[strings.LastIndex(out, "export PATH"):]
	advice, _, _ = strings.Cut(advice, "\n")
	if out := w.output(w.Command("sh", "-c", advice+"; pi-metrics report")); !strings.Contains(out, "demo/m") {
		t.Error(out)
	}
}
