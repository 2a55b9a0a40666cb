package page

import (
	"cmp"
	"fmt"
	"os"
	"regexp"
	"slices"
	"strings"

	"github.com/charmbracelet/x/ansi"

	"pi-metrics/internal/format"
)

// shown makes a name safe to set among other text, whose direction it could turn.
func shown(name string) string { return ansi.Truncate(format.Printable(name), 48, "…") }

// lastName keeps the last part of what may be a path, of any system.
func lastName(path string) string {
	path = strings.TrimRight(path, `/\`)
	return shown(cmp.Or(path[strings.LastIndexAny(path, `/\`)+1:], "(unknown)"))
}

// projectName does not give a home's own name, which is its user's.
func projectName(path string) string {
	home, _ := os.UserHomeDir()
	if looksLikeHome, _ := regexp.MatchString(`(?i)^(\w:)?[/\\](home|users)[/\\][^/\\]+$`, path); looksLikeHome || path == home {
		return "(home)"
	}
	return lastName(path)
}

// A roster tells apart things that have the same name, by a number.
type roster[T comparable] map[string][]T

func (r roster[T]) name(thing T, name string) string {
	i := slices.Index(r[name], thing)
	if i < 0 {
		i, r[name] = len(r[name]), append(r[name], thing)
	}
	if i == 0 {
		return name
	}
	return fmt.Sprintf("%s (%d)", name, i+1)
}

// capitalized takes one of our own words.
func capitalized(word string) string { return strings.ToUpper(word[:1]) + word[1:] }
