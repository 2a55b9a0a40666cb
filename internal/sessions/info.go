package sessions

import "time"

// Info is what is known of a session, besides its entries.
type Info struct {
	Number           int64  // tells it from all other sessions in one history
	ID               string // Pi's, which a user may choose again in another directory
	Dir              string // the working directory
	Project          string // the repository that Dir was in, or else Dir
	Name             string
	NamedAt          time.Time // when the name was set or cleared; zero if unknown
	Began            time.Time
	Last             time.Time // of its latest entry; zero if it has none
	HasParentSession bool      // its header names the session that forked or started it

	Parent      *Info // set for a subagent
	BetweenRuns bool  // it is a subagent that no run of its parent started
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

// BeganAfter reports whether the session is younger than something at the given time.
// An entry of that time was copied into its file.
func (s *Info) BeganAfter(at time.Time) bool { return at.Before(s.Began) }

// IsForkCopy reports whether an entry in the session's file was copied from the session that it was forked from.
func (s *Info) IsForkCopy(e *Entry) bool { return s.HasParentSession && s.BeganAfter(e.At) }
