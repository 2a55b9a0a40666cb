package page

import "os/exec"

// opener returns nil where the user has no desktop before them.
func opener(path string) *exec.Cmd {
	if isSet("SSH_CONNECTION") {
		return nil
	}
	return exec.Command("rundll32", "url.dll,FileProtocolHandler", path)
}
