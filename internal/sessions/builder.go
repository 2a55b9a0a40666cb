package sessions

import (
	"cmp"
	"time"

	"pi-metrics/internal/run"
	"pi-metrics/internal/usage"
)

// A Header says which session a file holds. The history stores it as JSON with a watched run.
type Header struct {
	ID     string    `json:"id"`
	Dir    string    `json:"dir"` // the working directory
	Began  time.Time `json:"began"`
	Parent string    `json:"parent,omitempty"` // the file of the session that forked or started this one
}

// Contents is what a session file holds.
type Contents struct {
	Header
	HasHeader bool
	Name      string
	NamedAt   time.Time // when the name was last set or cleared
	Entries   []Entry   // in the order of the file
	Faults    []Fault
}

// A builder makes Contents from a file's lines, in order.
type builder struct {
	Contents
	ids  usage.TakenIDs
	tree tree
	runs runFinder
}

func newBuilder() *builder {
	return &builder{ids: usage.TakenIDs{}, tree: tree{byID: map[uint64]branch{}}, runs: runFinder{response: -1}}
}

// add takes one line. With an error, the line's usage does not count.
func (b *builder) add(line *parsed) error {
	if string(line.typ) == "session" {
		b.addHeader(line)
		return nil
	}
	saved := line.time()
	charge, err := line.charge(saved)
	if err != nil {
		charge = usage.Charge{}
	}
	entry := Entry{Charge: charge, Origin: FromFile}
	branch := b.tree.enter(line)

	typ, role := string(line.typ), string(line.message.role)
	switch {
	case charge.Source == usage.Response:
		entry.Stop = run.StopOf(string(line.message.stopReason), charge.Failure)
		entry.Thinking = cmp.Or(charge.Thinking, branch.thinking)
		b.runs.addResponse(b.Entries, &entry, cmp.Or(saved, charge.End()))
	case role == "toolResult":
		b.runs.addResult(b.Entries, &entry, line, cmp.Or(saved, line.message.time()))
	case role == "user" || typ == "custom_message":
		branch.cache.prompted = branch.cache.prompted || role == "user"
		b.runs.addPrompt(cmp.Or(line.message.time(), saved), role == "user")
	case typ == "compaction":
		b.runs.addCompaction(&entry, saved)
	case typ == "branch_summary":
		b.runs.endRun()
	case typ == "thinking_level_change":
		branch.thinking = line.thinking()
	case typ == "session_info":
		b.Name = string(line.name)
		b.NamedAt = saved
	}

	if charge.Source != "" {
		entry.ID = b.ids.Take(entry.ID)
		entry.Miss = branch.cache.next(&entry, line.keepsCacheAnHour())
		if entry.Run.IsZero() {
			b.runs.addUndecided(len(b.Entries))
		}
		b.Entries = append(b.Entries, entry)
	}
	b.tree.leave(line)
	return err
}

// addHeader takes the first header, wherever it stands. Other tools put a title before it.
func (b *builder) addHeader(line *parsed) {
	if b.HasHeader {
		return
	}
	b.HasHeader = true
	b.Header = Header{ID: string(line.id), Dir: string(line.cwd), Began: line.time(), Parent: string(line.parentSession)}
	// The first version of Pi's format has the thinking level here.
	b.tree.current.thinking = line.thinking()
}
