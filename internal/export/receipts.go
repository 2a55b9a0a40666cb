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

// Receipts tell a parent session which usage its subagents export themselves, so that
// it does not export that usage again. They are files in the user's cache, since a
// subagent is often a Pi that keeps no session and so has no place in the history.
// If a receipt cannot be written or read, its usage counts twice.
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

// Leave writes a receipt for a charge that this session is going to export.
func (r *Receipts) Leave(c usage.Charge) {
	if r.dir == "" || !c.HasTokens() {
		return
	}
	if err := os.MkdirAll(r.dir, 0o700); err != nil {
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
	info, err := file.Stat()
	isNewFile := err == nil && info.Size() == 0
	if isNewFile {
		_ = out.Encode(r.session)
	}
	_ = out.Encode(usage.Charge{
		Source:    c.Source,
		Model:     usage.WithoutPath(c.Model),
		Requested: usage.WithoutPath(c.Requested),
		At:        c.At,
		Took:      c.Took,
		Usage:     c.Usage,
	})
}

func (r *Receipts) removeOld() {
	// A parent may come back to a background subagent the next day.
	const maxAge = 48 * time.Hour
	r.eachFile(func(path string, modified time.Time) {
		if time.Since(modified) > maxAge {
			_ = os.Remove(path)
		}
	})
}

// WithoutReceipt takes the usage that tools and extensions have newly reported. It returns
// the parts for which no other session has left a receipt, which this session must export.
func (r *Receipts) WithoutReceipt(reports []usage.Charge) []usage.Charge {
	if len(reports) == 0 {
		return nil
	}
	// Earlier reports are matched again, so that a receipt that covered one of them cannot cover a new one too.
	const maxEarlierReports = 200
	earlier := r.reports[max(0, len(r.reports)-maxEarlierReports):]
	r.reports = slices.Concat(earlier, reports)
	unmatched := func() []usage.Charge {
		result := family.Match(family.Parent{Files: r.session.Files, Reports: r.reports}, r.otherSessions())
		return slices.Concat(result.Remainders[len(earlier):]...)
	}
	if len(unmatched()) == 0 {
		return nil
	}
	// A subagent's last receipt may not have been written yet.
	time.Sleep(50 * time.Millisecond)
	return unmatched()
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
	if err := in.Decode(&other); err != nil {
		return other, false
	}
	// A background subagent may have ended before its parent was resumed.
	endedEarlier := modified.Before(r.opened)
	if endedEarlier && !other.PointsTo(r.session.Files) {
		return other, false
	}
	for {
		var c usage.Charge
		if err := in.Decode(&c); err != nil {
			return other, true
		}
		other.Charges = append(other.Charges, c)
	}
}

func (r *Receipts) eachFile(visit func(path string, modified time.Time)) {
	entries, _ := os.ReadDir(r.dir)
	for _, e := range entries {
		info, err := e.Info()
		if err == nil && info.Mode().IsRegular() {
			visit(filepath.Join(r.dir, e.Name()), info.ModTime())
		}
	}
}
