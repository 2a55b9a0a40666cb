package bridge

import (
	"errors"
	"fmt"
	"maps"
	"runtime/debug"
	"strings"
	"sync/atomic"
	"time"

	"pi-metrics/internal/cli"
	"pi-metrics/internal/report"
)

// A viewRequest says what /metrics wants to show.
type viewRequest struct {
	Args    string         `json:"args"`
	Opened  float64        `json:"opened"` // when the view was opened, which tells one /metrics from the next
	Tab     int            `json:"tab"`    // how many steps the user has moved to the right
	Width   int            `json:"width"`
	Palette report.Palette `json:"palette"`
}

func (r viewRequest) screen() report.Screen {
	const minWidth, maxWidth = 20, 1000
	palette := report.Palette{"bold": report.Terminal["bold"]}
	maps.Copy(palette, r.Palette)
	return report.NewScreen(clamp(r.Width, minWidth, maxWidth), palette).FromTop()
}

// A viewer answers /metrics. It has a queue of its own, so that no run waits to be recorded.
type viewer struct {
	queue         queue
	latestRequest atomic.Int64

	// The view asks again when it is resized, but a command that imports or saves
	// must run only once. So its text is kept, with the Opened of its request.
	actionOpened float64
	actionText   string
}

// showView sends the text of /metrics, in the background.
func (s *server) showView(request viewRequest) {
	screen := request.screen()
	pi := &cli.Pi{
		AgentDir: s.session.AgentDir, Dir: s.session.Project, Session: s.session.ID,
		SessionDir: s.session.Dir, Unsaved: s.session.File == "", Last: s.last,
	}
	env := cli.Env{Version: s.sender.version, Screen: screen, Pi: pi}
	tabs, shown := tabsFor(request.Args, request.Tab)
	show := func(text string) {
		s.out.send(view, screen.Tabs(namesOf(tabs), shown)+strings.TrimSuffix(text, "\n"))
	}

	runsRecorded := s.recorder.queue.drained()
	number := s.viewer.latestRequest.Add(1)
	s.viewer.queue.add(func() {
		// The report should include the run that has just ended.
		<-runsRecorded
		isOutdated := number != s.viewer.latestRequest.Load()
		if isOutdated {
			return
		}
		var text string
		inDirectory(s.session.Cwd, func() { text = s.viewer.text(tabs[shown].args, request.Opened, env, show) })
		show(text)
		debug.FreeOSMemory()
	})
}

// text returns what a command line prints.
func (v *viewer) text(commandLine string, opened float64, env cli.Env, showProgress func(string)) string {
	args, err := cli.Split(commandLine)
	if err != nil {
		return env.Screen.Fitted(env.Screen.Warning(messageOf(err)))
	}
	if !cli.Acts(args) {
		return runCommand(args, env, showProgress)
	}
	if v.actionOpened != opened {
		v.actionOpened = opened
		v.actionText = runCommand(args, env, showProgress)
	}
	return v.actionText
}

// runCommand returns what the command prints. Warnings come first, because the view opens at its top.
func runCommand(args []string, env cli.Env, showProgress func(string)) (text string) {
	// A fault in a report must not end the program, which may be recording a run.
	defer func() {
		fault := recover()
		if fault != nil {
			text = env.Screen.Warning(fmt.Sprint("The report failed: ", fault))
		}
	}()
	// While the user waits for a report, time matters more than memory.
	usualGCPercent := debug.SetGCPercent(200)
	defer debug.SetGCPercent(usualGCPercent)

	var warnings, printed strings.Builder
	env.Now = time.Now()
	env.Out = &printed
	env.Watching = true
	env.Warn = func(warning string) { warnings.WriteString(env.Screen.Warning(warning)) }
	env.Progress = func(progress string) {
		if progress != "" {
			showProgress(env.Screen.Note(progress))
		}
	}
	err := cli.Run(args, env)
	if err != nil {
		env.Warn(messageOf(err))
	}
	return env.Screen.Fitted(warnings.String() + printed.String())
}

// messageOf rewrites the example in a usage error, so that it can be typed in Pi.
func messageOf(err error) string {
	_, isUsageError := errors.AsType[cli.UsageError](err)
	if isUsageError {
		return strings.ReplaceAll(err.Error(), "pi-metrics ", "/metrics ")
	}
	return err.Error()
}
