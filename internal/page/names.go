package page

import (
	"fmt"
	"os"
	"regexp"
	"slices"
	"strings"

	"github.com/charmbracelet/x/ansi"

	"pi-metrics/internal/format"
	"pi-metrics/internal/usage"
)

// displayed shortens a long name, and spells out control characters, which could
// otherwise reverse the direction of the text around it.
func displayed(name string) string {
	const mostColumns = 48
	return ansi.Truncate(format.Printable(name), mostColumns, "…")
}

// splitPath takes a path of any system, because a history may come from another machine.
func splitPath(path string) []string {
	return strings.FieldsFunc(path, func(r rune) bool { return r == '/' || r == '\\' })
}

// pathName returns the last part of what may be a path. A home directory is named
// after its user, so it is called (home).
func pathName(path string) string {
	parts := splitPath(path)
	switch {
	case len(parts) == 0:
		return "(unknown)"
	case isHome(parts):
		return "(home)"
	}
	return displayed(parts[len(parts)-1])
}

// isHome reports whether a path is this user's home directory, or looks like anyone's.
// The folder of homes may lie anywhere, as in /var/home or /mnt/c/Users. Only the first
// such folder counts, so /home/me/users/api is an ordinary project.
func isHome(parts []string) bool {
	ownHome, _ := os.UserHomeDir()
	if slices.Equal(parts, splitPath(ownHome)) {
		return true
	}
	folderOfHomes := slices.IndexFunc(parts, func(part string) bool {
		withoutNumber := strings.TrimRight(strings.ToLower(part), "0123456789")
		return slices.Contains([]string{"home", "homes", "users"}, withoutNumber)
	})
	return folderOfHomes >= 0 && folderOfHomes == len(parts)-2
}

// modelName returns a model's or a provider's name without a path or an account.
func modelName(name string) string {
	// These are the accounts in Bedrock's ARNs, and in the model ids of Vertex and Fireworks.
	// The pattern is compiled here, so that a process that makes no page does not pay for it.
	account := regexp.MustCompile(`arn:([^:]*:){4}|\bprojects/[^/]+/locations/[^/]+/|\baccounts/[^/]+/`)
	name = account.ReplaceAllString(name, "")
	if usage.WithoutPath(name) != name {
		return pathName(name)
	}
	return displayed(name)
}

// modelKeyName does the same for a name of the form provider/model.
func modelKeyName(key string) string {
	provider, model, hasProvider := strings.Cut(key, "/")
	if !hasProvider || provider == "" {
		return modelName(key)
	}
	return modelName(provider) + "/" + modelName(model)
}

// uniqueNames tells apart things that have the same name: the second api is "api (2)".
// For each name, it holds the keys of the things that have it.
type uniqueNames map[string][]string

func (u uniqueNames) of(key, name string) string {
	if !slices.Contains(u[name], key) {
		u[name] = append(u[name], key)
	}
	number := slices.Index(u[name], key) + 1
	if number == 1 {
		return name
	}
	return fmt.Sprintf("%s (%d)", name, number)
}

// projectName gives a project the same name throughout the page.
func (d *data) projectName(path string) string { return d.projectNames.of(path, pathName(path)) }
