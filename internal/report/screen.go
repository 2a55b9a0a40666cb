// Package report lays out summaries and runs: for a terminal, as JSON and as CSV.
package report

import (
	"os"
	"slices"
	"strings"

	"github.com/charmbracelet/x/ansi"

	"pi-metrics/internal/format"
)

// A Screen is what a text is laid out for.
type Screen struct {
	width   int
	palette Palette
	home    string
	fromTop bool
}

// NewScreen returns a screen that has the palette's colours, if NO_COLOR allows.
func NewScreen(width int, palette Palette) Screen {
	home, _ := os.UserHomeDir()
	if os.Getenv("NO_COLOR") != "" {
		palette = nil
	}
	return Screen{width: width, palette: palette, home: home}
}

// FromTop returns a screen for /metrics. A terminal is left showing the last lines of
// a text, but /metrics shows the first. So the total comes first, and then the latest rows.
func (s Screen) FromTop() Screen {
	s.fromTop = true
	return s
}

// Tabs lays out the names of views, with one of them chosen.
func (s Screen) Tabs(names []string, chosen int) string {
	items := make([]string, len(names))
	for i, name := range names {
		name = ansi.Truncate(name, 30, "…")
		items[i] = s.paint(dim, " "+name+" ")
		if i == chosen {
			items[i] = s.paint(accent, "["+name+"]")
		}
	}
	return s.list("", items, " ")
}

// Selected lays out a line of the row that the cursor is on.
func (s Screen) Selected(line string) string { return s.paint(bold, s.paint(accent, ansi.Strip(line))) }

// Hints lays out one line of hints about keys. If they do not fit, the first ones are left out.
func (s Screen) Hints(hints []string) string {
	for len(hints) > 1 && width(strings.Join(hints, " · ")) > s.width {
		hints = hints[1:]
	}
	return s.paint(dim, strings.Join(hints, " · "))
}

// path shortens a path below the user's home.
func (s Screen) path(path string) string {
	rest, hasPrefix := strings.CutPrefix(path, s.home)
	isInHome := s.home != "" && hasPrefix && (rest == "" || os.IsPathSeparator(rest[0]))
	if isInHome {
		return "~" + rest
	}
	return path
}

// A Style is a use of colour. Each but bold has the name of a colour in Pi's themes.
type Style string

const (
	plain    Style = ""
	bold     Style = "bold"
	dim      Style = "dim"
	accent   Style = "accent"
	success  Style = "success"
	warning  Style = "warning"
	failure  Style = "error"
	thinking Style = "thinkingHigh"
	tools    Style = "mdLink"
)

// A Palette has the escape sequence that begins each style. Nil is no colour.
type Palette map[Style]string

// Terminal keeps to a terminal's own sixteen colours, which suit its theme.
var Terminal = Palette{
	bold: "\x1b[1m", dim: "\x1b[2m", accent: "\x1b[36m", success: "\x1b[32m",
	warning: "\x1b[33m", failure: "\x1b[31m", thinking: "\x1b[35m", tools: "\x1b[34m",
}

func (s Screen) paint(style Style, text string) string {
	if s.palette[style] == "" || text == "" {
		return text
	}
	return s.palette[style] + text + "\x1b[0m"
}

// paragraph wraps text, and styles each line by itself so that any can be shown alone.
func (s Screen) paragraph(style Style, text string) string {
	var b strings.Builder
	for line := range strings.SplitSeq(wrapAtSpaces(text, s.width), "\n") {
		b.WriteString(s.paint(style, line) + "\n")
	}
	return b.String()
}

// wrapAtSpaces keeps names such as pi-metrics whole. The library also breaks a line
// after a hyphen, so hyphens are hidden from it as a character that no name has.
func wrapAtSpaces(text string, width int) string {
	const hiddenHyphen = "\uE000"
	wrapped := ansi.Wrap(strings.ReplaceAll(text, "-", hiddenHyphen), width, "")
	return strings.ReplaceAll(wrapped, hiddenHyphen, "-")
}

// Note lays out a remark.
func (s Screen) Note(text string) string { return s.paragraph(dim, format.Printable(text)) }

// Fitted breaks the lines of any text that are too long, such as a path or the help.
func (s Screen) Fitted(text string) string { return ansi.Hardwrap(text, s.width, true) }

// Warning lays out a warning.
func (s Screen) Warning(text string) string { return s.paragraph(warning, format.Printable(text)) }

// list joins items after a label, and breaks lines between them where it can.
func (s Screen) list(label string, items []string, separator string) string {
	var afterLabel, indent string
	if label != "" {
		afterLabel = " "
		indent = "  "
	}
	var b strings.Builder
	line := s.paint(dim, label)
	for i, item := range items {
		before := separator
		if i == 0 {
			before = afterLabel
		}
		if line != "" && width(line+before+item) > s.width {
			b.WriteString(s.paragraph(plain, line))
			line = indent
			before = ""
		}
		line += before + item
	}
	return b.String() + s.paragraph(plain, line)
}

// title joins the parts that are not empty.
func (s Screen) title(parts ...string) string {
	return s.paragraph(bold, format.Printable(strings.Join(withoutEmpty(parts), " · ")))
}

// paragraphs puts a blank line between those texts that are not empty.
func paragraphs(texts ...string) string { return strings.Join(withoutEmpty(texts), "\n") }

func withoutEmpty(texts []string) []string {
	return slices.DeleteFunc(texts, func(text string) bool { return text == "" })
}
