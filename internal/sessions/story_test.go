package sessions_test

import (
	"fmt"
	"strings"
	"testing"
	"time"

	"pi-metrics/internal/run"
	"pi-metrics/internal/sessions"
)

var began = time.Date(2026, 1, 1, 0, 0, 0, 0, time.UTC)

func at(second int) time.Time { return began.Add(time.Duration(second) * time.Second) }

// entry is one of any type, with any more fields.
func entry(typ string, second int, fields ...string) string {
	head := fmt.Sprintf(`"type":%q,"timestamp":%q`, typ, at(second).Format(time.RFC3339))
	return "{" + strings.Join(append([]string{head}, fields...), ",") + "}\n"
}

// message was made at one second, and saved at another.
func message(made, saved int, fields string) string {
	return entry("message", saved, fmt.Sprintf(`"message":{"timestamp":%d,%s}`, at(made).UnixMilli(), fields))
}

func prompt(made, saved int) string { return message(made, saved, `"role":"user"`) }

// answer takes two seconds.
func answer(second int, fields string) string {
	return message(second, second+2, `"role":"assistant","provider":"p","model":"m",`+fields)
}

func toolResult(second int, fields string) string {
	return message(second, second, `"role":"toolResult",`+fields)
}

// under gives a line an id and a parent.
func under(parent, id, line string) string {
	return fmt.Sprintf(`{"id":%q,"parentId":%q,`, id, parent) + line[1:]
}

const (
	stop    = `"stopReason":"stop"`
	toolUse = `"stopReason":"toolUse"`
	failed  = `"stopReason":"error"`

	warming       = `"kind":"cache_warm"`
	commandResult = `"details":{"result":{"details":{"results":[{"model":"p/small","usage":{"output":7,"cost":1,"turns":3}}]}}}`
)

func pointers(c sessions.Contents) (entries []*sessions.Entry) {
	for i := range c.Entries {
		entries = append(entries, &c.Entries[i])
	}
	return entries
}

// Each entry's run is given by the second at which it began, and 0 is between runs.
func TestRuns(t *testing.T) {
	called := prompt(0, 0) + answer(1, toolUse) + toolResult(9, `"toolName":"bash"`)
	for name, c := range map[string]struct{ text, want string }{
		"two prompts":                     {prompt(0, 0) + answer(1, stop) + prompt(4, 4) + answer(5, stop), "[1 5]"},
		"steering":                        {called + prompt(5, 9) + answer(10, stop), "[1 1]"},
		"an extension steers":             {called + entry("custom_message", 10) + answer(10, stop), "[1 1]"},
		"a follow-up":                     {prompt(0, 0) + answer(1, stop) + prompt(2, 3) + answer(3, stop), "[1 1]"},
		"a retry":                         {prompt(0, 0) + answer(1, failed) + answer(7, stop), "[1 1]"},
		"a retry after a long back-off":   {answer(1, failed) + answer(300, stop), "[1 1]"},
		"a request hours after a failure": {answer(1, failed) + answer(7200, stop), "[1 7200]"},
		"a request with no prompt":        {answer(1, stop) + answer(300, stop), "[1 300]"},
		"Pi was killed in a run":          {called + prompt(30, 30) + answer(31, stop), "[1 31]"},
		"an extension starts one":         {answer(1, stop) + entry("custom_message", 60) + answer(61, stop), "[1 61]"},
		"a message during a call":         {answer(1, toolUse) + entry("custom_message", 5) + toolResult(9, `"toolName":"bash"`) + answer(10, stop), "[1 1]"},
		"a compaction between turns":      {called + entry("compaction", 200) + answer(201, stop), "[1 1 1]"},
		"the file ends in that one":       {called + entry("compaction", 200), "[1 1]"},
		"an overflow":                     {answer(1, failed) + entry("compaction", 60) + answer(61, stop), "[1 1 1]"},
		"/compact just after a run":       {answer(1, stop) + entry("compaction", 60) + prompt(70, 70) + answer(71, stop), "[1 0 71]"},
		"a compaction much later":         {answer(1, stop) + entry("compaction", 3600) + answer(3601, stop), "[1 0 3601]"},
		"a move to another branch":        {answer(1, stop) + entry("branch_summary", 9) + answer(10, stop), "[1 0 10]"},
		"the cache is warmed after a run": {answer(1, stop) + entry("usage", 60, warming), "[1 0]"},
		"the cache is warmed in a call":   {answer(1, toolUse) + entry("usage", 270, warming) + toolResult(400, `"toolName":"bash"`), "[1 1]"},
		"a slash command's subagent":      {answer(1, stop) + entry("custom_message", 600, commandResult), "[1 0]"},
		"a tool's subagent":               {answer(1, toolUse) + toolResult(600, `"usage":{"output":1}`), "[1 1]"},
	} {
		var runs []int
		for _, e := range read(t, header+c.text).Entries {
			runs = append(runs, int(max(0, e.Run.Sub(began).Seconds())))
		}
		if got := fmt.Sprint(runs); got != c.want {
			t.Errorf("%s: %s, want %s", name, got, c.want)
		}
	}
}

