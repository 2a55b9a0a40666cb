package cli

import (
	"errors"
	"io/fs"
	"os"

	"github.com/spf13/cobra"

	"pi-metrics/internal/config"
	"pi-metrics/internal/history"
	"pi-metrics/internal/report"
	"pi-metrics/internal/sessions"
	"pi-metrics/internal/summary"
)

// Where a command finds the history and the session files.

func (a *app) addSessionDirFlag(c *cobra.Command) {
	c.Flags().StringVar(&a.sessionDir, "session-dir", "", "look only at the sessions in `DIR`, and store nothing")
	_ = c.MarkFlagDirname("session-dir")
}

func (a *app) chosenAgentDir() string {
	if a.Pi != nil && a.agentDir == "" {
		return a.Pi.AgentDir
	}
	return config.AgentDir(a.agentDir)
}

func (a *app) workingDir() string {
	if a.Pi != nil {
		return a.Pi.Dir
	}
	dir, _ := os.Getwd()
	return sessions.Canonical(dir)
}

func (a *app) currentProject() string { return sessions.Project(a.workingDir()) }

func (a *app) store() history.Store {
	dir := a.chosenAgentDir()
	settings, faults := config.Load(dir)
	for _, fault := range faults {
		a.Warn(fault)
	}
	// Pi makes its own directory, so one that is not there may be a typing mistake.
	if isMissing(dir) && a.agentDir != "" {
		a.Warn(dir + " does not exist.")
	}
	store := history.Store{AgentDir: dir, Off: !settings.History || isMissing(dir), Warn: a.Warn}
	// A Pi that keeps no session should not be the one to start a history.
	if a.Pi != nil && a.Pi.Unsaved && !store.Exists() {
		store.Off = true
	}
	return store
}

func (a *app) sources(agentDir string) history.Sources {
	dir := config.SessionDir(a.sessionDir, agentDir)
	src := history.Sources{Paths: []string{dir}, LookOnly: a.sessionDir != "", InBackground: a.InBackground, Progress: report.Progress(a.Progress)}
	// Pi may have been started with a --session-dir of its own.
	if !src.LookOnly && a.Pi != nil && a.Pi.SessionDir != "" && a.agentDir == "" {
		src.Paths = append(src.Paths, a.Pi.SessionDir)
	}
	return src
}

// withHistory calls f with the history, after reading what is new in Pi's sessions.
func (a *app) withHistory(f func(*history.View) error) error {
	store := a.store()
	sources := a.sources(store.AgentDir)
	if sources.LookOnly && isMissing(sources.Paths[0]) {
		return errors.New(sources.Paths[0] + " does not exist")
	}
	defer a.Progress("")
	err := store.Query(sources, f)
	// Such an error is about the arguments, so it is shown without the name of the history's file.
	notFound, isNotFound := errors.AsType[summary.NotFound](err)
	if isNotFound {
		return notFound
	}
	return err
}

func isMissing(path string) bool {
	_, err := os.Stat(path)
	return errors.Is(err, fs.ErrNotExist)
}
