package bridge_test

import (
	"encoding/json"
	"fmt"
	"maps"
	"strconv"
	"strings"
	"time"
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
type step struct {
	at     time.Duration
	line   string
	config string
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
	for line := range strings.Lines(script) {
		words := append(strings.Fields(line), "", "")
		at, err := strconv.ParseFloat(words[0], 64)
		if err != nil {
			continue // a comment
		}
		name := words[1]
		_, rest, _ := strings.Cut(line, name)
		switch args := parseArgs(rest); name {
		case "raw":
			steps = append(steps, step{at: milliseconds(at), line: rest})
		case "config":
			steps = append(steps, step{at: milliseconds(at), config: rest})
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
