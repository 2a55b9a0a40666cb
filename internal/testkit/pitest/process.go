package pitest

import (
	"bytes"
	"fmt"
	"os"
	"path/filepath"
	"strconv"
	"strings"
	"time"
)

// Programs returns the ids of the "pi-metrics serve" processes that run in this
// home. It finds them on Linux only.
func (h *Home) Programs() (ids []int) {
	dirs, _ := filepath.Glob("/proc/[0-9]*")
	for _, dir := range dirs {
		args, _ := os.ReadFile(dir + "/cmdline")
		if !bytes.HasSuffix(args, []byte("pi-metrics\x00serve\x00")) {
			continue
		}
		env, _ := os.ReadFile(dir + "/environ")
		if bytes.Contains(env, []byte("HOME="+h.Dir+"\x00")) {
			id, _ := strconv.Atoi(filepath.Base(dir))
			ids = append(ids, id)
		}
	}
	return ids
}

// Memory returns a field of a Linux process's status: VmRSS for now, or VmHWM for the peak.
func Memory(pid int, field string) string {
	status, _ := os.ReadFile(fmt.Sprintf("/proc/%d/status", pid))
	_, rest, _ := strings.Cut(string(status), field+":")
	var kilobytes float64
	if _, err := fmt.Sscan(rest, &kilobytes); err != nil {
		return "n/a"
	}
	return fmt.Sprintf("%.1f MB", kilobytes*1024/1e6)
}

// CPUTime returns how much processor time a Linux process has used.
func CPUTime(pid int) (sum time.Duration) {
	threads, _ := filepath.Glob(fmt.Sprintf("/proc/%d/task/*/schedstat", pid))
	for _, name := range threads {
		var ran time.Duration
		stat, _ := os.ReadFile(name)
		_, _ = fmt.Sscan(string(stat), &ran)
		sum += ran
	}
	return sum
}
