package main

import (
	"fmt"
	"io"
	"os"
	"strconv"
	"strings"

	"golang.org/x/term"

	"pi-metrics/internal/format"
	"pi-metrics/internal/report"
)

// defaultWidth is for a terminal that does not tell its size, and for a pipe.
const defaultWidth = 80

// terminalWidth returns the width of w, or 0 if it is not a terminal.
func terminalWidth(w io.Writer) int {
	file, isFile := w.(*os.File)
	if !isFile || !term.IsTerminal(int(file.Fd())) {
		return 0
	}
	width, _, err := term.GetSize(int(file.Fd()))
	if err != nil || width <= 0 {
		return defaultWidth
	}
	return width
}

// screenOf says how wide a report on w may be, and whether it may have colours.
func screenOf(w io.Writer) report.Screen {
	width := terminalWidth(w)
	if width == 0 {
		return report.NewScreen(pipeWidth(), nil)
	}
	if os.Getenv("TERM") == "dumb" || !takesEscapes() {
		return report.NewScreen(width, nil)
	}
	return report.NewScreen(width, report.Terminal)
}

func pipeWidth() int {
	width, err := strconv.Atoi(os.Getenv("COLUMNS"))
	if err != nil || width <= 0 {
		return defaultWidth
	}
	return width
}

// A status writes warnings and, on a terminal, one line of progress.
type status struct {
	w     io.Writer
	shown int // the length of the progress line on the screen
}

func (s *status) warn(text string) {
	s.clear()
	fmt.Fprintln(s.w, "pi-metrics:", format.Printable(text))
}

// progress shows a text in place of the one before. An empty one clears the line.
func (s *status) progress(text string) {
	if text == "" {
		s.clear()
	} else if terminalWidth(s.w) > len(text) {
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
