package sessions

import (
	"cmp"
	"slices"
	"time"

	"pi-metrics/internal/run"
)

// A file does not say where a run ends. These limits tell a step of a run from what came later.
const (
	// longestGap is the most that Pi and its extensions take before a request.
	longestGap = 2 * time.Minute
	// longestBackoff is the most that Pi waits to retry, with room for settings above its default of a minute.
	longestBackoff    = 10 * time.Minute
	longestCompaction = 10 * time.Minute
	// longestSteering is the time in which a message that waited for a tool is saved after its result.
	longestSteering = 5 * time.Second
)

// A runFinder gives each entry its run, and each response its tool calls.
type runFinder struct {
	run           time.Time // of the latest response; zero if that run is known to be over
	response      int       // the index of the latest response, or -1
	responseSaved time.Time
	untimed       []int // those of its calls that have no time of their own

	lastMessage time.Time // when the run's latest response or tool result was saved
	lastStep    time.Time // the same, or when a compaction after it was saved
	afterTool   bool      // the latest message is a tool's result

	prompted bool // since the latest message, a prompt has come that does not join the run
	promptAt time.Time

	// undecided has the indexes of entries, such as a compaction, that belong to
	// the run only if it goes on after them.
	undecided []int
}

// addPrompt takes a user's or an extension's message. It joins the run if it is
// steering, which follows a tool's result, or if it was typed before the run was over.
func (f *runFinder) addPrompt(typed time.Time, fromUser bool) {
	isSteering := f.afterTool && typed.Sub(f.lastMessage) < longestSteering
	wasQueued := !typed.IsZero() && typed.Before(f.lastMessage)
	if isSteering || wasQueued {
		return
	}
	// Extensions add their messages to a user's prompt, which still begins the run.
	addsToPrompt := !fromUser && f.prompted && typed.Sub(f.promptAt) <= longestGap
	if !addsToPrompt {
		f.promptAt = typed
	}
	f.prompted = true
}

// addResponse gives e its run. It may also change the run of the earlier entries of the file.
func (f *runFinder) addResponse(earlier []Entry, e *Entry, saved time.Time) {
	if f.continuesRun(earlier, e) {
		f.keepUndecided(earlier)
	} else {
		f.run = e.At
		f.undecided = nil
		wait := e.At.Sub(f.promptAt)
		if f.prompted && wait > 0 && wait <= longestGap {
			e.SincePrompt = wait
		}
	}
	e.Run = f.run
	f.response = len(earlier)
	f.responseSaved = saved
	f.untimed = f.untimed[:0]
	f.addMessage(saved)
	f.afterTool = false
}

func (f *runFinder) continuesRun(earlier []Entry, e *Entry) bool {
	if f.run.IsZero() || f.prompted {
		return false
	}
	limit := longestGap
	if earlier[f.response].Stop == run.Failed {
		limit = longestBackoff
	}
	return e.At.Sub(f.lastStep) <= limit
}

// addResult gives a tool's result to the response that called it. The entry e has any usage that the tool reported.
func (f *runFinder) addResult(earlier []Entry, e *Entry, line *parsed, saved time.Time) {
	if f.response < 0 {
		return
	}
	caller := &earlier[f.response]
	caller.ToolTime = max(caller.ToolTime, saved.Sub(f.responseSaved))
	if !line.message.hasDuration {
		f.untimed = append(f.untimed, len(caller.Calls))
	}
	caller.Calls = append(caller.Calls, line.toolCall())
	f.shareTime(caller)
	caller.Calls = append(caller.Calls, line.message.nestedCalls...)

	e.Run = f.run
	e.Took = caller.ToolTime
	f.keepUndecided(earlier)
	f.addMessage(saved)
	f.afterTool = true
}

// shareTime divides a batch's time among calls that have none of their own. Pi saves
// the results of a batch together, when the slowest is done. The shares are equal,
// except that reading or writing a file gets none beside a tool that can be slow.
func (f *runFinder) shareTime(caller *Entry) {
	// No real batch is this large, and each result costs a pass over it.
	const mostCalls = 1000
	if len(caller.Calls) > mostCalls {
		return
	}
	slowCalls := 0
	for _, call := range caller.Calls {
		if !isFileTool(call.Name) {
			slowCalls++
		}
	}
	sharing := cmp.Or(slowCalls, len(caller.Calls))
	share := (caller.ToolTime / time.Duration(sharing)).Truncate(time.Millisecond)
	for _, i := range f.untimed {
		call := &caller.Calls[i]
		call.Shared = len(caller.Calls) > 1
		call.Took = share
		if slowCalls > 0 && isFileTool(call.Name) {
			call.Took = 0
		}
	}
}

// isFileTool reports whether a tool is one of Pi's own that take only milliseconds.
func isFileTool(name string) bool {
	return slices.Contains([]string{"read", "write", "edit", "ls"}, name)
}

func (f *runFinder) addCompaction(e *Entry, saved time.Time) {
	if saved.Sub(f.lastStep) > longestCompaction {
		f.endRun()
	}
	// Pi is not idle after a tool's result, so that compaction is not the user's /compact.
	if f.afterTool {
		e.Run = f.run
	}
	f.lastStep = saved
}

func (f *runFinder) addMessage(saved time.Time) {
	f.lastMessage = saved
	f.lastStep = saved
	f.prompted = false
}

func (f *runFinder) addUndecided(index int) { f.undecided = append(f.undecided, index) }

func (f *runFinder) endRun() { f.run = time.Time{} }

// keepUndecided gives the undecided entries to the run, which has gone on after them.
func (f *runFinder) keepUndecided(entries []Entry) {
	for _, i := range f.undecided {
		entries[i].Run = f.run
	}
	f.undecided = f.undecided[:0]
}
