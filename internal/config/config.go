// Package config reads pi-metrics.json, and finds Pi's directories as Pi does.
package config

import (
	"bytes"
	"encoding/json/jsontext"
	"encoding/json/v2"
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
	// Lstat finds a link that leads nowhere, which is a fault and not a missing file.
	if _, err := os.Lstat(path); errors.Is(err, fs.ErrNotExist) {
		return c, nil
	}

	text, err := readText(path)
	mayMentionHistory := err != nil || mentions(text, "history")
	var fields map[string]jsontext.Value
	if err == nil {
		fields, err = parseObject(text)
	}
	if err != nil && mayMentionHistory {
		c.History = false
		return c, []string{fmt.Sprintf("%s: %v. Using the defaults, with history off.", path, err)}
	}
	if err != nil {
		return c, []string{fmt.Sprintf("%s: %v. Using the defaults.", path, err)}
	}

	for _, fault := range c.set(fields) {
		faults = append(faults, path+": "+fault)
	}
	return c, faults
}

// set takes the fields that are valid, and returns a sentence for each of the others.
func (c *Config) set(fields map[string]jsontext.Value) (faults []string) {
	settings := []struct {
		name, expected string
		value          any
	}{
		{"format", "a string", &c.Format},
		{"working", "a string", &c.Working},
		{"cost", "true or false", &c.Cost},
		{"history", "true or false", &c.History},
		{"otlp", "true or false", &c.OTLP},
	}
	for _, setting := range settings {
		raw, isGiven := field(fields, setting.name)
		if !isGiven {
			continue
		}
		// Null is not decoded, because that would clear the default.
		if string(raw) != "null" && json.Unmarshal(raw, setting.value) == nil {
			continue
		}
		outcome := "Using its default."
		if setting.name == "history" {
			c.History = false
			outcome = "History is off."
		}
		faults = append(faults, fmt.Sprintf("%q must be %s. %s", setting.name, setting.expected, outcome))
	}
	return faults
}

// mentions finds a word in any letter case, even in UTF-16 that has no byte-order mark.
func mentions(text []byte, word string) bool {
	withoutZeros := bytes.ReplaceAll(text, []byte{0}, nil)
	return bytes.Contains(bytes.ToLower(withoutZeros), []byte(word))
}

// field finds a name in any letter case, and prefers the exact one.
func field(fields map[string]jsontext.Value, name string) (jsontext.Value, bool) {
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
