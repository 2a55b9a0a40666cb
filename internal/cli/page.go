package cli

import (
	"errors"
	"fmt"
	"os"
	"path/filepath"

	"pi-metrics/internal/format"
	"pi-metrics/internal/history"
	"pi-metrics/internal/page"
	"pi-metrics/internal/summary"
)

// page gives the page to a program, or shows it to a person.
func (a *asker) page(q summary.Query) error {
	var p *page.Page
	err := a.ask(func(v *history.View) (err error) {
		p, err = page.Of(v, q, a.Now)
		return err
	})
	if err != nil {
		return err
	}
	for _, note := range p.Notes {
		a.Warn(note)
	}
	if !a.Watching {
		return p.Write(a.Out)
	}

	// Beside the history, it is erased with it. Under one name, pages do not pile up.
	path, err := filepath.Abs(filepath.Join(filepath.Dir(history.Store{AgentDir: a.chosenAgentDir()}.Path()), "report.html"))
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
	file, err := os.CreateTemp(filepath.Dir(path), "report-*.tmp")
	if err != nil {
		return err
	}
	defer os.Remove(file.Name())
	if err := errors.Join(p.Write(file), file.Close()); err != nil {
		return err
	}
	return os.Rename(file.Name(), path)
}
