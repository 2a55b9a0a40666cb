package bridge_test

import (
	"cmp"
	"encoding/json"
	"fmt"
	"maps"
	"os"
	"path/filepath"
	"strconv"
	"strings"
	"testing"
	"time"

	"github.com/gofrs/flock"
)

// An events file has one step on each line: a time in milliseconds, a name, and
// either key=value pairs or a JSON object. The name is that of an event in the
// protocol, or one of these shorthands:
//
//	prompt               input, before_agent_start, agent_start and turn_start
//	text|thinking|tool   count deltas of size bytes, every so many milliseconds; with nonAscii=1, of Japanese or the like
//	reply                an assistant's message_end; counts and cost are its usage
//	saved                the same, as the entry that Pi saved
//	config               rewrites pi-metrics.json with the rest of the line
//	raw                  sends the rest of the line as it is
//	session              at time 0, adds fields to session_start
//	earlier              appends a run with one response to a session's file; see writeEarlierRun
//	append               appends an entry, given as JSON after the session's id, to that session's file
//	reported             a tool reports a subagent, which may be the session "child", live and in the file of "id"
//	lock, unlock         another process takes the history, and lets go of it
//	metrics              opens /metrics on the rest of the line, and shows it
//	keys                 presses those keys in /metrics, and shows it; "refresh" is a request with no key
//	tab                  shows the completions of the text between two bars
type step struct {
	at        time.Duration
	line      string                              // for the program
	act       func(t *testing.T, agentDir string) // in place of a line
	showsView bool
	session   object
}

type object = map[string]any

var epoch = time.Date(2000, 1, 1, 0, 0, 0, 0, time.UTC) // where synctest's clock starts

func parseSteps(script string) []step {
	var steps []step
	send := func(at float64, name string, fields object) {
		e := object{"type": name, "at": at, "wall": epoch.UnixMilli() + int64(at)}
		maps.Copy(e, fields)
		steps = append(steps, step{at: milliseconds(at), line: toJSON(e)})
	}
	act := func(at float64, action func(*testing.T, string)) {
		steps = append(steps, step{at: milliseconds(at), act: action})
	}
	view := object{"width": 72, "height": 12}
	var lock *flock.Flock
	for line := range strings.Lines(script) {
		words := append(strings.Fields(line), "", "")
		at, err := strconv.ParseFloat(words[0], 64)
		if err != nil {
			continue // a comment
		}
		name := words[1]
		_, rest, _ := strings.Cut(line, name)
		args := parseArgs(rest)
		switch name {
		case "raw":
			steps = append(steps, step{at: milliseconds(at), line: rest})
		case "config":
			act(at, func(t *testing.T, dir string) {
				write(t, filepath.Join(dir, "pi-metrics.json"), strings.TrimSpace(rest))
			})
		case "session":
			steps = append(steps, step{session: args})
		case "earlier":
			act(at, func(t *testing.T, dir string) { writeEarlierRun(t, dir, args) })
		case "append":
			_, entry, _ := strings.Cut(strings.TrimLeft(rest, " "), " ")
			act(at, func(t *testing.T, dir string) { appendTo(t, sessionFile(dir, args["id"]), entry) })
		case "reported":
			act(at, func(t *testing.T, dir string) {
				appendTo(t, sessionFile(dir, args["id"]), toJSON(reportOf(at, dir, args)))
			})
			send(at, "entry", object{"entry": reportOf(at, "", args)})
		case "lock":
			act(at, func(t *testing.T, dir string) {
				lock = flock.New(filepath.Join(dir, "pi-metrics", "history.db.lock"))
				must(t, os.MkdirAll(filepath.Dir(lock.Path()), 0o700))
				must(t, lock.Lock())
			})
		case "unlock":
			act(at, func(t *testing.T, _ string) { must(t, lock.Close()) })
		case "metrics":
			maps.Copy(view, object{"args": strings.TrimSpace(rest), "opened": len(steps), "key": ""})
			send(at, "view", object{"view": view})
			steps[len(steps)-1].showsView = true
		case "keys":
			for key := range strings.FieldsSeq(rest) {
				view["key"] = strings.TrimPrefix(key, "refresh")
				send(at, "view", object{"view": view})
			}
			steps[len(steps)-1].showsView = true
		case "tab":
			send(at, "complete", object{"view": object{"args": strings.Split(rest, "|")[1]}})
		case "prompt":
			send(at, "input", nil)
			send(at, "before_agent_start", object{"fromPrompt": true})
			send(at, "agent_start", nil)
			send(at, "turn_start", nil)
		case "text", "thinking", "tool":
			kind := strings.Replace(name, "tool", "toolcall", 1) + "_delta"
			for i := range int(number(args, "count", 1)) {
				send(at+float64(i)*number(args, "every", 0), "deltas",
					object{"kind": kind, "block": args["block"], "deltas": []any{0, number(args, "size", 4)}, "nonAscii": args["nonAscii"]})
			}
		case "reply":
			send(at, "message_end", replyOf(at, args))
		case "saved":
			send(at, "entry", replyOf(at, args))
		case "message_start":
			send(at, name, replyOf(at, args))
		case "entry":
			send(at, name, object{"entry": args})
		default:
			send(at, name, args)
		}
	}
	return steps
}