// Each turn is given as its elapsed, model, tool, retry and dialog time.
func TestTimeBelongsToTheTurnThatSpentIt(t *testing.T) {
	question := `"toolName":"ask_user_question"`
	for name, c := range map[string]struct{ text, want string }{
		"from the prompt on":         {prompt(0, 0) + entry("custom_message", 2) + answer(3, toolUse) + toolResult(15, `"toolName":"bash"`) + answer(16, stop), "{16s 2s 10s 0s 0s} {2s 2s 0s 0s 0s}"},
		"a prompt long before":       {prompt(0, 0) + answer(3600, stop), "{2s 2s 0s 0s 0s}"},
		"a retry":                    {answer(0, failed) + answer(6, stop), "{6s 2s 0s 4s 0s} {2s 2s 0s 0s 0s}"},
		"an overflow":                {answer(0, failed) + entry("compaction", 40) + answer(41, stop), "{41s 40s 0s 0s 0s} {2s 2s 0s 0s 0s}"},
		"a question":                 {answer(0, toolUse) + toolResult(3602, question), "{1h0m2s 2s 0s 0s 1h0m0s}"},
		"a question in a batch":      {answer(0, toolUse) + toolResult(62, question) + toolResult(62, `"toolName":"read"`), "{1m2s 2s 0s 0s 1m0s}"},
		"a question to a server":     {answer(0, toolUse) + toolResult(22, `"toolName":"mcp__docs__ask_question"`), "{22s 2s 20s 0s 0s}"},
		"or, after all, to the user": {answer(0, toolUse) + toolResult(602, `"toolName":"ask_question"`), "{10m2s 2s 0s 0s 10m0s}"},
		"several questions":          {answer(0, toolUse) + toolResult(7, `"toolName":"mcp__tools__AskQuestions"`), "{7s 2s 0s 0s 5s}"},
		"Pi's own example":           {answer(0, toolUse) + toolResult(7, `"toolName":"questionnaire"`), "{7s 2s 0s 0s 5s}"},
		"a timed question":           {answer(0, toolUse) + toolResult(62, question+`,"durationMs":20000`) + toolResult(62, `"toolName":"bash","durationMs":40000`), "{1m2s 2s 40s 0s 20s}"},
	} {
		var turns []string
		for _, times := range sessions.TurnTimes(pointers(read(t, header+c.text))) {
			if times != (run.Times{}) {
				turns = append(turns, fmt.Sprint(times))
			}
		}
		if got := strings.Join(turns, " "); got != c.want {
			t.Errorf("%s: %s, want %s", name, got, c.want)
		}
	}
}

