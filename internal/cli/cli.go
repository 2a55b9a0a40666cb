// Package cli is the one way to ask: the command in a shell, and /metrics in Pi,
// give their arguments to Run.
package cli

import (
	"errors"
	"fmt"
	"io"
	"io/fs"
	"os"
	"slices"
	"strings"
	"time"

	"github.com/spf13/cobra"
	"github.com/spf13/pflag"

	"pi-metrics/internal/config"
	"pi-metrics/internal/history"
	"pi-metrics/internal/report"
	"pi-metrics/internal/sessions"
	"pi-metrics/internal/summary"
)

// Env is where a question is asked.
type Env struct {
	Version string
	Now     time.Time
	Out     io.Writer
	Screen  report.Screen
	// Watching says that a person reads Out, and no program.
	Watching bool
	Warn     func(string)
	Progress func(string)

	Pi *Pi // nil in a shell
}

// Pi is the session in which /metrics was typed.
type Pi struct {
	AgentDir   string
	Dir        string // the working directory
	Session    string // its id
	SessionDir string
	Unsaved    bool                 // under --no-session
	Last       *sessions.WatchedRun // its last run since it was opened, if any
}

// A UsageError is a mistake in the arguments.
type UsageError struct{ error }

func mistake(format string, args ...any) error { return UsageError{fmt.Errorf(format, args...)} }

// Run answers the question that args ask.
func Run(args []string, env Env) error {
	root := newRoot(&asker{Env: env})
	root.SetArgs(respelled(args))
	return root.Execute()
}

// respelled takes -json, and the dash that a word processor makes of two, for --json;
// and "last month" without its quotes.
func respelled(args []string) []string {
	out := []string{}
	for i := 0; i < len(args); i++ {
		arg, name := args[i], strings.TrimLeft(args[i], "-–—")
		if name != arg && len(name) > 1 && strings.ToLower(name[:1]) != strings.ToUpper(name[:1]) {
			arg = "--" + name
		}
		out = append(out, arg)
		if !strings.HasPrefix(arg, "--") || arg == "--" || strings.Contains(arg, "=") || slices.Contains(switches, strings.ToLower(arg)) || i+1 == len(args) {
			continue
		}
		i++
		value := args[i]
		if i+1 < len(args) && (strings.EqualFold(value, "last") || strings.EqualFold(value, "this")) && units[strings.ToLower(args[i+1])] != (unit{}) {
			i++
			value += " " + args[i]
		}
		out = append(out, value)
	}
	return out
}

var switches = []string{"--json", "--csv", "--html", "--help", "--version"}

// An asker is an Env, and the flags that all commands take.
type asker struct {
	Env
	agentDir, sessionDir string
}

func newRoot(a *asker) *cobra.Command {
	root := a.reportCommand("pi-metrics [GROUPING...]")
	root.Long, root.Example = about+"\n\n"+groupingsHelp(), examples
	if program, err := os.Executable(); err == nil && a.Pi != nil {
		root.Long += "\n\nIn a shell, the program is " + program
	}
	root.SilenceErrors, root.SilenceUsage = true, true
	root.SetOut(a.Out)
	root.SetErr(io.Discard)
	root.AddCommand(a.reportCommand("report [GROUPING...]"), a.sessionCommand(), a.lastCommand(), a.importCommand(), a.placeholdersCommand())
	version := func(*cobra.Command, []string) error { return a.print("pi-metrics " + a.Version + "\n") }
	root.AddCommand(&cobra.Command{Use: "version", Hidden: true, RunE: version})
	root.CompletionOptions.DisableDefaultCmd = a.Pi != nil
	// Not cobra's own flag: any use of its templates makes the linker keep every
	// method, which adds 3 MB to the program and 2 MB to its memory beside Pi.
	errVersion := errors.New("the version was asked for")
	root.PersistentFlags().BoolFuncP("version", "v", "print the version", func(string) error { return errVersion })
	root.PersistentFlags().StringVar(&a.agentDir, "agent-dir", "", "Pi's agent directory `DIR`, if not ~/.pi/agent")
	_ = root.MarkPersistentFlagDirname("agent-dir")
	root.SetGlobalNormalizationFunc(func(_ *pflag.FlagSet, name string) pflag.NormalizedName {
		name = strings.ReplaceAll(strings.ToLower(name), "_", "-")
		if proper, ok := flagSpellings[name]; ok {
			name = proper
		}
		return pflag.NormalizedName(name)
	})
	root.SetFlagErrorFunc(func(c *cobra.Command, err error) error {
		if errors.Is(err, errVersion) {
			return version(c, nil)
		}
		return withExample(c, err)
	})
	return root
}

var flagSpellings = map[string]string{
	"group-by": "by", "from": "since", "to": "until", "limit": "top", "sort-by": "sort",
	"providers": "provider", "models": "model", "projects": "project", "sessions": "session", "sessions-dir": "session-dir",
}

func init() {
	cobra.EnableCaseInsensitive, cobra.EnableCommandSorting, cobra.MousetrapHelpText = true, false, ""
}

// withExample follows a mistake with the first of the command's examples.
func withExample(c *cobra.Command, err error) error {
	example, _, _ := strings.Cut(strings.TrimSpace(c.Example), "\n")
	example, _, _ = strings.Cut(example, "  ")
	return mistake("%w. Try: %s, or --help", err, example)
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

func (a *asker) addSessionDirFlag(c *cobra.Command) {
	c.Flags().StringVar(&a.sessionDir, "session-dir", "", "look only at the sessions in `DIR`, and store nothing")
	_ = c.MarkFlagDirname("session-dir")
}

func (a *asker) print(text string) error {
	_, err := io.WriteString(a.Out, text)
	return err
}

func (a *asker) chosenAgentDir() string {
	if a.Pi != nil && a.agentDir == "" {
		return a.Pi.AgentDir
	}
	return config.AgentDir(a.agentDir)
}

func (a *asker) store() history.Store {
	dir := a.chosenAgentDir()
	settings, faults := config.Load(dir)
	for _, fault := range faults {
		a.Warn(fault)
	}
	// Pi makes its own directory. One that is not there may be a typing mistake.
	absent := missing(dir)
	if absent && a.agentDir != "" {
		a.Warn(dir + " does not exist.")
	}
	store := history.Store{AgentDir: dir, Off: !settings.History || absent, Warn: a.Warn}
	// A Pi that keeps no session is not the one to start a history.
	store.Off = store.Off || a.Pi != nil && a.Pi.Unsaved && !store.Exists()
	return store
}

// ask calls f with the history, after reading what is new in Pi's sessions.
func (a *asker) ask(f func(*history.View) error) error {
	store := a.store()
	src := history.Sources{Dirs: []string{config.SessionDir(a.sessionDir, store.AgentDir)}, Only: a.sessionDir != "", Progress: report.Progress(a.Progress)}
	switch {
	case src.Only && missing(src.Dirs[0]):
		a.Warn(src.Dirs[0] + " does not exist.")
	case !src.Only && a.Pi != nil && a.Pi.SessionDir != "" && a.agentDir == "":
		src.Dirs = append(src.Dirs, a.Pi.SessionDir)
	}
	defer a.Progress("")
	err := store.Ask(src, f)
	if notFound, ok := errors.AsType[summary.NotFound](err); ok {
		return notFound
	}
	return err
}

func missing(path string) bool {
	_, err := os.Stat(path)
	return errors.Is(err, fs.ErrNotExist)
}
