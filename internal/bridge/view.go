package bridge

import (
	"cmp"
	"runtime/debug"
	"strings"
	"time"

	"pi-metrics/internal/cli"
	"pi-metrics/internal/report"
)

// view answers /metrics. It waits its turn behind the runs being recorded, so
// that it includes them.
func (s *server) view(args string, width int) {
	var text, notes strings.Builder
	show := func(text string) { s.out.send(view, strings.TrimSuffix(text, "\n")) }
	screen := report.NewScreen(min(max(width, 20), 1000), report.Terminal)
	env := cli.Env{
		Now: time.Now(), Out: &text, Screen: screen, Watching: true,
		Warn:     func(text string) { notes.WriteString(screen.Note(text)) },
		Progress: func(text string) { show(screen.Note(text)) },
		Pi: &cli.Pi{
			AgentDir: s.session.AgentDir, Dir: s.session.Project, Session: s.session.ID,
			SessionDir: s.session.Dir, Unsaved: s.session.File == "", Last: s.last,
		},
	}
	request := s.views.Add(1)
	s.recorder.queue.add(func() {
		if request == s.views.Load() { // resizing asks many times
			if err := cli.Run(strings.Fields(cmp.Or(args, "session")), env); err != nil {
				env.Warn(err.Error())
			}
			show(text.String() + notes.String())
			debug.FreeOSMemory()
		}
	})
}
