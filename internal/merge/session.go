package merge

import (
	"cmp"

	"pi-metrics/internal/sessions"
)

// Session returns what is known of a stored session once it has been seen again.
// As in a Reading, isLatest says that what was seen is newer than what is stored.
func Session(stored, seen sessions.Info, isLatest bool) sessions.Info {
	merged := stored
	merged.HasParentSession = stored.HasParentSession || seen.HasParentSession

	// People edit the directory in a session's file when they move a project.
	if seen.Dir != "" && seen.Dir != stored.Dir && (isLatest || stored.Dir == "") {
		merged.Dir = seen.Dir
		merged.Project = seen.Project
	}

	// Pi's /export writes a header with the time of the export, so the earliest is the true start.
	merged.Began = cmp.Or(stored.Began, seen.Began)
	if !seen.Began.IsZero() && seen.Began.Before(merged.Began) {
		merged.Began = seen.Began
	}

	// The name that was set last stays, even if it is empty and whichever file was read last.
	isNewerName := seen.NamedAt.After(stored.NamedAt)
	isEditedName := seen.NamedAt.Equal(stored.NamedAt) && seen.Name != "" && (isLatest || stored.Name == "")
	if isNewerName || isEditedName {
		merged.Name = seen.Name
		merged.NamedAt = seen.NamedAt
	}
	return merged
}