func TestTheRecordOfAnUnwatchedRun(t *testing.T) {
	const script = `"toolName":"codemode","durationMs":9000,"nestedCalls":{"calls":[{"name":"bash","status":"ok","durationMs":8000},` +
		`{"name":"read","status":"error","durationMs":5},{"name":"grep","status":"unfinished"}]}`
	r := sessions.RecordOf(pointers(read(t, header+
		answer(0, `"stopReason":"error","errorMessage":"429 slow down"`)+
		answer(6, toolUse)+toolResult(18, `"toolName":"bash","isError":true`)+toolResult(18, `"toolName":"read"`)+toolResult(18, `"toolName":"grep"`)+
		answer(20, toolUse)+toolResult(25, `"toolName":"bash<arg>export TOKEN=secret"`)+
		answer(30, toolUse)+toolResult(41, script))))
	var got []string
	for _, turn := range r.Turns {
		got = append(got, fmt.Sprint(turn.Failure, " ", turn.Backoff, turn.ToolTime, turn.Tools, turn.Calls))
	}
	const want = `rate_limit 4s 0s 0 []
 0s 10s 3 [{bash 5s true true false} {read 0s false true false} {grep 5s false true false}]
 0s 3s 1 [{(invalid) 3s false false false}]
 0s 9s 1 [{codemode 9s false false false} {bash 8s false false true} {read 5ms true false true}]`
	if got := strings.Join(got, "\n"); got != want || r.Elapsed != 41*time.Second {
		t.Errorf("got %v and\n%s\nwant\n%s", r.Elapsed, got, want)
	}
}

// request has fresh tokens at a dollar a thousand, and cached ones at a fifth of that.
func request(second, fresh, cached int) string {
	return answer(second, fmt.Sprintf(`"usage":{"input":%d,"cacheRead":%d,"cost":{"input":%v,"cacheRead":%v}}`, fresh, cached, float64(fresh)/1000, float64(cached)/5000))
}

func TestCacheMisses(t *testing.T) {
	warm := request(0, 5000, 5000)
	otherModel := func(line string) string { return strings.Replace(line, `"m"`, `"n"`, 1) }
	level := func(name string) string { return entry("thinking_level_change", 0, `"thinkingLevel":"`+name+`"`) }
	forAnHour := strings.Replace(warm, `"input":5000`, `"input":0,"cacheWrite":5000,"cacheWrite1h":5000`, 1)
	warmed := entry("usage", 540, warming, `"provider":"p","model":"m","usage":{"cacheRead":4000}`)
	branched := under("", "a", warm) + under("a", "b", request(9, 40_000, 10_000))

	for name, c := range map[string]struct{ text, want string }{
		"a hit":                          {warm + request(9, 500, 10_000), " 0"},
		"too little to tell":             {warm + request(9, 2000, 8976), " 0"},
		"a part":                         {warm + request(9, 3000, 8000), "other 1.6"},
		"a pause":                        {warm + level("high") + prompt(300, 300) + request(301, 11_000, 0), "pause 8"},
		"another model":                  {warm + otherModel(request(301, 11_000, 0)), "model_change 9"},
		"that model has no cache":        {warm + otherModel(request(9, 11_000, 0)+"") + otherModel(request(19, 12_000, 0)), " 0"},
		"the same model missed before":   {warm + request(9, 11_000, 0) + request(19, 12_000, 0), "other 8.8"},
		"another thinking level":         {level("low") + warm + level("high") + prompt(8, 8) + request(9, 11_000, 0), "thinking_change 8"},
		"a prompt":                       {level("low") + warm + level("low") + prompt(8, 8) + request(9, 11_000, 0), "prompt 8"},
		"the second request of a prompt": {warm + prompt(8, 8) + request(9, 500, 10_000) + request(19, 11_000, 0), "other 8.4"},
		"across a failure":               {warm + answer(5, failed) + request(9, 11_000, 0), "other 8"},
		"after a compaction":             {warm + `{"type":"compaction"}` + "\n" + request(9, 11_000, 0), " 0"},
		"with no cache":                  {request(0, 10_000, 0) + request(9, 11_000, 0), " 0"},
		"after keeping it warm":          {request(0, 10_000, 0) + warmed + request(600, 11_000, 0), "other 3.6"},
		"ten minutes of an hour":         {forAnHour + request(5, 0, 10_000) + request(605, 11_000, 0), "other 8"},
		"over an hour":                   {forAnHour + request(3700, 11_000, 0), "pause 8"},
		"back to an earlier entry":       {branched + under("a", "c", request(19, 30_000, 10_000)), " 0"},
		"on from the latest entry":       {branched + under("b", "c", request(19, 30_000, 10_000)), "other 24"},
		"back to the root":               {branched + `{"id":"c","parentId":null,` + request(19, 30_000, 2000)[1:], " 0"},
	} {
		entries := read(t, header+c.text).Entries
		miss := entries[len(entries)-1].Miss
		if got := fmt.Sprintf("%s %.4g", miss.Cause, miss.Cost); got != c.want {
			t.Errorf("%s: %q, want %q", name, got, c.want)
		}
	}
}

