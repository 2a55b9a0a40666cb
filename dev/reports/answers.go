package main

import (
	"encoding/json"
	"errors"
	"fmt"
	"path/filepath"
	"regexp"
	"strings"
	"time"

	"pi-metrics/internal/testkit/pitest"
)

// questions are arguments, and what the screen shows of their answer. ID is the most expensive session.
var questions = []struct{ args, shows string }{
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

// answers times each question in a shell, and in Pi from Enter to its answer on the screen.
func answers(home *pitest.Home) error {
	var byCost struct{ Rows []struct{ Key string } }
	out, err := home.Command(pitest.Program(), "--by", "session", "--json").Output()
	if err = errors.Join(err, json.Unmarshal(out, &byCost)); err != nil {
		return err
	}
	term, err := pitest.Open(home.Pi("-e", pitest.Root()), 100, 50)
	if err != nil {
		return err
	}
	defer term.Close()
	ask := func(keys, answer string) {
		if err == nil {
			term.Type(keys)
			_, err = term.Await(answer, 1)
		}
	}
	err = term.AwaitPi()
	ask("hello\r", "Worked for")

	fmt.Printf("\n%-32s %10s %10s %10s\n", "With the history up to date", "Shell", "÷ report", "In Pi")
	shell, inPi := make([]sample, len(questions)), make([]sample, len(questions))
	for range 7 {
		for i, q := range questions {
			args := strings.Replace(q.args, "ID", byCost.Rows[0].Key, 1)
			err = errors.Join(err, shell[i].run(home, append([]string{pitest.Program()}, strings.Fields(args)...)...))
			ask("/metrics "+args+" ", `(?m)^ ?/metrics `+regexp.QuoteMeta(args))
			time.Sleep(50 * time.Millisecond) // for the completions
			began := time.Now()
			ask("\r", q.shows)
			inPi[i].times = append(inPi[i].times, time.Since(began))
			ask("\x1b", `Worked for.*\s+─+\s+─+`)
		}
	}
	if err != nil {
		return err
	}
	for i, q := range questions {
		fmt.Printf("%-32s %10s %10.1f %10s\n", q.args, &shell[i], shell[i].median().Seconds()/shell[0].median().Seconds(), &inPi[i])
	}
	for _, id := range home.Programs() {
		fmt.Printf("After /metrics our process holds %s; at most it held %s\n", pitest.Memory(id, "VmRSS"), pitest.Memory(id, "VmHWM"))
	}
	return nil
}

// lastWeek times a report on the same week in two histories, of which one has years before it.
func lastWeek(small, large *pitest.Home) error {
	now, seed := time.Now(), uint64(time.Now().Unix())
	week := pitest.Plan{Files: 11, Seed: seed, From: now.AddDate(0, 0, -6), Brief: true}
	years := pitest.Plan{Files: 1055, Seed: seed + 1, From: now.AddDate(-2, 0, 0), To: now.AddDate(0, 0, -9), Brief: true}
	var (
		times     [2]sample
		responses [2]int
	)
	homes := []*pitest.Home{small, large}
	for i, plans := range [][]pitest.Plan{{week}, {week, years}} {
		for _, plan := range plans {
			corpus, err := pitest.WriteSessions(filepath.Join(homes[i].AgentDir, "sessions"), plan)
			if responses[i] += corpus.Responses; err != nil {
				return err
			}
		}
	}
	for range 51 {
		for i, home := range homes {
			if err := times[i].run(home, pitest.Program(), "--since", "7d"); err != nil {
				return err
			}
		}
	}
	fmt.Printf("\nA report on the last week: %s with %d responses in the history, and %s with %d (%.2f times)\n",
		&times[0], responses[0], &times[1], responses[1], times[1].median().Seconds()/times[0].median().Seconds())
	return nil
}
