package sessions

import (
	"os"
	"path/filepath"
	"strings"
)

// Project returns the git repository that dir is in, or else dir. A worktree is
// in the repository that it was made from.
func Project(dir string) string {
	if !filepath.IsAbs(dir) {
		return dir
	}
	home, _ := os.UserHomeDir()
	// A home that is a repository holds the user's settings, and would swallow every other directory.
	for at := filepath.Clean(dir); at != home && at != filepath.Dir(at); at = filepath.Dir(at) {
		if _, err := os.Stat(filepath.Join(at, ".git")); err == nil {
			return Canonical(mainTree(at))
		}
	}
	return dir
}

func mainTree(tree string) string {
	gitDir, ok := pathIn(tree, ".git", "gitdir:")
	if !ok {
		return tree
	}
	common, ok := pathIn(gitDir, "commondir", "")
	switch {
	case !ok: // a submodule
		return tree
	case strings.HasPrefix(filepath.Base(common), "."): // .git, or .bare beside its worktrees
		return filepath.Dir(common)
	}
	return common
}

// pathIn returns the path that a file of git's in dir holds.
func pathIn(dir, name, prefix string) (string, bool) {
	file := filepath.Join(dir, name)
	if info, err := os.Stat(file); err != nil || !info.Mode().IsRegular() || info.Size() > 1<<16 {
		return "", false
	}
	text, err := os.ReadFile(file)
	path := strings.TrimSpace(strings.TrimPrefix(string(text), prefix))
	if !filepath.IsAbs(path) {
		path = filepath.Join(dir, path)
	}
	return filepath.Clean(path), err == nil
}
