package cli

import (
	"io"
	"path/filepath"
	"slices"
	"strings"

	"github.com/mattn/go-shellwords"
	"github.com/spf13/cobra"
)

// In Pi there is no shell to split the arguments or to complete them.

// Split parts a text into arguments as a shell would.
func Split(text string) ([]string, error) {
	parser := shellwords.NewParser()
	args, err := parser.Parse(filepath.ToSlash(text))
	if err != nil || parser.Position >= 0 {
		return nil, usageErrorf(`a quote is not closed, or there is a sign such as > or | that only a shell takes. Try: pi-metrics --on "last month"`)
	}
	return args, nil
}

// Acts reports whether args do more than ask.
func Acts(args []string) bool {
	root := newRoot(&asker{Env: Env{Out: io.Discard, Pi: new(Pi)}})
	c, rest, err := root.Find(tidyArgs(root, args))
	return err == nil && c.ParseFlags(rest) == nil && (c.Name() == "import" || c.Flags().Changed("html"))
}

// Complete returns the ways to go on from a text, a line for each: the whole
// text, its last word and what that means, with tabs between them.
func Complete(text string) string {
	begin := strings.LastIndexByte(text, ' ') + 1
	args, err := Split(text[:begin])
	if err != nil {
		return ""
	}
	typed := text[begin:]
	var offers []cobra.Completion
	if n := len(args); n > 0 && flagValues()[strings.TrimPrefix(args[n-1], "--")] != nil {
		offers, _ = flagValues()[strings.TrimPrefix(args[n-1], "--")](nil, nil, typed)
	} else if typed != "" || n == 0 {
		var out strings.Builder
		_ = Run(slices.Concat([]string{cobra.ShellCompRequestCmd}, args, []string{typed}), Env{Out: &out, Pi: new(Pi)})
		offers = slices.DeleteFunc(strings.Split(out.String(), "\n"), func(line string) bool { return line == "" || line[0] == ':' })
	}

	var lines, words []string
	for _, offer := range offers {
		word, _, _ := strings.Cut(offer, "\t")
		if word == typed {
			return "" // Enter would take an offer, and not run the command
		}
		if !slices.Contains(words, word) {
			lines, words = append(lines, text[:begin]+word+"\t"+strings.ReplaceAll(offer, "`", "")), append(words, word)
		}
	}
	return strings.Join(lines, "\n")
}
