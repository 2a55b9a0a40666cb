package config

import (
	"cmp"
	"encoding/json"
	"net/url"
	"os"
	"path/filepath"
	"regexp"
	"runtime"
	"strings"
)

// AgentDir returns Pi's agent directory, or the given one if it is not empty.
func AgentDir(given string) string {
	return Expand(cmp.Or(given, os.Getenv("PI_CODING_AGENT_DIR"), "~/.pi/agent"))
}

// SessionDir returns where a Pi started in the working directory keeps its
// sessions, or the given directory if it is not empty.
func SessionDir(given, agentDir string) string {
	return Expand(cmp.Or(
		given,
		os.Getenv("PI_CODING_AGENT_SESSION_DIR"),
		sessionDirSetting(".pi"),
		sessionDirSetting(agentDir),
		filepath.Join(agentDir, "sessions"),
	))
}

// sessionDirSetting takes broken settings for none, as Pi does.
func sessionDirSetting(dir string) string {
	var value string
	if fields, err := readObject(filepath.Join(dir, "settings.json")); err == nil {
		_ = json.Unmarshal(fields["sessionDir"], &value)
	}
	return value
}

// Expand takes a path as Pi does: it may begin with ~, be a file URL or, on
// Windows, be one of Git Bash, Cygwin or WSL.
func Expand(path string) string { return expand(path, runtime.GOOS == "windows") }

func expand(path string, windows bool) string {
	if u, err := url.Parse(path); err == nil && strings.HasPrefix(path, "file://") {
		if path = u.Path; windows && u.Host != "" && u.Host != "localhost" {
			path = "//" + u.Host + path
		} else if windows {
			path = strings.TrimPrefix(path, "/")
		}
		return filepath.FromSlash(path)
	}
	if windows {
		if m := regexp.MustCompile(`(?i)^/(?:mnt/|cygdrive/)?([a-z])(?:/([^\\]*))?$`).FindStringSubmatch(path); m != nil {
			return strings.ToUpper(m[1]) + `:\` + strings.ReplaceAll(m[2], "/", `\`)
		}
	}
	if path == "~" || len(path) > 1 && path[0] == '~' && os.IsPathSeparator(path[1]) {
		if home, err := os.UserHomeDir(); err == nil {
			return filepath.Join(home, path[1:])
		}
	}
	return path
}
