package main

import (
	"fmt"
	"math"
	"slices"
	"strings"
	"time"
)

// A timer measures one thing once, in a Pi that loads the given extension.
type timer func(extension string) (time.Duration, error)

// compare times the empty extension and ours in pairs, so that changes in the
// machine's load affect both alike, and prints a row in the given unit.
func compare(what string, pairs int, unit time.Duration, timeOnce timer) error {
	// The first pair is not counted, because it fills Pi's caches of compiled code.
	if _, _, err := timePair(0, timeOnce); err != nil {
		return err
	}
	pairs *= *scale
	var emptyTimes, ourTimes, differences []time.Duration
	for pair := 1; pair <= pairs; pair++ {
		empty, ours, err := timePair(pair, timeOnce)
		if err != nil {
			return err
		}
		emptyTimes = append(emptyTimes, empty)
		ourTimes = append(ourTimes, ours)
		differences = append(differences, ours-empty)
	}

	unitName := strings.TrimPrefix(unit.String(), "1")
	format := func(d time.Duration) string { return fmt.Sprintf("%.2f %s", float64(d)/float64(unit), unitName) }
	base := median(emptyTimes)
	extra := median(differences)
	low, high := medianBounds(differences)
	remark := fmt.Sprintf("%s more (%+.1f%%) within %d pairs; from %s to %s",
		format(extra), 100*float64(extra)/float64(base), pairs, format(low), format(high))
	printRow(what, format(base), format(median(ourTimes)), remark)
	return nil
}

// timePair swaps the order from one pair to the next, so that neither extension always goes first.
func timePair(pair int, timeOnce timer) (empty, ours time.Duration, err error) {
	emptyExtension := extensionPath("empty.ts")
	order := []string{emptyExtension, *ourPackage}
	if pair%2 == 1 {
		slices.Reverse(order)
	}
	took := map[string]time.Duration{}
	for _, extension := range order {
		took[extension], err = timeOnce(extension)
		if err != nil {
			return 0, 0, err
		}
	}
	return took[emptyExtension], took[*ourPackage], nil
}

func median(values []time.Duration) time.Duration {
	return slices.Sorted(slices.Values(values))[len(values)/2]
}

// medianBounds returns a confidence interval of about 95%: the rank of the true
// median is binomial, with a deviation of half the square root of the count.
func medianBounds(values []time.Duration) (low, high time.Duration) {
	n := float64(len(values))
	sorted := slices.Sorted(slices.Values(values))
	outside := max(0, int(n/2-math.Sqrt(n)))
	return sorted[outside], sorted[len(sorted)-1-outside]
}
