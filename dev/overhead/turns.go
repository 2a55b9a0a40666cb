package main

import (
	"bytes"
	"fmt"
	"os"
	"path/filepath"
	"strconv"
	"sync"
	"time"

	"pi-metrics/internal/testkit/fakemodel"
	"pi-metrics/internal/testkit/pitest"
)

// measureTurn times a loop of quick tool calls from the model's side: a turn lasts
// from one request to the next.
func measureTurn() error {
	const turns = 40
	var (
		mu       sync.Mutex
		requests []time.Time
	)
	toolLoop := func(fakemodel.Request) fakemodel.Reply {
		mu.Lock()
		defer mu.Unlock()
		requests = append(requests, time.Now())
		if len(requests) > turns {
			return fakemodel.Say(0, 1, 1e6)
		}
		return fakemodel.After(0, 1e6).Call("read", `{"path":"note"}`).WithInput(1000)
	}
	takeMedianTurn := func() time.Duration {
		mu.Lock()
		defer mu.Unlock()
		var gaps []time.Duration
		for i := 1; i < len(requests); i++ {
			gaps = append(gaps, requests[i].Sub(requests[i-1]))
		}
		requests = nil
		return median(gaps)
	}

	return withHome(toolLoop, func(home *pitest.Home) error {
		if err := os.WriteFile(filepath.Join(home.Project, "note"), []byte("hello"), 0o600); err != nil {
			return err
		}
		for _, entries := range []int{100, 20_000} {
			file := filepath.Join(home.Dir, "long.jsonl")
			text := longSession(home.Project, entries)
			err := compare(fmt.Sprintf("A turn at %d entries", entries), 15, time.Millisecond, func(extension string) (time.Duration, error) {
				if err := os.WriteFile(file, text, 0o600); err != nil {
					return 0, err
				}
				if _, err := runPrompt(home, "-e", extension, "--session", file); err != nil {
					return 0, err
				}
				return takeMedianTurn(), nil
			})
			if err != nil {
				return err
			}
		}
		return nil
	})
}

// longSession returns a session that has just been compacted, as any long one
// has been. A large request would hide what is to be measured.
func longSession(project string, entries int) []byte {
	const date = `"timestamp":"2026-01-01T00:00:00.000Z"`
	var b bytes.Buffer
	fmt.Fprintf(&b, `{"type":"session","version":3,"id":"00000000-0000-7000-8000-000000000000",%s,"cwd":%q}`+"\n", date, project)
	parent := "null"
	add := func(id int, fields string) {
		fmt.Fprintf(&b, `{"id":"%d","parentId":%s,%s,%s}`+"\n", id, parent, date, fields)
		parent = strconv.Quote(strconv.Itoa(id))
	}
	for id := 0; id < entries; id += 2 {
		add(id, `"type":"message","message":{"role":"user","content":"Go on.","timestamp":1}`)
		add(id+1, `"type":"message","message":{"role":"assistant","content":[{"type":"text","text":"Done."}],`+
			`"api":"openai-completions","provider":"demo","model":"m","stopReason":"stop","timestamp":1,`+
			`"usage":{"input":9,"output":2,"cacheRead":0,"cacheWrite":0,"totalTokens":11,"cost":{"total":0}}}`)
	}
	add(entries, fmt.Sprintf(`"type":"compaction","summary":"Much was done.","firstKeptEntryId":"%d","tokensBefore":9`, entries-2))
	return b.Bytes()
}
