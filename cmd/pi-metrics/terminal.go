package main

import (
	"cmp"
	"fmt"
	"io"
	"os"
	"strconv"
	"strings"

	"golang.org/x/term"

	"pi-metrics/internal/format"
	"pi-metrics/internal/report"
)

// columns returns the width of w, or 0 if it is not a terminal.
func columns(w io.Writer) int {
	if f, ok := w.(*os.File); ok && term.IsTerminal(int(f.Fd())) {
		if width, _, err := term.GetSize(int(f.Fd())); err == nil && width > 0 {
			return width
		}
		return 80
	}
	return 0
}

// screenOf takes a pipe to be as wide as COLUMNS says, or else 80.
func screenOf(w io.Writer) report.Screen {
	if width := columns(w); width > 0 {
		if os.Getenv("TERM") != "dumb" && takesEscapes() {
			return report.NewScreen(width, report.Terminal)
		}
		return report.NewScreen(width, nil)
	}
	width, _ := strconv.Atoi(os.Getenv("COLUMNS"))
	return report.NewScreen(cmp.Or(max(0, width), 80), nil)
}

// A status writes warnings and, on a terminal, one line of progress.
type status struct {
	w     io.Writer
	shown int
}

func (s *status) warn(text string) {
	s.clear()
	fmt.Fprintln(s.w, "pi-metrics:", format.Printable(text))
}

// progress shows a text in place of the one before. An empty one clears the line.
func (s *status) progress(text string) {
	if text == "" {
		s.clear()
	} else if columns(s.w) > len(text) {
		s.shown = len(text)
		fmt.Fprint(s.w, "\r", text)
	}
}

func (s *status) clear() {
	if s.shown > 0 {
		fmt.Fprint(s.w, "\r", strings.Repeat(" ", s.shown), "\r")
		s.shown = 0
	}
}
