package page

import "os/exec"

// opener returns the command that opens a file, or nil if the user is not at a desktop.
func opener(path string) *exec.Cmd {
	if isSet("SSH_CONNECTION") {
		return nil
	}
	return exec.Command("rundll32", "url.dll,FileProtocolHandler", path)
}
