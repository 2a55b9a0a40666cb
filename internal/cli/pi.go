package cli

import (
	"io"
	"path/filepath"
	"slices"
	"time"

	"github.com/mattn/go-shellwords"
	"github.com/spf13/cobra"
)

// What /metrics needs to know about its arguments before it runs them.

// Split divides a text into arguments as a shell would, since in Pi there is no shell to do it.
func Split(text string) ([]string, error) {
	parser := shellwords.NewParser()
	// The parser would take the backslashes of a Windows path for escapes.
	args, err := parser.Parse(filepath.ToSlash(text))
	stoppedAtShellSign := parser.Position >= 0
	if err != nil || stoppedAtShellSign {
		return nil, usageErrorf(`a quote is not closed, or there is a sign such as > or | that only a shell takes. Try: pi-metrics --on "last month"`)
	}
	return args, nil
}

// HasSideEffects reports whether args import something or save a page.
func HasSideEffects(args []string) bool {
	c := parsedCommand(args)
	if c == nil {
		return false
	}
	return c.Name() == "import" || c.Flags().Changed("html")
}

// filterFlags are the flags that decide which usage a report covers.
var filterFlags = []string{"since", "until", "on", "model", "provider", "project", "session", "session-dir", "agent-dir"}

// IsFilteredReport reports whether args ask for a report with a period or a filter.
func IsFilteredReport(args []string) bool {
	c := parsedCommand(args)
	isReport := c != nil && (!c.HasParent() || c.Name() == "report")
	if !isReport {
		return false
	}
	isDate := func(word string) bool {
		_, _, err := spanOf(word, time.Now())
		return err == nil
	}
	hasDate := slices.ContainsFunc(splitAtCommas(c.Flags().Args()), isDate)
	return hasDate || slices.ContainsFunc(filterFlags, c.Flags().Changed)
}

// parsedCommand returns the command that args would run, with its flags set, or nil if they are not valid.
func parsedCommand(args []string) *cobra.Command {
	root := newRoot(&app{Out: io.Discard, Pi: new(Pi)})
	c, rest, err := root.Find(tidyArgs(root, args))
	if err != nil {
		return nil
	}
	if err := c.ParseFlags(rest); err != nil {
		return nil
	}
	return c
}
