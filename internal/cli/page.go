package cli

import (
	"cmp"
	"errors"
	"fmt"
	"os"
	"path/filepath"

	"pi-metrics/internal/atomicfile"
	"pi-metrics/internal/format"
	"pi-metrics/internal/history"
	"pi-metrics/internal/page"
	"pi-metrics/internal/summary"
)

// page writes the page to a pipe or a file. For a person at a terminal, it saves and opens it.
func (a *app) page(q summary.Query, f reportFlags) error {
	request := page.Request{Query: q, Now: a.Now, Rolling: isLength(cmp.Or(f.since, f.on)), OneDirectory: a.sessionDir != ""}
	var p *page.Page
	err := a.withHistory(func(v *history.View) (err error) {
		p, err = page.Of(v, request)
		return err
	})
	if err != nil {
		return err
	}
	for _, warning := range p.Warnings {
		a.Warn(warning)
	}
	if !a.IsInteractive {
		return p.Write(a.Out)
	}

	// The page lies beside the history, so that deleting that folder deletes both.
	// It always has the same name, so that old pages do not pile up.
	folder := filepath.Dir(history.Store{AgentDir: a.chosenAgentDir()}.Path())
	path, err := filepath.Abs(filepath.Join(folder, "report.html"))
	if err == nil {
		err = save(p, path)
	}
	if err != nil {
		return fmt.Errorf("cannot save the page: %w. In a shell, try: pi-metrics --html > report.html", err)
	}
	page.Open(path)
	return a.print(format.Printable(path) + "\n")
}

// save replaces the file in one step, with one that only the user can read.
func save(p *page.Page, path string) error {
	if err := os.MkdirAll(filepath.Dir(path), 0o700); err != nil {
		return err
	}
	return atomicfile.Replace(path, func(draft string) error {
		file, err := os.Create(draft)
		if err != nil {
			return err
		}
		return errors.Join(p.Write(file), file.Close())
	})
}
