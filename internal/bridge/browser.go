package bridge

import (
	"fmt"
	"slices"
	"strings"

	"pi-metrics/internal/cli"
	"pi-metrics/internal/report"
)

// A browser is one open /metrics. It turns keys into the text to show.
type browser struct {
	tabs  []*tab
	shown int // an index of tabs

	// Each request sets these.
	screen     report.Screen
	height     int
	runCommand func(cli.Command) *document
}

func newBrowser(typed string) *browser {
	tabs, first := tabsFor(typed)
	return &browser{tabs: tabs, shown: first}
}

// press handles a key, by its name in extension/view.ts. No key means that the reports are out of date.
func (b *browser) press(key string) {
	tab := b.tabs[b.shown]
	switch key {
	case "":
		b.markStale()
	case "right":
		b.shown = (b.shown + 1) % len(b.tabs)
	case "left":
		b.shown = (b.shown + len(b.tabs) - 1) % len(b.tabs)
	case "down":
		b.page().down()
	case "up":
		b.page().up()
	case "pageDown":
		b.moveByScreen((*page).down)
	case "pageUp":
		b.moveByScreen((*page).up)
	case "enter":
		row := b.page().selected()
		if row != nil {
			tab.pages = append(tab.pages, &page{command: row.open})
		}
	case "backspace":
		if len(tab.pages) > 1 {
			tab.pages = tab.pages[:len(tab.pages)-1]
		}
	}
}

func (b *browser) markStale() {
	for _, tab := range b.tabs {
		for _, p := range tab.pages {
			p.isStale = !p.runsOnce
		}
	}
}

func (b *browser) moveByScreen(step func(*page)) {
	p := b.page()
	// One line is left out, since the pinned headings cover it.
	for range p.height - 1 {
		step(p)
	}
}

// page returns the page that is shown, after making its report if that is needed.
func (b *browser) page() *page {
	const hintLines, minHeight, maxHeight = 1, 3, 1000
	pages := b.tabs[b.shown].pages
	p := pages[len(pages)-1]
	p.height = clamp(b.height-len(b.tabLines())-hintLines, minHeight, maxHeight)
	if p.document == nil || p.isStale {
		p.setDocument(b.runCommand(p.command))
	}
	// The report may have become shorter, or the screen taller.
	p.scrollTo(p.top)
	return p
}

// text returns all that /metrics shows.
func (b *browser) text() string {
	p := b.page()
	return b.framed(p.linesInView(b.screen), b.hints(p))
}

// progressText returns what /metrics shows while a slow report is being made.
func (b *browser) progressText(progress string) string {
	return b.framed(withMargin(linesOf(b.screen.Note(progress))), nil)
}

// framed puts the tabs above some lines, and the hints below them.
func (b *browser) framed(lines, hints []string) string {
	hintLine := margin + b.screen.Hints(append(hints, "Esc close"))
	return strings.Join(slices.Concat(b.tabLines(), lines, []string{hintLine}), "\n")
}

func (b *browser) tabLines() []string {
	var names []string
	for _, tab := range b.tabs {
		names = append(names, tab.name)
	}
	return withMargin(linesOf(b.screen.Tabs(names, b.shown)))
}

// hints names the keys that do something on a page.
func (b *browser) hints(p *page) []string {
	hints := []string{"←→ tab"}
	if len(p.lines) > p.height {
		hints = append(hints, fmt.Sprintf("↑↓ scroll %d/%d", p.top+p.height, len(p.lines)))
	} else if len(p.links) > 1 {
		hints = append(hints, "↑↓ move")
	}
	if len(p.links) > 0 {
		hints = append(hints, "Enter open")
	}
	if len(b.tabs[b.shown].pages) > 1 {
		hints = append(hints, "Backspace back")
	}
	return hints
}

func linesOf(text string) []string { return strings.Split(strings.TrimSuffix(text, "\n"), "\n") }
