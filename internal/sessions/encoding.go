package sessions

import (
	"pi-metrics/internal/codec"
	"pi-metrics/internal/speed"
	"pi-metrics/internal/usage"
)

// EncodeEntries returns entries as the history stores them.
func EncodeEntries(entries []*Entry) []byte {
	return codec.Encode(len(entries), func(c *codec.Coder, i int) { entries[i].code(c) })
}

// DecodeEntries appends the stored entries to list.
func DecodeEntries(data []byte, list []Entry) ([]Entry, error) {
	var e Entry
	err := codec.Decode(data, e.code, func() {
		list = append(list, e)
		e = Entry{}
	})
	return list, err
}

// layout is the number of the list of fields below. Each entry is stored with the
// number that it was written under, so a new field needs no migration.
const layout = 1

// code lists the stored fields. Histories hold these, so none may move or go. To add
// one, raise layout and put the field at the end, inside "if written >= 2".
func (e *Entry) code(c *codec.Coder) {
	written := int64(layout)
	c.Ints(&written)

	c.Fixed64(&e.ID)
	c.Times(&e.At, &e.Run)
	c.Texts((*string)(&e.Source), &e.Provider, &e.Model, &e.Requested, &e.Thinking, &e.Via)
	c.Texts((*string)(&e.Stop), (*string)(&e.Failure), (*string)(&e.Miss.Cause))
	c.Ints((*int64)(&e.Origin), &e.Turns)
	c.Durations(&e.SincePrompt, &e.Took, &e.ToolTime)
	CodeUsage(c, &e.Usage)
	c.Floats(&e.Parts.Input, &e.Parts.Output, &e.Parts.CacheRead, &e.Parts.CacheWrite, &e.Miss.Cost)
	c.Bools(&e.Billed)

	for i := range codec.List(c, &e.Calls) {
		call := &e.Calls[i]
		c.Texts(&call.Name)
		c.Durations(&call.Took)
		c.Bools(&call.Failed, &call.Shared, &call.Nested)
	}
	for i := range codec.List(c, &e.Subagents) {
		subagent := &e.Subagents[i]
		c.Texts(&subagent.Model, &subagent.File, (*string)(&subagent.Failure))
		c.Ints(&subagent.Turns)
		CodeUsage(c, &subagent.Usage)
	}
	if c.Flag(e.Watched != nil) {
		if e.Watched == nil {
			e.Watched = new(Timing)
		}
		spent := &e.Watched.Spent
		c.Durations(&e.Watched.TTFT, &spent.Elapsed, &spent.ModelTime, &spent.ToolTime, &spent.Retrying, &spent.Dialogs)
		CodeMeasuredRate(c, &e.Watched.Rate)
	}
}

// CodeUsage shows a coder the fields of u.
func CodeUsage(c *codec.Coder, u *usage.Usage) {
	c.Ints(&u.Input, &u.Output, &u.CacheRead, &u.CacheWrite, &u.Reasoning)
	c.Floats(&u.Cost)
}

// CodeMeasuredRate shows a coder a rate that is either measured or the zero value.
func CodeMeasuredRate(c *codec.Coder, r *speed.Rate) {
	if !c.Flag(r.Basis == speed.Measured) {
		*r = speed.Rate{}
		return
	}
	r.Basis = speed.Measured
	c.Floats(&r.Tokens)
	c.Durations(&r.Time)
}
