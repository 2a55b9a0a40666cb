package config

import (
	"cmp"
	"encoding/json/v2"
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

// sessionDirSetting reads the settings in dir. Like Pi, it ignores them if they are broken.
func sessionDirSetting(dir string) string {
	fields, err := readObject(filepath.Join(dir, "settings.json"))
	if err != nil {
		return ""
	}
	var value string
	_ = json.Unmarshal(fields["sessionDir"], &value)
	return value
}

// Expand understands a path as Pi does. It may begin with ~ or be a file URL. On
// Windows it may also be written as in Git Bash, Cygwin or WSL.
func Expand(path string) string { return expand(path, runtime.GOOS == "windows") }

func expand(path string, onWindows bool) string {
	fileURL, err := url.Parse(path)
	if err == nil && strings.HasPrefix(path, "file://") {
		return pathOfURL(fileURL, onWindows)
	}
	if onWindows {
		// This matches /c/Users, /mnt/c/Users and /cygdrive/c/Users.
		match := regexp.MustCompile(`(?i)^/(?:mnt/|cygdrive/)?([a-z])(?:/([^\\]*))?$`).FindStringSubmatch(path)
		if match != nil {
			drive, rest := match[1], match[2]
			return strings.ToUpper(drive) + `:\` + strings.ReplaceAll(rest, "/", `\`)
		}
	}
	isBelowHome := len(path) > 1 && path[0] == '~' && os.IsPathSeparator(path[1])
	home, err := os.UserHomeDir()
	if err == nil && (path == "~" || isBelowHome) {
		return filepath.Join(home, path[1:])
	}
	return path
}

func pathOfURL(fileURL *url.URL, onWindows bool) string {
	path := fileURL.Path
	isOnNetwork := fileURL.Host != "" && fileURL.Host != "localhost"
	switch {
	case onWindows && isOnNetwork:
		path = "//" + fileURL.Host + path
	case onWindows:
		path = strings.TrimPrefix(path, "/")
	}
	return filepath.FromSlash(path)
}
