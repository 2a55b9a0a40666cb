package bridge

import (
	"errors"
	"fmt"
	"maps"
	"runtime/debug"
	"slices"
	"strings"
	"sync/atomic"
	"time"

	"pi-metrics/internal/cli"
	"pi-metrics/internal/format"
	"pi-metrics/internal/report"
)

// A question is what /metrics wants to show.
type question struct {
	Args    string         `json:"args"`
	Opened  float64        `json:"opened"` // tells one /metrics from the next
	Tab     int            `json:"tab"`    // steps to the right so far
	Width   int            `json:"width"`
	Palette report.Palette `json:"palette"`
}

type tab struct{ name, args string }

var tabs = []tab{{"session", "session"}, {"models", "model"}, {"days", "day"}, {"tools", "tool"}}

// tabs returns those that the view has, and which of them is shown.
func (q *question) tabs() (all []tab, shown int) {
	all = tabs
	if args := strings.TrimSpace(q.Args); args != "" {
		shown = slices.IndexFunc(all, func(t tab) bool { return strings.EqualFold(args, t.name) || strings.EqualFold(args, t.args) })
		if shown < 0 {
			all, shown = slices.Concat([]tab{{format.Printable(args), args}}, all), 0
		}
	}
	return all, ((shown+q.Tab)%len(all) + len(all)) % len(all)
}

// A viewer answers /metrics, on a queue of its own so that no run waits to be recorded.
type viewer struct {
	queue    queue
	requests atomic.Int64

	// The view asks again when it is resized. What imports or saves is done only once.
	actedFor float64
	outcome  string
}

func (s *server) view(q question) {
	palette := report.Palette{"bold": report.Terminal["bold"]}
	maps.Copy(palette, q.Palette)
	screen := report.NewScreen(min(max(q.Width, 20), 1000), palette).FromTop()
	pi := &cli.Pi{
		AgentDir: s.session.AgentDir, Dir: s.session.Project, Session: s.session.ID,
		SessionDir: s.session.Dir, Unsaved: s.session.File == "", Last: s.last,
	}
	all, shown := q.tabs()
	var names []string
	for _, t := range all {
		names = append(names, t.name)
	}
	show := func(text string) { s.out.send(view, screen.Tabs(names, shown)+strings.TrimSuffix(text, "\n")) }

	v, recorded := &s.viewer, s.recorder.queue.drained()
	request := v.requests.Add(1)
	v.queue.add(func() {
		if <-recorded; request != v.requests.Load() {
			return
		}
		args, err := cli.Split(all[shown].args)
		acts := err == nil && cli.Acts(args)
		if acts && v.actedFor == q.Opened {
			show(v.outcome)
			return
		}
		text := answer(args, err, cli.Env{Version: s.sender.version, Screen: screen, Pi: pi}, show)
		if acts {
			v.actedFor, v.outcome = q.Opened, text
		}
		show(text)
		debug.FreeOSMemory()
	})
}

// answer returns what the command prints, after any warnings: the view opens at its top.
func answer(args []string, err error, env cli.Env, showProgress func(string)) (shown string) {
	// A fault in a report must not cost the run that is being recorded.
	defer func() {
		if fault := recover(); fault != nil {
			shown = env.Screen.Warning(fmt.Sprint("The report failed: ", fault))
		}
	}()
	defer debug.SetGCPercent(debug.SetGCPercent(200)) // for the moment, time matters more than memory
	var warnings, text strings.Builder
	env.Now, env.Out, env.Watching = time.Now(), &text, true
	env.Warn = func(warning string) { warnings.WriteString(env.Screen.Warning(warning)) }
	env.Progress = func(progress string) {
		if progress != "" {
			showProgress(env.Screen.Note(progress))
		}
	}
	if err == nil {
		err = cli.Run(args, env)
	}
	if _, isMistake := errors.AsType[cli.UsageError](err); isMistake {
		env.Warn(strings.ReplaceAll(err.Error(), "pi-metrics ", "/metrics "))
	} else if err != nil {
		env.Warn(err.Error())
	}
	return env.Screen.Fitted(warnings.String() + text.String())
}
