package merge

import (
	"slices"

	"pi-metrics/internal/sessions"
	"pi-metrics/internal/usage"
)

// A likeness is what two sights of one entry agree on, by one of the rules below.
type likeness struct {
	at     int64
	source usage.Source
	id     uint64
	counts usage.Counts
}

func byID(e *sessions.Entry) likeness { return likeness{at: e.At.UnixMilli(), id: e.ID} }

// byCounts holds where a provider was renamed, an id masked or a cost corrected.
func byCounts(e *sessions.Entry) likeness {
	return likeness{at: e.At.UnixMilli(), source: e.Source, counts: e.Counts()}
}

// byTime holds where the counts were edited.
func byTime(e *sessions.Entry) likeness { return likeness{at: e.At.UnixMilli(), source: e.Source} }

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
	p.pairBy(byID, p.inSameSession)
	p.pairBy(byCounts, p.inSameSession)
	p.pairBy(byID, p.notBothWatched)
	p.pairBy(byCounts, p.oneWasCopied)
	p.pairOnlyOnes(p.inSameSession)
	p.pairOnlyOnes(p.oneIsInAFork)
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

func (p *pairing) oneIsInAFork(e *sessions.Entry, old *Stored) bool {
	return isForkCopy(p.Session, e) || old.isForkCopy()
}

// pairBy pairs each entry with the first stored one that is like it.
func (p *pairing) pairBy(like func(*sessions.Entry) likeness, allowed condition) {
	candidates := p.unusedBy(like)
	for i := range p.Entries {
		if p.pairs[i] != nil {
			continue
		}
		e := &p.Entries[i]
		key := like(e)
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

// pairOnlyOnes pairs an entry with the stored one of its time, if each is the only one left of that time.
func (p *pairing) pairOnlyOnes(allowed condition) {
	unpaired := map[likeness][]int{}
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

// unusedBy returns the indexes of the stored entries that have no pair yet, by their likeness.
func (p *pairing) unusedBy(like func(*sessions.Entry) likeness) map[likeness][]int {
	unused := map[likeness][]int{}
	for j := range p.stored {
		if !p.used[j] {
			key := like(p.stored[j].Entry)
			unused[key] = append(unused[key], j)
		}
	}
	return unused
}

func (p *pairing) join(entry, stored int) {
	p.pairs[entry] = &p.stored[stored]
	p.used[stored] = true
}
