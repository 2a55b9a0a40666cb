package main

import (
	"fmt"
	"path/filepath"
	"time"

	"pi-metrics/internal/testkit/pitest"
)

// lastWeek times a report on the same week in two histories, of which the large one has years before it.
func lastWeek(small, large *pitest.Home) error {
	now := time.Now()
	seed := uint64(now.Unix())
	week := pitest.Plan{Files: 11, Seed: seed, From: now.AddDate(0, 0, -6), Brief: true}
	years := pitest.Plan{Files: 1055, Seed: seed + 1, From: now.AddDate(-2, 0, 0), To: now.AddDate(0, 0, -9), Brief: true}
	inSmall, err := writeSessions(small, week)
	if err != nil {
		return err
	}
	inLarge, err := writeSessions(large, week, years)
	if err != nil {
		return err
	}

	var smallTimes, largeTimes sample
	for range 51 {
		if err := smallTimes.run(small, pitest.Program(), "--since", "7d"); err != nil {
			return err
		}
		if err := largeTimes.run(large, pitest.Program(), "--since", "7d"); err != nil {
			return err
		}
	}
	ratio := largeTimes.median().Seconds() / smallTimes.median().Seconds()
	fmt.Printf("\nA report on the last week: %s with %d responses in the history, and %s with %d (%.2f times)\n",
		&smallTimes, inSmall, &largeTimes, inLarge, ratio)
	return nil
}

func writeSessions(home *pitest.Home, plans ...pitest.Plan) (responses int, err error) {
	for _, plan := range plans {
		corpus, err := pitest.WriteSessions(filepath.Join(home.AgentDir, "sessions"), plan)
		if err != nil {
			return 0, err
		}
		responses += corpus.Responses
	}
	return responses, nil
}
