//go:build !windows

package page

import (
	"os/exec"
	"runtime"
	"syscall"
)

// opener returns nil where the user has no desktop before them.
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
	// In a session of its own it cannot open the terminal, and outlives it.
	cmd.SysProcAttr = &syscall.SysProcAttr{Setsid: true}
	return cmd
}
