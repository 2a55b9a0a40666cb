package run_test

import (
	"testing"
	"time"

	"github.com/google/go-cmp/cmp"

	"pi-metrics/internal/run"
)

const ms = time.Millisecond

// replied returns a tracker whose run got a reply after a second.
func replied(stop run.Stop) *run.Tracker {
	var t run.Tracker
	t.Start(0)
	t.AdvanceTo(0).TurnStart(time.Time{})
	t.AdvanceTo(1000 * ms).ReplyEnd(run.Reply{Stop: stop})
	return &t
}

func TestEachCallHasItsOwnTime(t *testing.T) {
	tr := replied(run.Completed)
	tr.AdvanceTo(1010 * ms).ToolStart("a")
	tr.AdvanceTo(1010 * ms).ToolStart("b")
	tr.AdvanceTo(1010 * ms).ToolStart("never ends")
	tr.AdvanceTo(1100 * ms).Dialog(true)
	tr.AdvanceTo(5100 * ms).Dialog(false)
	tr.AdvanceTo(5200*ms).ToolEnd("b", run.ToolCall{Name: "untimed", Failed: true})
	tr.AdvanceTo(7000*ms).ToolEnd("a", run.ToolCall{Name: "timed", Took: 1800 * ms})
	tr.AdvanceTo(7500 * ms).ReplySaved(run.Reply{Stop: run.Completed, Requested: "replaced"})

	got := tr.Settle(8000*ms, time.Time{}, false).Turns[0]
	want := []run.ToolCall{{Name: "untimed", Took: 190 * ms, Failed: true}, {Name: "timed", Took: 1800 * ms}}
	if diff := cmp.Diff(want, got.Calls); diff != "" || got.ToolTime != 6000*ms || got.Requested != "replaced" {
		t.Errorf("%+v\n%s", got, diff)
	}
}

func TestBackoff(t *testing.T) {
	for name, c := range map[string]struct {
		stop    run.Stop
		then    func(*run.Tracker)
		aborted bool
		want    time.Duration
	}{
		"retried":          {run.Failed, func(t *run.Tracker) { t.Start(3000 * ms) }, false, 2000 * ms},
		"stopped in it":    {run.Failed, func(*run.Tracker) {}, true, 8000 * ms},
		"not retried":      {run.Failed, func(*run.Tracker) {}, false, 0},
		"a queued prompt":  {run.Failed, func(t *run.Tracker) { t.Start(1002 * ms) }, false, 0},
		"after no failure": {run.Completed, func(t *run.Tracker) { t.Start(3000 * ms) }, true, 0},
		"stopped after it": {run.Failed, func(t *run.Tracker) { t.Start(3000 * ms) }, true, 2000 * ms},
		"compacted instead": {run.Failed, func(t *run.Tracker) {
			t.AdvanceTo(1100 * ms).CompactionStart()
			t.AdvanceTo(4000 * ms).CompactionEnd(time.Time{})
			t.Start(4100 * ms)
		}, false, 0},
	} {
		tr := replied(c.stop)
		c.then(tr)
		if r := tr.Settle(9000*ms, time.Time{}, c.aborted); r.Turns[0].Backoff != c.want || r.Spent(run.Retrying) != c.want {
			t.Errorf("%s: a back-off of %v, in %v; want %v", name, r.Turns[0].Backoff, r.Spans, c.want)
		}
	}
}

// An older Pi tells of no dialogs, so only the tool's name shows the wait.
func TestAQuestionWithNoDialogIsNotActiveTime(t *testing.T) {
	tr := replied(run.Completed)
	tr.AdvanceTo(1000 * ms).ToolStart("a")
	tr.AdvanceTo(9000*ms).ToolEnd("a", run.ToolCall{Name: "ask_user"})
	if got := tr.Settle(9500*ms, time.Time{}, false).Active(); got != 1500*ms {
		t.Error(got)
	}
}

func TestWhichToolsAskTheUser(t *testing.T) {
	for name, want := range map[string]bool{
		"ask": true, "questions": true, "ask-user-question": true, "AskUserQuestion": true, "ask_followup_question": true,
		"user_question": true, "mcp__docs__ask_question": false, "get_task_user": false, "task": false,
	} {
		if got := (run.ToolCall{Name: name, Took: 30 * time.Second}).AsksUser(); got != want {
			t.Errorf("%s: %v, want %v", name, got, want)
		}
	}
}
