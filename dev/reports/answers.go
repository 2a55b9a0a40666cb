package main

import (
	"encoding/json"
	"fmt"
	"regexp"
	"strings"
	"time"

	"pi-metrics/internal/testkit/pitest"
)

// A question is a command's arguments, and a pattern that its answer shows on the screen.
// In the arguments, ID stands for the most expensive session.
type question struct{ args, shows string }

var questions = []question{
	{"report", "Usage by model"},
	{"--sort tps", "Usage by model"},
	{"session ID", `in \d+ runs`},
	{"session ID 3", "Run 3 of"},
	{"last", "Last run"},
	{"day --since 7d", "Usage by day"},
	{"day", "Usage by day"},
	{"provider", "Usage by provider"},
	{"hour", "Usage by hour"},
	{"tool", "Usage by tool"},
	{"--project project-1 --since 3mo", "Usage by model"},
	{"day,model", "Usage by day and model"},
	{"context", "Usage by context"},
	{"model,thinking", "Usage by model and thinking"},
	{"--by session", "Usage by session"},
	{"run", "Usage by run"},
	{"--html", `\.html`},
}

const answerRounds = 7

// answers times each question in a shell, and in Pi from Enter to its answer on the screen.
func answers(home *pitest.Home) error {
	id, err := mostExpensiveSession(home)
	if err != nil {
		return err
	}
	pi, err := openPi(home)
	if err != nil {
		return err
	}
	defer pi.Close()

	shell := make([]sample, len(questions))
	inPi := make([]sample, len(questions))
	var openDay, today sample
	for range answerRounds {
		for i, q := range questions {
			args := strings.Replace(q.args, "ID", id, 1)
			command := append([]string{pitest.Program()}, strings.Fields(args)...)
			if err := shell[i].run(home, command...); err != nil {
				return err
			}
			inPi[i].add(pi.openView(args, q.shows))
			pi.closeView()
		}
		pi.openView("day", "Usage by day")
		openDay.add(pi.press("\r", "Usage by session"))
		pi.closeView()
		today.add(pi.prompt())
	}
	if pi.err != nil {
		return pi.err
	}

	fmt.Printf("\n%-32s %10s %10s %10s\n", "With the history up to date", "Shell", "÷ report", "In Pi")
	for i, q := range questions {
		ratio := shell[i].median().Seconds() / shell[0].median().Seconds()
		fmt.Printf("%-32s %10s %10.1f %10s\n", q.args, &shell[i], ratio, &inPi[i])
	}
	fmt.Printf("%-54s %10s\n", "Enter on a day, to its sessions", &openDay)
	fmt.Printf("%-54s %10s\n", "A prompt to its line with {today}; the model takes 250 ms", &today)
	time.Sleep(time.Second) // The program frees a report's memory after it has answered.
	for _, id := range home.Programs() {
		fmt.Printf("After /metrics our process holds %s; at most it held %s\n", pitest.Memory(id, "VmRSS"), pitest.Memory(id, "VmHWM"))
	}
	return nil
}

func mostExpensiveSession(home *pitest.Home) (string, error) {
	out, err := home.Command(pitest.Program(), "--by", "session", "--json").Output()
	if err != nil {
		return "", err
	}
	var byCost struct{ Rows []struct{ Key string } }
	if err := json.Unmarshal(out, &byCost); err != nil {
		return "", err
	}
	return byCost.Rows[0].Key, nil
}

// A timedPi is Pi's terminal UI. After its first error it does nothing more, so a caller checks only once.
type timedPi struct {
	*pitest.Terminal
	prompts int
	err     error
}

// openPi starts Pi with {today} in its line, and gives it one run.
func openPi(home *pitest.Home) (*timedPi, error) {
	if err := home.WriteJSON("pi-metrics.json", pitest.Object{"format": "Worked for {elapsed} · today {today}"}); err != nil {
		return nil, err
	}
	terminal, err := pitest.Open(home.Pi("-e", pitest.Root()), 100, 50)
	if err != nil {
		return nil, err
	}
	pi := &timedPi{Terminal: terminal, err: terminal.AwaitPi()}
	pi.prompt()
	return pi, nil
}

// press types keys, and returns how long the screen takes to show a pattern.
func (p *timedPi) press(keys, pattern string) time.Duration {
	began := time.Now()
	if p.err == nil {
		p.Type(keys)
		_, p.err = p.Await(pattern, 1)
	}
	return time.Since(began)
}

func (p *timedPi) prompt() time.Duration {
	p.prompts++
	text := fmt.Sprintf("Prompt %d.", p.prompts)
	return p.press(text+"\r", `(?s)`+regexp.QuoteMeta(text)+`.*Worked for`)
}

func (p *timedPi) openView(args, shows string) time.Duration {
	p.press("/metrics "+args+" ", `(?m)^ ?/metrics `+regexp.QuoteMeta(args))
	// Enter would otherwise pick a completion that is still on the screen.
	time.Sleep(50 * time.Millisecond)
	return p.press("\r", shows)
}

func (p *timedPi) closeView() { p.press("\x1b", `Worked for.*\s+─+\s+─+`) }
