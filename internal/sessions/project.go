package sessions

import (
	"os"
	"path/filepath"
	"regexp"
	"strings"
)

// Project returns the git repository that dir is in, or else dir. A worktree is
// in the repository that it was made from.
func Project(dir string) string {
	if !filepath.IsAbs(dir) {
		return dir
	}
	tree, found := repositoryOf(dir)
	if !found {
		return dir
	}
	return Canonical(mainTree(tree))
}

// repositoryOf returns the top of the git checkout that dir is in.
func repositoryOf(dir string) (tree string, found bool) {
	// A home that is a repository holds the user's settings, and would take in every other directory.
	home, _ := os.UserHomeDir()
	for at := filepath.Clean(dir); at != home && at != filepath.Dir(at); at = filepath.Dir(at) {
		if _, err := os.Stat(filepath.Join(at, ".git")); err == nil {
			return at, true
		}
	}
	return "", false
}

// mainTree returns the directory that a worktree was made from, or else tree.
func mainTree(tree string) string {
	gitDir, isLinked := pathIn(tree, ".git", "gitdir:")
	if !isLinked {
		return tree
	}
	common, isWorktree := pathIn(gitDir, "commondir", "")
	if !isWorktree {
		return mainSubmodule(tree)
	}
	// That is .git, or .bare beside its worktrees.
	if strings.HasPrefix(filepath.Base(common), ".") {
		return filepath.Dir(common)
	}
	return common
}

// mainSubmodule returns where a submodule lies in the main tree of the repository
// around it. Each worktree of that repository has a checkout of its own.
func mainSubmodule(submodule string) string {
	outer, found := repositoryOf(filepath.Dir(submodule))
	if !found {
		return submodule
	}
	return filepath.Join(mainTree(outer), strings.TrimPrefix(submodule, outer))
}

var windowsPath = regexp.MustCompile(`^([A-Za-z]:[\\/]|\\\\)`)

// IsWindowsPath reports whether a path is from Windows, where letter case does not matter.
func IsWindowsPath(path string) bool { return windowsPath.MatchString(path) }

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
