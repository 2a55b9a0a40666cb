package merge

import (
	"slices"

	"pi-metrics/internal/sessions"
	"pi-metrics/internal/usage"
)

// A matchKey has the fields that must be equal for two entries to be the same response.
// Each of the functions below leaves more of them out.
type matchKey struct {
	at     int64
	source usage.Source
	id     uint64
	counts usage.Counts
}

func byID(e *sessions.Entry) matchKey { return matchKey{at: e.At.UnixMilli(), id: e.ID} }

// byCounts still matches where a provider was renamed, an id masked or a cost corrected.
func byCounts(e *sessions.Entry) matchKey {
	return matchKey{at: e.At.UnixMilli(), source: e.Source, counts: e.Counts()}
}

// byTime still matches where the counts were edited.
func byTime(e *sessions.Entry) matchKey { return matchKey{at: e.At.UnixMilli(), source: e.Source} }

// A pairing finds, for each entry of a reading, the stored entry that is the same response.
type pairing struct {
	Reading
	stored []Stored
	pairs  []*Stored // for each entry of the reading; nil until it is found
	used   []bool    // for each stored entry
}

// pair tries the surest rules first, so that a looser one sees only what is left.
func pair(reading Reading, stored []Stored) []*Stored {
	p := pairing{reading, stored, make([]*Stored, len(reading.Entries)), make([]bool, len(stored))}
	if len(stored) == 0 {
		return p.pairs
	}
	// The session's line is read again, or was watched before it is read.
	p.pairBy(byID, p.inSameSession)
	// The line was edited, but not its counts.
	p.pairBy(byCounts, p.inSameSession)
	// Another session's file has a copy of the line.
	p.pairBy(byID, p.notBothWatched)
	// The line or its copy was edited, but not its counts.
	p.pairBy(byCounts, p.oneWasCopied)
	// The line's counts were edited.
	p.pairByTime(p.inSameSession)
	// The counts were edited in the line or in a fork's copy of it.
	p.pairByTime(p.mayBeForkCopy)
	return p.pairs
}

// A condition says whether two entries that are alike can be the same response.
type condition func(e *sessions.Entry, old *Stored) bool

func (p *pairing) inSameSession(_ *sessions.Entry, old *Stored) bool {
	return old.Session.Number == p.Session.Number
}

// notBothWatched keeps apart two entries that were each seen being made, however alike they are.
func (p *pairing) notBothWatched(e *sessions.Entry, old *Stored) bool {
	return e.Watched == nil || old.Watched == nil || old.Session.ID == p.Session.ID
}

func (p *pairing) oneWasCopied(e *sessions.Entry, old *Stored) bool {
	return p.Session.BeganAfter(e.At) || old.Session.BeganAfter(old.At)
}

// mayBeForkCopy also asks for the same duration, because subagents that run at
// once can send their requests in the same millisecond.
func (p *pairing) mayBeForkCopy(e *sessions.Entry, old *Stored) bool {
	isInFork := p.Session.IsForkCopy(e) || old.isForkCopy()
	return isInFork && e.Took == old.Took
}

// pairBy pairs each entry with the first stored one that has the same key.
func (p *pairing) pairBy(keyOf func(*sessions.Entry) matchKey, allowed condition) {
	candidates := p.unusedBy(keyOf)
	for i := range p.Entries {
		if p.pairs[i] != nil {
			continue
		}
		e := &p.Entries[i]
		key := keyOf(e)
		list := candidates[key]
		found := slices.IndexFunc(list, func(j int) bool { return allowed(e, &p.stored[j]) })
		if found < 0 {
			continue
		}
		p.join(i, list[found])
		list[found] = list[0]
		candidates[key] = list[1:]
	}
}

// pairByTime pairs an entry with the stored one of its time, if each is the only one left of that time.
func (p *pairing) pairByTime(allowed condition) {
	unpaired := map[matchKey][]int{}
	for i := range p.Entries {
		e := &p.Entries[i]
		if p.pairs[i] == nil && !e.At.IsZero() {
			unpaired[byTime(e)] = append(unpaired[byTime(e)], i)
		}
	}
	for key, candidates := range p.unusedBy(byTime) {
		if len(unpaired[key]) != 1 {
			continue
		}
		i := unpaired[key][0]
		candidates = slices.DeleteFunc(candidates, func(j int) bool { return !allowed(&p.Entries[i], &p.stored[j]) })
		if len(candidates) == 1 {
			p.join(i, candidates[0])
		}
	}
}

// unusedBy returns the indexes of the stored entries that have no pair yet, by their keys.
func (p *pairing) unusedBy(keyOf func(*sessions.Entry) matchKey) map[matchKey][]int {
	unused := map[matchKey][]int{}
	for j := range p.stored {
		if !p.used[j] {
			key := keyOf(p.stored[j].Entry)
			unused[key] = append(unused[key], j)
		}
	}
	return unused
}

func (p *pairing) join(entry, stored int) {
	p.pairs[entry] = &p.stored[stored]
	p.used[stored] = true
}
