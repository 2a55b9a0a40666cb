package sessions_test

import (
	"encoding/hex"
	"os"
	"reflect"
	"slices"
	"strings"
	"testing"
	"time"

	"pgregory.net/rapid"

	"pi-metrics/internal/sessions"
	"pi-metrics/internal/testkit/fill"
)

func TestEveryFieldOfAnEntryIsStored(t *testing.T) {
	var full sessions.Entry
	fill.Every(&full)
	want := []sessions.Entry{full, {Origin: sessions.FromFile, ToolTime: -time.Second}, full}
	got, err := sessions.DecodeEntries(sessions.EncodeEntries([]*sessions.Entry{&want[0], &want[1], &want[2]}), nil)
	if err != nil || !reflect.DeepEqual(got, want) {
		t.Errorf("%v\n got %+v\nwant %+v", err, got, want)
	}
}

// Histories hold these bytes. If this fails, they can no longer be read.
func TestEntriesOfTheFirstLayoutStillDecode(t *testing.T) {
	text, _ := os.ReadFile("testdata/layout1.hex")
	data, _ := hex.DecodeString(strings.Join(strings.Fields(string(text)), ""))
	entries, err := sessions.DecodeEntries(data, nil)
	if err != nil || len(entries) != 2 {
		t.Fatal(len(entries), err)
	}
	e := entries[1]
	got := []any{e.Model, e.Thinking, e.Output, e.Cost, e.Took, e.Miss.Cost, e.Calls[1].Name, e.Subagents[1].Cost, e.Watched.Rate.Time}
	want := []any{"text6", "text8", int64(14), 18.0, time.Duration(10), 70.0, "text80", 48.0, time.Duration(59)}
	if !reflect.DeepEqual(got, want) {
		t.Errorf("%#v", got)
	}
}

func TestDamagedEntriesAreRefusedWithoutAPanic(t *testing.T) {
	var full sessions.Entry
	fill.Every(&full)
	sound := sessions.EncodeEntries([]*sessions.Entry{&full})
	rapid.Check(t, func(t *rapid.T) {
		cut := rapid.IntRange(1, len(sound)-2).Draw(t, "cut")
		zeroed := slices.Concat(sound[:cut], make([]byte, len(sound)-cut))
		short := slices.Concat(sound[:cut], sound[len(sound)-1:])
		for _, data := range [][]byte{zeroed, short} {
			if _, err := sessions.DecodeEntries(data, nil); err == nil {
				t.Fatalf("%x was decoded", data)
			}
		}
	})
}
