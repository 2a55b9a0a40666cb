package cli

import (
	"errors"
	"fmt"
	"math"
	"os"
	"path/filepath"

	"github.com/spf13/cobra"

	"pi-metrics/internal/config"
	"pi-metrics/internal/format"
	"pi-metrics/internal/report"
)

func (a *asker) importCommand() *cobra.Command {
	return &cobra.Command{
		Use: "import PATH...", Short: "Add a directory of sessions, or another history.db, for good",
		Example: "  pi-metrics import ~/laptop/sessions\n  pi-metrics import ~/laptop/history.db",
		Args:    argsBetween(1, math.MaxInt), RunE: func(_ *cobra.Command, paths []string) error { return a.add(paths) },
	}
}

func (a *asker) add(paths []string) error {
	store := a.store()
	if missing(store.AgentDir) {
		if err := os.MkdirAll(store.AgentDir, 0o700); err != nil {
			return err
		}
	} else if store.Off {
		return errors.New(`history is off, so nothing can be added to it. To look without storing: pi-metrics --session-dir DIR`)
	}
	// A copy of another machine's agent directory has its history in it.
	for _, dir := range paths {
		for _, name := range []string{"history.db", filepath.Join("pi-metrics", "history.db")} {
			if _, err := os.Stat(filepath.Join(config.Expand(dir), name)); err == nil {
				paths = append(paths, filepath.Join(dir, name))
			}
		}
	}
	for _, path := range paths {
		added, err := store.Import(config.Expand(path), report.Progress(a.Progress))
		if a.Progress(""); err != nil {
			return err
		}
		text := fmt.Sprintf("%s: added %s.", path, format.Plural(added, "response or other charge", "responses and other charges"))
		if added == 0 {
			text = path + ": nothing new."
		}
		if err := a.print(format.Printable(text) + "\n"); err != nil {
			return err
		}
	}
	return nil
}
