// Package cli has the commands and their flags. Both the command in a shell and
// /metrics in Pi give their arguments to Run.
package cli

import (
	"errors"
	"io"
	"os"
	"time"

	"github.com/spf13/cobra"

	"pi-metrics/internal/report"
	"pi-metrics/internal/sessions"
)

// Env is what a command needs from its surroundings.
type Env struct {
	Version string
	Now     time.Time
	Out     io.Writer
	Screen  report.Screen
	// IsInteractive says that a person reads Out, and no program.
	IsInteractive bool
	// InBackground says that no one reads the warnings.
	InBackground bool
	Warn         func(string)
	Progress     func(string)

	Pi *Pi // nil in a shell
}

// Pi is the session in which /metrics was typed.
type Pi struct {
	AgentDir   string
	Dir        string    // the working directory
	Session    string    // its id
	Began      time.Time // of the session
	SessionDir string
	Unsaved    bool                 // under --no-session
	Last       *sessions.WatchedRun // its last run since it was opened, if any

	// ShowTable is given a report whose rows the user can browse, in place of Out.
	ShowTable func(Table)
}

// isSession reports whether Pi is in the session. Another directory may have one with the
// same id. If the file's header was edited or lost, the start still shows that it is this one.
func (p *Pi) isSession(s *sessions.Info) bool {
	hasSameStart := !s.Began.IsZero() && s.Began.Equal(p.Began)
	return s.ID == p.Session && (s.Dir == p.Dir || hasSameStart)
}

// Run runs the command that args name.
func Run(args []string, env Env) error { return (&app{Env: env}).run(args) }

func (a *app) run(args []string) error {
	root := newRoot(a)
	root.SetArgs(tidyArgs(root, args))
	return root.Execute()
}

// An app is an Env, and the flags that all commands take.
type app struct {
	Env
	agentDir, sessionDir string
	// regroupBy, if set, replaces the grouping that a report's arguments ask for.
	regroupBy string
}

func newRoot(a *app) *cobra.Command {
	root := a.reportCommand("pi-metrics [GROUPING...] [DATE]")
	root.Long = about + "\n\n" + reportHelp()
	program, err := os.Executable()
	if err == nil && a.Pi != nil {
		root.Long += "\n\nIn a shell, the program is " + program
	}
	root.SilenceErrors = true
	root.SilenceUsage = true
	root.SetOut(a.Out)
	root.SetErr(io.Discard)
	root.AddCommand(a.reportCommand("report [GROUPING...] [DATE]"), a.sessionCommand(), a.lastCommand(), a.importCommand(), a.placeholdersCommand())
	version := func(*cobra.Command, []string) error { return a.print("pi-metrics " + a.Version + "\n") }
	root.AddCommand(&cobra.Command{Use: "version", Hidden: true, RunE: version})
	root.CompletionOptions.DisableDefaultCmd = a.Pi != nil
	// This is not cobra's own flag, because any use of its templates makes the linker keep every
	// method, which adds 3 MB to the program and 2 MB to its memory beside Pi.
	errVersion := errors.New("the version was asked for")
	root.PersistentFlags().BoolFuncP("version", "v", "print the version", func(string) error { return errVersion })
	root.PersistentFlags().StringVar(&a.agentDir, "agent-dir", "", "Pi's agent directory `DIR`, if not ~/.pi/agent")
	_ = root.MarkPersistentFlagDirname("agent-dir")
	root.SetGlobalNormalizationFunc(normalizeFlagName)
	showSwitchesPlainly(root)
	root.SetFlagErrorFunc(func(c *cobra.Command, err error) error {
		if errors.Is(err, errVersion) {
			return version(c, nil)
		}
		return withExample(c, err)
	})
	return root
}

func init() {
	cobra.EnableCaseInsensitive = true
	cobra.EnableCommandSorting = false
	// On Windows, cobra would otherwise refuse to run if it thinks that it was started from Explorer.
	cobra.MousetrapHelpText = ""
}

func (a *app) print(text string) error {
	_, err := io.WriteString(a.Out, text)
	return err
}
