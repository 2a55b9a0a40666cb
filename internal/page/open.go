package page

import (
	"os"
	"path/filepath"
)

// Open shows a saved page in the user's browser, if there is one. It does not wait,
// and what it starts has no way to write to the terminal.
func Open(path string) {
	cmd := opener(path)
	if cmd == nil {
		return
	}
	// A browser outlives Pi, and on Windows would keep its working directory from being removed.
	cmd.Dir = filepath.Dir(path)
	if cmd.Start() == nil {
		go func() { _ = cmd.Wait() }() // or it would be a zombie for as long as Pi runs
	}
}

func isSet(variable string) bool { return os.Getenv(variable) != "" }
