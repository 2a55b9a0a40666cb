package sessions_test

import (
	"fmt"
	"os"
	"os/exec"
	"path/filepath"
	"strings"
	"testing"
	"time"

	"pi-metrics/internal/sessions"
	"pi-metrics/internal/usage"
)

var began = time.Date(2026, 1, 1, 0, 0, 0, 0, time.UTC)

// message was made at one second, and saved at another.
func message(made, saved int, fields string) string {
	at := func(second int) time.Time { return began.Add(time.Duration(second) * time.Second) }
	return fmt.Sprintf(`{"type":"message","timestamp":%q,"message":{"timestamp":%d,%s}}`+"\n", at(saved).Format(time.RFC3339), at(made).UnixMilli(), fields)
}

func prompt(made, saved int) string { return message(made, saved, `"role":"user"`) }

func answer(second int, fields string) string {
	return message(second, second+2, `"role":"assistant","provider":"p","model":"m",`+fields)
}

func toolResult(second int, fields string) string {
	return message(second, second, `"role":"toolResult",`+fields)
}

const stop, toolUse = `"stopReason":"stop"`, `"stopReason":"toolUse"`

func TestRuns(t *testing.T) {
	called := prompt(0, 0) + answer(1, toolUse) + toolResult(9, `"toolName":"bash"`)
	for name, c := range map[string]struct{ text, want string }{
		"two prompts":             {prompt(0, 0) + answer(1, stop) + prompt(4, 4) + answer(5, stop), "[1 5]"},
		"steering":                {called + prompt(5, 9) + answer(10, stop), "[1 1]"},
		"a follow-up":             {prompt(0, 0) + answer(1, stop) + prompt(2, 3) + answer(3, stop), "[1 1]"},
		"a retry":                 {prompt(0, 0) + answer(1, `"stopReason":"error"`) + answer(7, stop), "[1 1]"},
		"Pi was killed in a run":  {called + prompt(900, 900) + answer(901, stop), "[1 901]"},
		"an extension starts one": {answer(1, stop) + `{"type":"custom_message","timestamp":"2026-01-01T00:01:00Z"}` + "\n" + answer(61, stop), "[1 61]"},
		"a compaction at its end": {answer(1, stop) + `{"type":"compaction","timestamp":"2026-01-01T00:01:00Z","usage":{}}` + "\n", "[1 1]"},
		"a compaction much later": {answer(1, stop) + `{"type":"compaction","timestamp":"2026-01-01T01:00:00Z","usage":{}}` + "\n", "[1 0]"},
		"the cache is kept warm":  {answer(1, stop) + `{"type":"usage","kind":"cache_warm","timestamp":"2026-01-01T00:01:00Z"}` + "\n", "[1 0]"},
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

func TestToolsAndRetries(t *testing.T) {
	s := read(t, header+
		answer(0, `"stopReason":"error","errorMessage":"429 slow down"`)+
		answer(6, toolUse)+toolResult(18, `"toolName":"bash","isError":true`)+toolResult(18, `"toolName":"read"`)+
		answer(20, toolUse)+toolResult(25, `"toolName":"bash"`)+
		answer(30, toolUse)+toolResult(40, `"toolName":"bash","durationMs":8000`)+toolResult(40, `"toolName":"read","durationMs":7000`))
	var got []string
	for _, e := range s.Entries {
		got = append(got, fmt.Sprint(e.Failure, " ", e.Backoff, e.ToolTime, e.Calls))
	}
	const want = `rate_limit 4s 0s []
 0s 10s [{bash 5s true true} {read 5s false true}]
 0s 3s [{bash 3s false false}]
 0s 8s [{bash 8s false false} {read 7s false false}]`
	if got := strings.Join(got, "\n"); got != want {
		t.Errorf("got\n%s\nwant\n%s", got, want)
	}
}

func TestCacheMisses(t *testing.T) {
	// Fresh tokens cost a dollar a thousand, and cached ones a fifth of that.
	request := func(second, fresh, cached int) string {
		return answer(second, fmt.Sprintf(`"usage":{"input":%d,"cacheRead":%d,"cost":{"input":%v,"cacheRead":%v}}`, fresh, cached, float64(fresh)/1000, float64(cached)/5000))
	}
	warm := request(0, 5000, 5000)
	for name, c := range map[string]struct{ text, want string }{
		"a hit":                 {warm + request(9, 500, 10_000), " 0"},
		"too little to tell":    {warm + request(9, 2000, 8976), " 0"},
		"a part":                {warm + request(9, 3000, 8000), "other 1.6"},
		"a pause":               {warm + request(301, 11_000, 0), "pause 8"},
		"another model":         {warm + strings.Replace(request(301, 11_000, 0), `"m"`, `"n"`, 1), "model_change 9"},
		"across a failure":      {warm + answer(5, `"stopReason":"error"`) + request(9, 11_000, 0), "other 8"},
		"after a compaction":    {warm + `{"type":"compaction"}` + "\n" + request(9, 11_000, 0), " 0"},
		"with no cache":         {request(0, 10_000, 0) + request(9, 11_000, 0), " 0"},
		"after keeping it warm": {request(0, 10_000, 0) + `{"type":"usage","kind":"cache_warm","provider":"p","model":"m","timestamp":"2026-01-01T00:09:00Z","usage":{"cacheRead":4000}}` + "\n" + request(600, 11_000, 0), "other 3.6"},
	} {
		entries := read(t, header+c.text).Entries
		miss := entries[len(entries)-1].Miss
		if got := fmt.Sprintf("%s %.4g", miss.Cause, miss.Cost); got != c.want {
			t.Errorf("%s: %q, want %q", name, got, c.want)
		}
	}
}

func TestKindsOfFailure(t *testing.T) {
	for text, want := range map[string]usage.Failure{
		`429 {"type":"rate_limit_error"}`:                 usage.RateLimit,
		`Error: {"type":"usage_limit_reached"}`:           usage.RateLimit,
		`{"error":{"status":"RESOURCE_EXHAUSTED"}}`:       usage.RateLimit,
		"Our servers are currently overloaded.":           usage.Overload,
		"503 upstream connect error":                      usage.Overload,
		"Connection error.":                               usage.Network,
		"response headers timed out after 300000ms":       usage.Network,
		"400 the tool fetch_network has a bad rate limit": usage.BadRequest,
		"Your input exceeds the context window":           usage.BadRequest,
		"No API key for provider: p":                      usage.BadRequest,
		"request 14290 went wrong":                        usage.OtherFailure,
		"":                                                usage.OtherFailure,
	} {
		if got := read(t, header+answer(0, fmt.Sprintf(`"stopReason":"error","errorMessage":%q`, text))).Entries[0].Failure; got != want {
			t.Errorf("%s: %s, want %s", text, got, want)
		}
	}
}

func TestAProjectIsARepository(t *testing.T) {
	top := sessions.Canonical(t.TempDir())
	app := filepath.Join(top, "app")
	for _, args := range []string{"init -q app", "-C app -c user.name=test -c user.email=test@example.com commit -q --allow-empty -m test", "-C app worktree add -q ../tree", "init -q app/vendored"} {
		git := exec.Command("git", strings.Fields(args)...)
		git.Dir, git.Env = top, []string{"HOME=" + top, "PATH=" + os.Getenv("PATH")}
		if out, err := git.CombinedOutput(); err != nil {
			t.Fatalf("%v: %s", err, out)
		}
	}
	for dir, want := range map[string]string{"app": app, "app/deleted": app, "tree": app, "app/vendored": filepath.Join(app, "vendored"), "plain": filepath.Join(top, "plain")} {
		if got := sessions.Project(filepath.Join(top, dir)); got != want {
			t.Errorf("%s is in %s, want %s", dir, got, want)
		}
	}
	t.Setenv("HOME", app)
	if dir := filepath.Join(app, "notes"); sessions.Project(dir) != dir {
		t.Error("a home that is a repository swallows what lies in it")
	}
}
