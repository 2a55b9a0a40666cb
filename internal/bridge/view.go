package bridge

import (
	"errors"
	"maps"
	"strings"
	"time"

	"pi-metrics/internal/cli"
	"pi-metrics/internal/report"
)

// A viewRequest says that /metrics was opened, that its report is out of date, or that a key was pressed in it.
type viewRequest struct {
	Args    string         `json:"args"`
	Opened  float64        `json:"opened"` // when the view was opened, which tells one /metrics from the next
	Key     string         `json:"key"`    // empty to have the report made again
	Width   int            `json:"width"`
	Height  int            `json:"height"`
	Palette report.Palette `json:"palette"`
}

func (r viewRequest) screen() report.Screen {
	const minWidth, maxWidth = 20, 1000
	palette := report.Palette{"bold": report.Terminal["bold"]}
	maps.Copy(palette, r.Palette)
	return report.NewScreen(clamp(r.Width-len(margin), minWidth, maxWidth), palette).FromTop()
}

// A viewer holds what /metrics needs between one request and the next.
type viewer struct {
	views, completions requestCounter

	// Only the queue of reports may use these.
	browser *browser // nil while /metrics is closed
	opened  float64  // as in the requests of that browser
}

// showView answers a request in the background. Keys take effect in order, even if a report is slow.
func (s *server) showView(request viewRequest) {
	env := s.reportEnv()
	env.Screen = request.screen()
	env.InBackground = false
	v := &s.viewer
	isLatest := v.views.next()
	s.queueReport(func() {
		if v.browser == nil || v.opened != request.Opened {
			v.browser = newBrowser(request.Args)
			v.opened = request.Opened
		}
		b := v.browser
		b.screen = env.Screen
		b.height = request.Height
		b.runCommand = func(command cli.Command) *document {
			showProgress := func(text string) { s.out.send(view, b.progressText(text)) }
			return s.documentOf(command, env, showProgress)
		}

		b.press(request.Key)
		if isLatest() {
			s.out.send(view, b.text())
		}
	})
}

// closeView frees the reports that were browsed, which may be long.
func (s *server) closeView() {
	s.viewer.views.next()
	s.queueReport(func() {
		s.viewer.browser = nil
		s.hasMemoryToFree = true
	})
}

// documentOf returns what a command shows. Warnings come first, because the view opens at its top.
func (s *server) documentOf(command cli.Command, env cli.Env, showProgress func(string)) *document {
	var warnings, printed strings.Builder
	var table cli.Table
	env.Now = time.Now()
	env.Out = &printed
	env.IsInteractive = true
	env.Warn = func(warning string) { warnings.WriteString(env.Screen.Warning(warning)) }
	env.Progress = func(progress string) {
		if progress != "" {
			showProgress(progress)
		}
	}
	env.Pi.ShowTable = func(shown cli.Table) { table = shown }

	err := s.readHistory(func() error { return command(env) })
	if err != nil {
		env.Warn(messageOf(err))
	}
	table.Above = env.Screen.Fitted(warnings.String() + printed.String() + table.Above)
	return newDocument(table)
}

// messageOf rewrites the example in a usage error, so that it can be typed in Pi.
func messageOf(err error) string {
	_, isUsageError := errors.AsType[cli.UsageError](err)
	if isUsageError {
		return strings.ReplaceAll(err.Error(), "pi-metrics ", "/metrics ")
	}
	return err.Error()
}

// complete sends the ways in which the arguments of /metrics could go on.
func (s *server) complete(args string) {
	env := s.reportEnv()
	isLatest := s.viewer.completions.next()
	if !cli.CompletesSession(args) {
		s.out.send(completions, cli.Complete(args, env))
		return
	}
	s.queueReport(func() {
		if !isLatest() {
			return
		}
		var offers string
		_ = s.readHistory(func() error { // After a fault there are just no offers.
			offers = cli.Complete(args, env)
			return nil
		})
		// The adapter would take a late answer for that to its next request.
		if isLatest() {
			s.out.send(completions, offers)
		}
	})
}
