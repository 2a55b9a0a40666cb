package cli

import (
	"errors"
	"fmt"
	"slices"
	"strings"

	"github.com/spf13/cobra"
	"github.com/spf13/pflag"
)

// Arguments as people type them.

// flagAliases are other names for flags.
var flagAliases = map[string]string{
	"group-by": "by", "from": "since", "to": "until", "limit": "top", "sort-by": "sort",
	"providers": "provider", "models": "model", "projects": "project", "sessions": "session", "sessions-dir": "session-dir",
}

func normalizeFlagName(_ *pflag.FlagSet, name string) pflag.NormalizedName {
	name = strings.ReplaceAll(strings.ToLower(name), "_", "-")
	proper, isAlias := flagAliases[name]
	if isAlias {
		name = proper
	}
	return pflag.NormalizedName(name)
}

// tidyArgs gives a flag its two dashes where it has one, or the long dash that a word
// processor makes of two. It also joins "last month", typed without quotes, into one argument.
func tidyArgs(root *cobra.Command, args []string) []string {
	// This is never nil, for which cobra would take the arguments of the process.
	tidy := []string{}
	isValue := false
	for _, arg := range joinPeriods(args) {
		flag := flagTyped(root, arg)
		if flag == nil || isValue {
			tidy = append(tidy, arg)
			isValue = false
			continue
		}
		tidy = append(tidy, "--"+strings.TrimLeft(arg, dashes))
		isValue = flag.NoOptDefVal == "" && !strings.Contains(arg, "=")
	}
	return tidy
}

const dashes = "-–—"

// flagTyped returns the flag that an argument names after any dashes, or nil. The root command has every flag.
func flagTyped(root *cobra.Command, arg string) *pflag.Flag {
	withoutDashes := strings.TrimLeft(arg, dashes)
	if withoutDashes == arg {
		return nil
	}
	name, _, _ := strings.Cut(withoutDashes, "=")
	return root.Flag(name)
}

func joinPeriods(args []string) []string {
	args = slices.Clone(args)
	for i := 0; i+1 < len(args); i++ {
		isThisOrLast := strings.EqualFold(args[i], "this") || strings.EqualFold(args[i], "last")
		_, isUnit := units[strings.ToLower(args[i+1])]
		if isThisOrLast && isUnit {
			args = slices.Replace(args, i, i+2, args[i]+" "+args[i+1])
		}
	}
	return args
}

// splitAtCommas returns the words of texts such as "day,model".
func splitAtCommas(texts []string) (words []string) {
	for word := range strings.SplitSeq(strings.Join(texts, ","), ",") {
		if strings.TrimSpace(word) != "" {
			words = append(words, strings.TrimSpace(word))
		}
	}
	return words
}

// A UsageError is a mistake in the arguments.
type UsageError struct{ error }

func usageErrorf(format string, args ...any) error { return UsageError{fmt.Errorf(format, args...)} }

// withExample follows a mistake with the first of the command's examples.
func withExample(c *cobra.Command, err error) error {
	example, _, _ := strings.Cut(strings.TrimSpace(c.Example), "\n")
	example, _, _ = strings.Cut(example, "  ")
	return usageErrorf("%w. Try: %s, or --help", err, example)
}

func argsBetween(least, most int) cobra.PositionalArgs {
	return func(c *cobra.Command, args []string) error {
		switch {
		case len(args) < least:
			return withExample(c, errors.New("an argument is missing"))
		case len(args) > most:
			return withExample(c, fmt.Errorf("unexpected argument %q", args[most]))
		}
		return nil
	}
}
