//go:build !windows

package page

import (
	"os/exec"
	"runtime"
	"syscall"
)

// opener returns the command that opens a file, or nil if the user is not at a desktop.
func opener(path string) *exec.Cmd {
	var cmd *exec.Cmd
	switch {
	case runtime.GOOS == "darwin" && !isSet("SSH_CONNECTION"):
		cmd = exec.Command("open", path)
	case runtime.GOOS != "darwin" && (isSet("DISPLAY") || isSet("WAYLAND_DISPLAY")):
		cmd = exec.Command("xdg-open", path)
	default:
		return nil
	}
	// In a session of its own, the browser cannot use the terminal and stays open after it closes.
	cmd.SysProcAttr = &syscall.SysProcAttr{Setsid: true}
	return cmd
}
