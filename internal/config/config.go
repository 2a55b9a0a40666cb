// Package config reads pi-metrics.json, and finds Pi's directories as Pi does.
package config

import (
	"bytes"
	"encoding/json"
	"errors"
	"fmt"
	"io/fs"
	"maps"
	"os"
	"path/filepath"
	"slices"
	"strings"

	"pi-metrics/internal/format"
)

// Config is the user's settings.
type Config struct {
	Format  string
	Working string
	Cost    bool
	History bool
	OTLP    bool
}

// Load reads the config in agentDir. It always returns settings to go on with,
// and a sentence for each fault. A fault turns the history off wherever the
// user may have been trying to do that.
func Load(agentDir string) (c Config, faults []string) {
	c = Config{Format: format.DefaultLine, Working: format.DefaultWorking, Cost: true, History: true}
	path := filepath.Join(agentDir, "pi-metrics.json")
	if _, err := os.Lstat(path); errors.Is(err, fs.ErrNotExist) { // a link to nowhere is a fault
		return c, nil
	}
	text, err := readText(path)
	mayMentionHistory := err != nil || mentions(text, "history")
	var fields map[string]json.RawMessage
	if err == nil {
		fields, err = parseObject(text)
	}
	if err != nil {
		outcome := "Using the defaults."
		if mayMentionHistory {
			c.History, outcome = false, "Using the defaults, with history off."
		}
		return c, []string{fmt.Sprintf("%s: %v. %s", path, err, outcome)}
	}

	for _, f := range []struct {
		name, want string
		into       any
	}{
		{"format", "a string", &c.Format},
		{"working", "a string", &c.Working},
		{"cost", "true or false", &c.Cost},
		{"history", "true or false", &c.History},
		{"otlp", "true or false", &c.OTLP},
	} {
		raw, ok := field(fields, f.name)
		if !ok || string(raw) != "null" && json.Unmarshal(raw, f.into) == nil {
			continue
		}
		outcome := "Using its default."
		if f.name == "history" {
			c.History, outcome = false, "History is off."
		}
		faults = append(faults, fmt.Sprintf("%s: %q must be %s. %s", path, f.name, f.want, outcome))
	}
	return c, faults
}

// mentions finds a word in any letter case, even in UTF-16 that has no byte-order mark.
func mentions(text []byte, word string) bool {
	return bytes.Contains(bytes.ToLower(bytes.ReplaceAll(text, []byte{0}, nil)), []byte(word))
}

// field finds a name in any letter case, and prefers the exact one.
func field(fields map[string]json.RawMessage, name string) (json.RawMessage, bool) {
	if raw, ok := fields[name]; ok {
		return raw, true
	}
	for _, key := range slices.Sorted(maps.Keys(fields)) {
		if strings.EqualFold(strings.TrimSpace(key), name) {
			return fields[key], true
		}
	}
	return nil, false
}
