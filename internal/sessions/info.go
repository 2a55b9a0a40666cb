package sessions

import "time"

// Info is what is known of a session, besides its entries.
type Info struct {
	ID      string
	Dir     string // the working directory
	Project string // the repository that Dir was in, or else Dir
	Name    string
	Began   time.Time
	Parent  *Info // set for a subagent

	Row                    int64
	Handle, Folder, Origin string
}

// Root returns the session that s is a subagent of, directly or not, or else s.
func (s *Info) Root() *Info {
	for s.Parent != nil {
		s = s.Parent
	}
	return s
}

// Within reports whether s is the given session, or a subagent below it.
func (s *Info) Within(ancestor *Info) bool {
	for s != nil && s != ancestor {
		s = s.Parent
	}
	return s != nil
}
