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
//
// A session's file has a line of JSON for the session, and then one for each charge.
type Receipts struct {
	dir, ownFile string
	session      family.Candidate
	opened       time.Time
	reports      []usage.Charge // those that this session has had from its tools and extensions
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
	if r.ownFile == "" {
		r.ownFile = filepath.Join(r.dir, rand.Text())
		r.removeOld()
	}
	file, err := os.OpenFile(r.ownFile, os.O_CREATE|os.O_APPEND|os.O_WRONLY, 0o600)
	if err != nil {
		return
	}
	defer file.Close()
	out := json.NewEncoder(file)
	if info, err := file.Stat(); err == nil && info.Size() == 0 {
		_ = out.Encode(r.session)
	}
	_ = out.Encode(usage.Charge{
		Source: c.Source, Model: usage.WithoutPath(c.Model), Requested: usage.WithoutPath(c.Requested), At: c.At, Took: c.Took, Usage: c.Usage,
	})
}

func (r *Receipts) removeOld() {
	// A parent may come back to a background subagent the next day.
	const kept = 48 * time.Hour
	r.eachFile(func(path string, modified time.Time) {
		if time.Since(modified) > kept {
			_ = os.Remove(path)
		}
	})
}

// WithoutReceipt returns what there is to export of new reports: the parts for
// which no other session has left a receipt.
func (r *Receipts) WithoutReceipt(reports []usage.Charge) []usage.Charge {
	if len(reports) == 0 {
		return nil
	}
	// Earlier reports are matched again, so that they use up the receipts that they repeat.
	const remembered = 200
	earlier := r.reports[max(0, len(r.reports)-remembered):]
	r.reports = slices.Concat(earlier, reports)
	match := func() []usage.Charge {
		result := family.Match(family.Parent{Files: r.session.Files, Reports: r.reports}, r.otherSessions())
		return slices.Concat(result.Remainders[len(earlier):]...)
	}
	if len(match()) == 0 {
		return nil
	}
	// A subagent's last receipt may be on its way.
	time.Sleep(50 * time.Millisecond)
	return match()
}

func (r *Receipts) otherSessions() []family.Candidate {
	var others []family.Candidate
	r.eachFile(func(path string, modified time.Time) {
		if other, ok := r.read(path, modified); ok {
			others = append(others, other)
		}
	})
	slices.SortFunc(others, func(a, b family.Candidate) int { return a.Began.Compare(b.Began) })
	return others
}

// read returns the session in a file of receipts, if it may be a subagent of this one.
func (r *Receipts) read(path string, modified time.Time) (other family.Candidate, ok bool) {
	if path == r.ownFile {
		return other, false
	}
	file, err := os.Open(path)
	if err != nil {
		return other, false
	}
	defer file.Close()
	in := json.NewDecoder(file)
	if in.Decode(&other) != nil {
		return other, false
	}
	// A background subagent may have ended before its parent was resumed.
	if modified.Before(r.opened) && !other.PointsTo(r.session.Files) {
		return other, false
	}
	for {
		var c usage.Charge
		if in.Decode(&c) != nil {
			return other, true
		}
		other.Charges = append(other.Charges, c)
	}
}

func (r *Receipts) eachFile(visit func(path string, modified time.Time)) {
	entries, _ := os.ReadDir(r.dir)
	for _, e := range entries {
		if info, err := e.Info(); err == nil && info.Mode().IsRegular() {
			visit(filepath.Join(r.dir, e.Name()), info.ModTime())
		}
	}
}
