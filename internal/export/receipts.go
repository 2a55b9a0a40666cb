package export

import (
	"crypto/rand"
	"encoding/json"
	"os"
	"path/filepath"
	"slices"
	"time"

	"pi-metrics/internal/family"
	"pi-metrics/internal/usage"
)

// Receipts tell a parent what its subagents export themselves. They are files in the
// user's cache, since a subagent is often a Pi that keeps no session and so has no
// place in the history. If one cannot be written or read, that usage counts twice.
type Receipts struct {
	dir, own string
	session  family.Candidate
	opened   time.Time
	claims   []usage.Charge
}

// NewReceipts returns the receipts as one session sees them. It makes no file.
func NewReceipts(session family.Candidate) *Receipts {
	r := &Receipts{session: session, opened: time.Now()}
	if cache, err := os.UserCacheDir(); err == nil {
		r.dir = filepath.Join(cache, "pi-metrics", "exported")
	}
	return r
}

// Leave notes a charge that this session is going to export.
func (r *Receipts) Leave(c usage.Charge) {
	if r.dir == "" || !c.Counted() || os.MkdirAll(r.dir, 0o700) != nil {
		return
	}
	lines := []any{usage.Charge{Source: c.Source, Model: usage.WithoutPath(c.Model), At: c.At, Took: c.Took, Usage: c.Usage}}
	if r.own == "" {
		r.own = filepath.Join(r.dir, rand.Text())
		const kept = 48 * time.Hour // for a parent that comes back to a background subagent
		r.each(func(path string, modified time.Time) {
			if time.Since(modified) > kept {
				_ = os.Remove(path)
			}
		})
	}
	file, err := os.OpenFile(r.own, os.O_CREATE|os.O_APPEND|os.O_WRONLY, 0o600)
	if err != nil {
		return
	}
	defer file.Close()
	if info, err := file.Stat(); err == nil && info.Size() == 0 {
		lines = slices.Insert(lines, 0, any(r.session))
	}
	for _, line := range lines {
		_ = json.NewEncoder(file).Encode(line)
	}
}

// Uncovered returns what there is to export of new claims: the parts for which
// no other session has left a receipt.
func (r *Receipts) Uncovered(claims []usage.Charge) []usage.Charge {
	if len(claims) == 0 {
		return nil
	}
	const remembered = 200 // earlier claims, which have used up the receipts that they repeat
	earlier := r.claims[max(0, len(r.claims)-remembered):]
	r.claims = slices.Concat(earlier, claims)
	settle := func() []usage.Charge {
		counted := family.Settle(family.Parent{Handle: r.session.Handle, Claims: r.claims}, r.others()).Counted
		return slices.Concat(counted[len(earlier):]...)
	}
	if len(settle()) == 0 {
		return nil
	}
	time.Sleep(50 * time.Millisecond) // a subagent's last receipt may be on its way
	return settle()
}

func (r *Receipts) others() (sessions []family.Candidate) {
	r.each(func(path string, modified time.Time) {
		if path == r.own {
			return
		}
		file, err := os.Open(path)
		if err != nil {
			return
		}
		defer file.Close()
		var s family.Candidate
		in := json.NewDecoder(file)
		if in.Decode(&s) != nil {
			return
		}
		// A background subagent may have ended before its parent was resumed.
		if kin := r.session.Handle != "" && (s.Origin == r.session.Handle || s.Folder == r.session.Handle); !kin && modified.Before(r.opened) {
			return
		}
		for c := (usage.Charge{}); in.Decode(&c) == nil; c = (usage.Charge{}) {
			s.Charges = append(s.Charges, c)
		}
		sessions = append(sessions, s)
	})
	slices.SortFunc(sessions, func(a, b family.Candidate) int { return a.Began.Compare(b.Began) })
	return sessions
}

func (r *Receipts) each(visit func(path string, modified time.Time)) {
	entries, _ := os.ReadDir(r.dir)
	for _, e := range entries {
		if info, err := e.Info(); err == nil && info.Mode().IsRegular() {
			visit(filepath.Join(r.dir, e.Name()), info.ModTime())
		}
	}
}