func replyOf(at float64, args object) object {
	usage := object{"cost": object{"total": args["cost"]}}
	for _, name := range []string{"input", "output", "cacheRead", "cacheWrite", "reasoning"} {
		usage[name] = args[name]
	}
	message := object{"role": "assistant", "provider": "p", "model": "m", "stopReason": "stop", "usage": usage}
	maps.Copy(message, args)
	message["timestamp"] = epoch.UnixMilli() + int64(number(args, "sent", at))
	blocks := strings.Repeat("toolCall ", int(number(args, "tools", 0)))
	if args["redacted"] == true {
		blocks += "redacted"
	}
	message["blocks"] = strings.Fields(blocks)
	return object{"entry": object{"type": "message", "message": message}}
}

// writeEarlierRun appends a prompt and its reply to sessions/ID.jsonl. Besides those of
// a reply, its arguments are id, folder, project, name, and a local date and time in "on" unless
// there is a time in "sent". The file's own time is that of the reply, or else "changed".
func writeEarlierRun(t *testing.T, agentDir string, args object) {
	sent := epoch.Add(milliseconds(number(args, "sent", 0)))
	if args["on"] != nil {
		var err error
		sent, err = time.ParseInLocation("2006-01-02T15:04", args["on"].(string), time.Local)
		must(t, err)
	}
	args["sent"] = float64(sent.Sub(epoch).Milliseconds())

	path := sessionFile(agentDir, args["id"])
	if args["folder"] != nil {
		path = sessionFile(agentDir, fmt.Sprint(args["folder"], "/", args["id"]))
	}
	_, err := os.Stat(path)
	if err != nil {
		appendTo(t, path, toJSON(object{"type": "session", "id": args["id"], "cwd": cmp.Or(args["project"], "/shop"), "timestamp": sent}))
	}
	if args["name"] != nil {
		appendTo(t, path, toJSON(object{"type": "session_info", "name": args["name"], "timestamp": sent}))
	}
	prompt := object{"type": "message", "timestamp": sent, "message": object{"role": "user", "timestamp": sent.UnixMilli()}}
	reply := replyOf(0, args)["entry"].(object)
	reply["timestamp"] = sent.Add(time.Second)
	appendTo(t, path, toJSON(prompt)+toJSON(reply))

	changed := epoch.Add(milliseconds(number(args, "changed", args["sent"].(float64))))
	must(t, os.Chtimes(path, changed, changed))
}

func reportOf(at float64, agentDir string, args object) object {
	result := object{"model": "p/m", "usage": object{"input": args["input"], "output": args["output"], "cost": args["cost"]}}
	if args["child"] != nil {
		result["sessionFile"] = sessionFile(agentDir, args["child"])
	}
	reported := epoch.Add(milliseconds(at))
	message := object{"role": "toolResult", "toolName": "subagent", "timestamp": reported.UnixMilli(), "details": object{"results": []object{result}}}
	return object{"type": "message", "timestamp": reported, "message": message}
}

func sessionFile(agentDir string, id any) string {
	return filepath.Join(agentDir, "sessions", fmt.Sprint(id, ".jsonl"))
}

func appendTo(t *testing.T, path, text string) {
	must(t, os.MkdirAll(filepath.Dir(path), 0o700))
	existing, _ := os.ReadFile(path) // The file may be new.
	write(t, path, string(existing)+text)
}

func must(t *testing.T, err error) {
	t.Helper()
	if err != nil {
		t.Fatal(err)
	}
}

func parseArgs(text string) object {
	args := object{}
	if json.Unmarshal([]byte(text), &args) == nil {
		return args
	}
	for pair := range strings.FieldsSeq(text) {
		key, word, _ := strings.Cut(pair, "=")
		var value any
		if json.Unmarshal([]byte(word), &value) != nil {
			value = word
		}
		args[key] = value
	}
	return args
}

func number(args object, key string, otherwise float64) float64 {
	if n, ok := args[key].(float64); ok {
		return n
	}
	return otherwise
}

func milliseconds(ms float64) time.Duration { return time.Duration(ms * float64(time.Millisecond)) }

func toJSON(v any) string {
	data, err := json.Marshal(v)
	if err != nil {
		panic(fmt.Sprint(v, err))
	}
	return string(data) + "\n"
}
