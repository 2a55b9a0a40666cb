package page

import (
	"os"
	"path/filepath"
)

// Open shows a saved page in the user's browser, if there is one. It does not wait
// for the browser, and the browser cannot write to the terminal.
func Open(path string) {
	cmd := opener(path)
	if cmd == nil {
		return
	}
	// A browser outlives Pi, and on Windows would keep its working directory from being removed.
	cmd.Dir = filepath.Dir(path)
	err := cmd.Start()
	if err != nil {
		return // the user is shown the path, and can open it
	}
	// A child that nobody waits for would stay a zombie for as long as Pi runs.
	go func() { _ = cmd.Wait() }()
}

func isSet(variable string) bool { return os.Getenv(variable) != "" }
