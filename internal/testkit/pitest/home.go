// Package pitest runs the real Pi in a scratch home, against a scripted model,
// for the demo, the end-to-end tests and the benchmarks.
package pitest

import (
	"encoding/json"
	"maps"
	"os"
	"os/exec"
	"path/filepath"
	"strings"

	"pi-metrics/internal/testkit/fakemodel"
)

// Root returns the top of the checkout, which the working directory must be in.
func Root() string {
	dir, _ := os.Getwd()
	for {
		_, err := os.Stat(filepath.Join(dir, "extension", "pi-metrics.ts"))
		isCheckout := err == nil
		hasParent := dir != filepath.Dir(dir)
		if isCheckout || !hasParent {
			return dir
		}
		dir = filepath.Dir(dir)
	}
}

// Program returns the path of what "make build" builds.
func Program() string { return filepath.Join(Root(), "bin", "pi-metrics") }

// A Home is a user's home directory with Pi set up in it.
type Home struct {
	Dir      string
	AgentDir string
	Project  string
	Env      []string
}

// Object is a JSON object.
type Object = map[string]any

// NewHome sets dir up for the model "demo/m" at url, which costs $3 and $15 a
// million tokens. The settings add to Pi's.
func NewHome(dir, url string, settings Object) (*Home, error) {
	h := &Home{Dir: dir, AgentDir: filepath.Join(dir, ".pi", "agent"), Project: filepath.Join(dir, "project")}
	h.Env = []string{
		"HOME=" + dir, "PI_OFFLINE=1", "PI_TELEMETRY=0", "TERM=xterm-256color", "LANG=C.UTF-8",
		"PATH=" + os.Getenv("PATH"),
	}
	for _, dir := range []string{h.AgentDir, h.Project} {
		if err := os.MkdirAll(dir, 0o700); err != nil {
			return nil, err
		}
	}

	all := Object{"defaultProvider": "demo", "defaultModel": "m", "lastChangelogVersion": "999.0.0", "quietStartup": true}
	maps.Copy(all, settings)
	if err := h.WriteJSON("settings.json", all); err != nil {
		return nil, err
	}
	return h, h.WriteJSON("models.json", Object{"providers": Object{"demo": Object{
		"baseUrl": url + "/v1", "api": "openai-completions", "apiKey": "none",
		"models": []Object{{
			"id": "m", "reasoning": true, "contextWindow": 200_000,
			"cost": Object{"input": 3, "output": 15, "cacheRead": 0.3, "cacheWrite": 0},
		}},
	}}})
}

// WithHome calls f with a temporary home whose model follows the script.
func WithHome(script fakemodel.Script, settings Object, f func(*Home) error) error {
	server := fakemodel.Start(script)
	defer server.Close()
	dir, err := os.MkdirTemp("", "pi-metrics-")
	if err != nil {
		return err
	}
	defer os.RemoveAll(dir)
	home, err := NewHome(dir, server.URL, settings)
	if err != nil {
		return err
	}
	return f(home)
}

// WriteJSON writes a file in the agent directory.
func (h *Home) WriteJSON(name string, value any) error {
	data, err := json.Marshal(value)
	if err != nil {
		return err
	}
	return os.WriteFile(filepath.Join(h.AgentDir, name), data, 0o600)
}

// Command returns a command that runs in the project, with none of the real user's settings.
func (h *Home) Command(name string, args ...string) *exec.Cmd {
	cmd := exec.Command(name, args...)
	cmd.Dir, cmd.Env = h.Project, h.Env
	return cmd
}

// Pi returns a command that runs the checkout's Pi, or the one that the
// variable PI_COMMAND names.
func (h *Home) Pi(args ...string) *exec.Cmd {
	pi := strings.Fields(os.Getenv("PI_COMMAND"))
	if len(pi) == 0 {
		pi = []string{"node", filepath.Join(Root(), "node_modules", ".bin", "pi")}
	}
	return h.Command(pi[0], append(pi[1:], args...)...)
}
