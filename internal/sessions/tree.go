package sessions

import "github.com/cespare/xxhash/v2"

// A branch is what an entry inherits from those above it in the session's tree.
type branch struct {
	thinking string
	cache    cacheState
}

// A tree follows parentId. After /tree, a line continues an earlier entry, and not the line before it.
type tree struct {
	current branch
	byID    map[uint64]branch // as it was after each entry, by a hash of the entry's id
}

// enter returns the branch that a line continues, for the line to change. A line
// whose parent is unknown continues the line before it, as all do in the first
// version of Pi's format.
func (t *tree) enter(line *parsed) *branch {
	if line.isRoot {
		t.current = branch{}
	} else if parent, known := t.byID[xxhash.Sum64(line.parentID)]; known {
		t.current = parent
	}
	return &t.current
}

// leave keeps the branch as the line left it, for the line's children.
func (t *tree) leave(line *parsed) {
	if len(line.id) > 0 {
		t.byID[xxhash.Sum64(line.id)] = t.current
	}
}
