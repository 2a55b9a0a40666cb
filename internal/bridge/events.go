package bridge

import (
	"math"
	"time"

	"pi-metrics/internal/cli"
	"pi-metrics/internal/config"
	"pi-metrics/internal/format"
	"pi-metrics/internal/run"
	"pi-metrics/internal/sessions"
	"pi-metrics/internal/speed"
)

func (s *server) handle(e *event) {
	if e.Type != "deltas" { // which were held for a while
		s.clock.set(e.at())
	}
	switch e.Type {
	case "input":
		if !e.Queued {
			s.tracker.Input(e.at())
		}
	case "before_agent_start":
		s.tracker.Prepare(e.FromPrompt)
	case "agent_start":
		if s.tracker.Start(e.at()) {
			s.configure()
		}
	case "agent_settled":
		s.settle(e)
	case "deltas":
		s.deltas(e)
	case "entry":
		s.entry(e)
	case "view":
		s.view(e.View)
	case "complete":
		s.out.send(completions, cli.Complete(e.View.Args))
	default:
		if note := withinRun[e.Type]; note != nil {
			if r := s.tracker.At(e.at()); r != nil {
				note(r, e)
			}
		}
		if e.Type == "message_end" {
			s.sender.promise(e.charge())
		}
	}
}

// withinRun holds the events that mean nothing outside a run.
var withinRun = map[string]func(*run.Recording, *event){
	"turn_start":             func(r *run.Recording, e *event) { r.TurnStart(e.wall()) },
	"message_start":          withReply((*run.Recording).ReplyStart),
	"message_end":            withReply((*run.Recording).ReplyEnd),
	"thinking_start":         func(r *run.Recording, _ *event) { r.Open(speed.Thinking) },
	"thinking_end":           func(r *run.Recording, _ *event) { r.Shut(speed.Thinking) },
	"text_start":             func(r *run.Recording, _ *event) { r.Open(speed.Text) },
	"text_end":               func(r *run.Recording, _ *event) { r.Shut(speed.Text) },
	"toolcall_start":         func(r *run.Recording, _ *event) { r.Open(speed.Tool) },
	"toolcall_end":           func(r *run.Recording, _ *event) { r.Shut(speed.Tool) },
	"tool_execution_start":   func(r *run.Recording, e *event) { r.ToolStart(e.Call) },
	"tool_execution_end":     func(r *run.Recording, e *event) { r.ToolEnd(e.Call, e.toolCall()) },
	"ui_prompt_start":        func(r *run.Recording, _ *event) { r.Dialog(true) },
	"ui_prompt_end":          func(r *run.Recording, _ *event) { r.Dialog(false) },
	"session_before_compact": func(r *run.Recording, _ *event) { r.CompactionStart() },
	"session_compact":        func(r *run.Recording, e *event) { r.CompactionEnd(e.wall()) },
	"session_compact_failed": func(r *run.Recording, e *event) { r.CompactionEnd(e.wall()) },
}

func withReply(note func(*run.Recording, run.Reply)) func(*run.Recording, *event) {
	return func(r *run.Recording, e *event) {
		if reply, ok := e.reply(); ok {
			note(r, reply)
		}
	}
}

func (s *server) configure() {
	var faults []string
	s.config, faults = config.Load(s.session.AgentDir)
	for _, fault := range faults {
		s.out.warn(fault, fault)
	}
	s.format = format.Parse(s.config.Format)
	s.indicator = indicator{}
	if s.session.UI {
		s.indicator.template = format.Parse(s.config.Working)
	}
	s.sender.enable(s.config.OTLP)
}

func (s *server) deltas(e *event) {
	kind, ok := kinds[e.Kind]
	for pair := e.Deltas; ok && len(pair) >= 2; pair = pair[2:] {
		after, size := min(max(0, pair[0]), int64(century/time.Microsecond)), min(max(0, pair[1]), math.MaxInt32)
		if r := s.tracker.At(e.at() + time.Duration(after)*time.Microsecond); r != nil {
			r.Delta(kind, e.Block, int32(size))
		}
	}
}

// entry takes what Pi has saved to the session.
func (s *server) entry(e *event) {
	r := s.tracker.At(e.at())
	switch reply, isReply := e.reply(); {
	case isReply && r != nil:
		r.ReplySaved(reply)
	case !isReply && reply.Source != "":
		if r != nil {
			r.Charge(reply.Charge)
		}
		s.sender.addCharge(reply.Charge)
	}
}

func (s *server) settle(e *event) {
	r := s.tracker.Settle(e.at(), e.wall(), e.Aborted)
	if s.session.UI {
		var text string
		if r != nil {
			text = s.format.Line(r, s.config.Cost)
		}
		s.out.send(line, text) // Pi is waiting, even for none
	}
	if r != nil {
		s.keep(r)
	}
}

func (s *server) keep(r *run.Record) {
	s.last = &sessions.WatchedRun{
		Session: sessions.Header{ID: s.session.ID, Dir: s.session.Project, Began: s.session.Began, Parent: s.session.Parent},
		File:    s.session.File,
		Record:  r,
	}
	s.sender.addRun(r)
	if s.config.History && s.session.File != "" {
		s.recorder.record(*s.last)
	}
}
