package pitest

import (
	"fmt"
	"io"
	"os"
	"os/exec"
	"path/filepath"
	"regexp"
	"strings"
	"sync"
	"time"

	"charm.land/cvt"
	uv "github.com/charmbracelet/ultraviolet"
	"github.com/creack/pty"
)

// A Terminal is a program on a pseudo-terminal, and its screen.
type Terminal struct {
	Cmd    *exec.Cmd
	Exited chan struct{}

	pty    *os.File
	mu     sync.Mutex
	screen *cvt.Emulator
}

// Open starts cmd on a terminal of the given size.
func Open(cmd *exec.Cmd, columns, rows uint16) (*Terminal, error) {
	file, err := pty.StartWithSize(cmd, &pty.Winsize{Cols: columns, Rows: rows})
	if err != nil {
		return nil, err
	}
	t := &Terminal{Cmd: cmd, Exited: make(chan struct{}), pty: file, screen: cvt.NewEmulator(int(columns), int(rows))}
	go func() {
		// The emulator answers the program's queries, and blocks until its answers are read,
		// so they must still be read after the program has gone.
		_, _ = io.Copy(file, t.screen)
		_, _ = io.Copy(io.Discard, t.screen)
	}()
	go func() { _, _ = io.Copy(t, file) }()
	go func() {
		_ = cmd.Wait()
		close(t.Exited)
	}()
	return t, nil
}

// Write draws on the screen.
func (t *Terminal) Write(p []byte) (int, error) {
	t.mu.Lock()
	defer t.mu.Unlock()
	return t.screen.Write(p)
}

// Close kills the program, if it is still running.
func (t *Terminal) Close() {
	_ = t.Cmd.Process.Kill()
	<-t.Exited
	_ = t.pty.Close()
}

// Resize changes the size of the terminal.
func (t *Terminal) Resize(columns, rows uint16) error {
	t.mu.Lock()
	defer t.mu.Unlock()
	t.screen.Resize(int(columns), int(rows))
	return pty.Setsize(t.pty, &pty.Winsize{Cols: columns, Rows: rows})
}

// Type sends keys to the program.
func (t *Terminal) Type(keys string) { _, _ = t.pty.WriteString(keys) }

// Text returns what the screen shows.
func (t *Terminal) Text() string {
	t.mu.Lock()
	defer t.mu.Unlock()
	return t.screen.String()
}

// StyleOf returns the style in which the screen shows the start of an ASCII text.
func (t *Terminal) StyleOf(text string) (style uv.Style) {
	t.mu.Lock()
	defer t.mu.Unlock()
	for y, line := range strings.Split(t.screen.String(), "\n") {
		x := strings.Index(line, text)
		if x >= 0 {
			style = t.screen.CellAt(x, y).Style
		}
	}
	return style
}

// Await waits until the screen shows pattern at least n times, and returns the matches.
func (t *Terminal) Await(pattern string, n int) ([][]string, error) {
	re := regexp.MustCompile(pattern)
	deadline := time.Now().Add(30 * time.Second)
	for {
		// This comes first, so that what a program drew just before it exited is still seen.
		isOver := t.hasExited() || time.Now().After(deadline)
		text := t.Text()
		matches := re.FindAllStringSubmatch(text, -1)
		if len(matches) >= n {
			return matches, nil
		}
		if isOver {
			return nil, fmt.Errorf("the screen never showed %q %d times:\n%s", pattern, n, strings.TrimSpace(text))
		}
		time.Sleep(5 * time.Millisecond)
	}
}

func (t *Terminal) hasExited() bool {
	select {
	case <-t.Exited:
		return true
	default:
		return false
	}
}

// ReadySign returns the path of an extension that shows "[ready]" once Pi takes prompts.
// AwaitPi needs it, because Pi draws all of its screen before then.
func ReadySign() string { return filepath.Join(Root(), "internal", "testkit", "pitest", "ready.ts") }

// AwaitPi waits until Pi takes prompts.
func (t *Terminal) AwaitPi() error {
	_, err := t.Await(`\[ready\]`, 1)
	return err
}