func TestTheThinkingLevelFollowsTheBranch(t *testing.T) {
	c := read(t, strings.Replace(header, "}", `,"thinkingLevel":"off"}`, 1)+
		under("", "a", answer(0, stop))+
		under("a", "b", entry("thinking_level_change", 3, `"thinkingLevel":"max"`))+
		under("b", "c", answer(4, stop))+
		under("a", "d", answer(8, stop))+
		under("d", "e", answer(12, `"thinkingLevel":"low"`)))
	var levels []string
	for _, e := range c.Entries {
		levels = append(levels, e.Thinking)
	}
	if got := fmt.Sprint(levels); got != "[off max off low]" {
		t.Error(got)
	}
}

func TestAnErrorThatOnlySaysAborted(t *testing.T) {
	e := read(t, header+answer(0, failed+`,"errorMessage":"This operation was aborted"`)).Entries[0]
	if e.Stop != run.Aborted || e.Failure != "" {
		t.Errorf("%s, %q", e.Stop, e.Failure)
	}
}

func TestWhatAResultSaysOfASubagent(t *testing.T) {
	for result, want := range map[string]string{
		`"usage":{"output":7,"turns":3},"stopReason":"stop"`:                                  "3 turns ",
		`"usage":{"turns":1},"stopReason":"error","errorMessage":"400 bad"`:                   "1 turns request",
		`"usage":{},"stopReason":"error"`:                                                     "1 turns other",
		`"usage":{"output":7,"turns":3},"stopReason":"stop","errorMessage":"529 overloaded"`:  "3 turns overload",
		`"usage":{"output":7,"turns":3},"stopReason":"aborted","errorMessage":"By the user."`: "3 turns ",
		`"usage":{"turns":0}`:       "",
		`"usage":{"bytes":5}`:       "",
		`"usage":{"output":"many"}`: "",
		`"stopReason":"error"`:      "",
	} {
		var got string
		for _, e := range read(t, header+toolResult(0, `"details":{"results":[{`+result+`}]}`)).Entries {
			got = fmt.Sprint(e.Subagents[0].Turns, " turns ", e.Subagents[0].Failure)
		}
		if got != want {
			t.Errorf("%s: %q, want %q", result, got, want)
		}
	}
}

func TestOnlyNamesAreKeptOfASubagent(t *testing.T) {
	for text, want := range map[string]string{
		"local/qwen3-coder:high":  "local/qwen3-coder:high|",
		"/my sessions/a.jsonl":    "|/my sessions/a.jsonl",
		"the password is hunter2": "|",
		"顧客名簿を確認して":               "|",
		strings.Repeat("x", 201):  "|",
	} {
		result := fmt.Sprintf(`"details":{"results":[{"model":%q,"sessionFile":%[1]q,"usage":{"output":7}}]}`, text)
		subagent := read(t, header+toolResult(0, result)).Entries[0].Subagents[0]
		if got := subagent.Model + "|" + subagent.File; got != want {
			t.Errorf("%q is kept as %q, want %q", text, got, want)
		}
	}
}
