// Package format turns a run's record into the text that users read.
package format

import (
	"slices"
	"strings"

	"pi-metrics/internal/run"
)

// A Template is text with {placeholders}. The zero value is empty.
type Template []piece

// A piece is literal text, or a placeholder's name and the function that gives its value.
type piece struct {
	text  string
	value func(*run.Record) string // nil for literal text
}

// Parse cannot fail: whatever is not a known placeholder stays as typed.
func Parse(s string) Template {
	var t Template
	// Each part ends at a closing brace, so only its end can be a placeholder.
	for _, part := range strings.SplitAfter(s, "}") {
		nameStart := max(0, strings.LastIndexByte(part, '{'))
		name := part[nameStart:]
		value := lookup(name)
		if value != nil {
			t = append(t, literal(part[:nameStart]), piece{name, value})
		} else if part != "" {
			t = append(t, literal(part))
		}
	}
	return t
}

// literal keeps the newlines of a text, and makes all other control characters harmless.
func literal(text string) piece {
	lines := strings.Split(strings.ReplaceAll(text, "\t", " "), "\n")
	for i := range lines {
		lines[i] = Printable(lines[i])
	}
	return piece{text: strings.Join(lines, "\n")}
}

// Has reports whether t holds the placeholder.
func (t Template) Has(placeholder string) bool {
	return slices.ContainsFunc(t, func(p piece) bool { return p.text == placeholder })
}

// Render fills t in from r.
func (t Template) Render(r *run.Record) string {
	var b strings.Builder
	for _, p := range t {
		if p.value == nil {
			b.WriteString(p.text)
		} else {
			b.WriteString(p.value(r))
		}
	}
	return b.String()
}

// Line renders t and, if withCost, adds the cost of a run that had one.
// An empty template gives an empty line.
func (t Template) Line(r *run.Record, withCost bool) string {
	if len(t) == 0 {
		return ""
	}
	line := t.Render(r)
	responses, _ := r.Usage()
	if withCost && responses.Cost > 0 {
		line += " · cost " + Cost(responses.Cost)
	}
	return line
}
