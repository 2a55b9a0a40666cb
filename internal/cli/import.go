package cli

import (
	"errors"
	"fmt"
	"math"
	"os"
	"path/filepath"
	"slices"

	"github.com/spf13/cobra"

	"pi-metrics/internal/config"
	"pi-metrics/internal/format"
	"pi-metrics/internal/report"
	"pi-metrics/internal/sessions"
)

func (a *app) importCommand() *cobra.Command {
	return &cobra.Command{
		Use: "import PATH...", Short: "Add a directory of sessions, or another history.db",
		Example: "  pi-metrics import ~/laptop/sessions\n  pi-metrics import ~/laptop/history.db",
		Args:    argsBetween(1, math.MaxInt), RunE: func(_ *cobra.Command, paths []string) error { return a.importAll(paths) },
	}
}

func (a *app) importAll(paths []string) error {
	store := a.store()
	if isMissing(store.AgentDir) {
		if err := os.MkdirAll(store.AgentDir, 0o700); err != nil {
			return err
		}
	} else if store.Off {
		return errors.New(`history is off, so nothing can be added to it. To see a report without storing anything: pi-metrics --session-dir DIR`)
	}
	for _, path := range paths {
		if holdsNothing(path) {
			return fmt.Errorf("%s holds no session file (*.jsonl) and no history.db", path)
		}
	}
	for _, path := range slices.Concat(paths, historiesIn(paths)) {
		added, err := store.Import(config.Expand(path), report.Progress(a.Progress))
		a.Progress("")
		if err != nil {
			return err
		}
		text := fmt.Sprintf("%s: added %s.", path, format.Plural(added, "usage entry", "usage entries"))
		if added == 0 {
			text = path + ": nothing new."
		}
		if err := a.print(format.Printable(text) + "\n"); err != nil {
			return err
		}
	}
	return nil
}

// holdsNothing reports whether a path is a directory with nothing to import, which is likely the wrong one.
func holdsNothing(path string) bool {
	files, readErrors := sessions.Find([]string{config.Expand(path)}, nil)
	isEmpty := len(files) == 0 && len(readErrors) == 0 && historiesIn([]string{path}) == nil
	return isEmpty && !isMissing(config.Expand(path))
}

// historiesIn finds the history in a copy of another machine's agent directory.
func historiesIn(dirs []string) (found []string) {
	for _, dir := range dirs {
		for _, name := range []string{"history.db", filepath.Join("pi-metrics", "history.db")} {
			_, err := os.Stat(filepath.Join(config.Expand(dir), name))
			if err == nil {
				found = append(found, filepath.Join(dir, name))
			}
		}
	}
	return found
}
