package bridge

import (
	"pi-metrics/internal/config"
	"pi-metrics/internal/format"
	"pi-metrics/internal/run"
	"pi-metrics/internal/sessions"
	"pi-metrics/internal/speed"
	"pi-metrics/internal/usage"
)

func (s *server) handle(e *event) {
	// The adapter holds deltas back for a while, so their time is not the present.
	if e.Type != "deltas" {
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
		beganRun := s.tracker.Start(e.at())
		if beganRun {
			s.loadConfig()
			s.readToday(e.wall())
		}
	case "agent_settled":
		s.settle(e)
	case "deltas":
		s.addDeltas(e)
	case "entry":
		s.addEntry(e)
	case "message_end":
		s.addToRun(e)
		s.sender.leaveReceipt(e.charge())
	case "view":
		s.out.send(accepted, "")
		s.showView(e.View)
	case "view_closed":
		s.closeView()
	case "complete":
		s.complete(e.View.Args)
	default:
		s.addToRun(e)
	}
}

// addToRun handles an event that means nothing outside a run.
func (s *server) addToRun(e *event) {
	handler := runHandlers[e.Type]
	if handler == nil {
		return
	}
	r := s.tracker.AdvanceTo(e.at())
	if r != nil {
		handler(r, e)
	}
}

var runHandlers = map[string]func(*run.Recording, *event){
	"turn_start":             func(r *run.Recording, e *event) { r.TurnStart(e.wall()) },
	"message_start":          withReply((*run.Recording).ReplyStart),
	"message_end":            withReply((*run.Recording).ReplyEnd),
	"thinking_start":         func(r *run.Recording, _ *event) { r.BlockStart(speed.Thinking) },
	"thinking_end":           func(r *run.Recording, _ *event) { r.BlockEnd(speed.Thinking) },
	"text_start":             func(r *run.Recording, _ *event) { r.BlockStart(speed.Text) },
	"text_end":               func(r *run.Recording, _ *event) { r.BlockEnd(speed.Text) },
	"toolcall_start":         func(r *run.Recording, _ *event) { r.BlockStart(speed.Tool) },
	"toolcall_end":           func(r *run.Recording, _ *event) { r.BlockEnd(speed.Tool) },
	"tool_execution_start":   func(r *run.Recording, e *event) { r.ToolStart(e.Call) },
	"tool_execution_end":     func(r *run.Recording, e *event) { r.ToolEnd(e.Call, e.toolCall()) },
	"ui_prompt_start":        func(r *run.Recording, _ *event) { r.Dialog(true) },
	"ui_prompt_end":          func(r *run.Recording, _ *event) { r.Dialog(false) },
	"session_before_compact": func(r *run.Recording, _ *event) { r.CompactionStart() },
	"session_compact":        func(r *run.Recording, e *event) { r.CompactionEnd(e.wall()) },
	"session_compact_failed": func(r *run.Recording, e *event) { r.CompactionEnd(e.wall()) },
}

func withReply(handler func(*run.Recording, run.Reply)) func(*run.Recording, *event) {
	return func(r *run.Recording, e *event) {
		reply, isReply := e.reply()
		if isReply {
			handler(r, reply)
		}
	}
}

// loadConfig is called for each run, so that an edit of the config needs no restart.
func (s *server) loadConfig() {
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
	s.sender.setEnabled(s.config.OTLP)
}

func (s *server) addDeltas(e *event) {
	kind, isKnown := deltaKinds[e.Kind]
	if !isKnown {
		return
	}
	r := s.tracker.AdvanceTo(e.at())
	if r == nil {
		return
	}
	count := len(e.Deltas) / 2
	for i := range count {
		at, size := e.delta(i)
		s.tracker.AdvanceTo(at).Delta(kind, e.Block, size)
	}
	r.NonASCII(clamp(e.NonASCII, 0, count))
}

// addEntry handles an entry that Pi has saved to the session.
func (s *server) addEntry(e *event) {
	r := s.tracker.AdvanceTo(e.at())
	reply, isReply := e.reply()
	if isReply {
		if r != nil {
			r.ReplySaved(reply)
		}
		return
	}
	charge := reply.Charge
	if charge.Source == "" {
		return
	}
	if r != nil {
		r.Charge(charge)
	} else {
		s.keepBetweenRuns(charge)
	}
	s.sender.addCharge(charge)

	if charge.Source.IsReport() {
		s.today.addReport(charge)
		// The subagent may have a session of its own, which only a new reading can find.
		s.readToday(e.wall())
	}
}

// settle ends the run, as Pi's agent_settled does.
func (s *server) settle(e *event) {
	r := s.tracker.Settle(e.at(), e.wall(), e.Aborted)
	if s.session.UI {
		var text string
		if r != nil {
			r.Today = s.today.cost(r, e.wall())
			s.keepForToday(chargesOf(r)...)
			text = s.format.Line(r, s.config.Cost)
		}
		// Pi waits for the line, so it gets an answer even if there is nothing to show.
		s.out.send(line, text)
	}
	if r != nil {
		s.keep(r)
	}
}

// keep gives a finished run to /metrics, the export and the history.
func (s *server) keep(r *run.Record) {
	s.last = new(s.watchedRun(r))
	s.sender.addRun(r)
	s.record(*s.last)
}

// keepBetweenRuns keeps usage such as that of /compact, in case its file is deleted before a report reads it.
func (s *server) keepBetweenRuns(charge usage.Charge) {
	s.keepForToday(charge)
	// The history may have been turned off since the last run.
	s.loadConfig()
	between := s.watchedRun(&run.Record{Finished: charge.At, Extras: []usage.Charge{charge}})
	between.BetweenRuns = true
	s.record(between)
}

func (s *server) watchedRun(r *run.Record) sessions.WatchedRun {
	header := sessions.Header{ID: s.session.ID, Dir: s.session.HeaderCwd, Began: s.session.Began, Parent: s.session.Parent}
	return sessions.WatchedRun{Session: header, File: s.session.File, Record: r}
}

func (s *server) record(w sessions.WatchedRun) {
	if s.config.History && s.session.isSaved() {
		s.recorder.record(w)
	}
}
