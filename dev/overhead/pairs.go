package main

import (
	"fmt"
	"math"
	"slices"
	"time"
)

// compare times both extensions by turns, so that the machine's moods fall on
// both alike, and prints a row in the given unit.
func compare(what string, pairs int, unit time.Duration, once func(extension string) (time.Duration, error)) error {
	var (
		times [2][]time.Duration
		extra []time.Duration
	)
	// The pair before the first fills Pi's caches of compiled code.
	for pair := range pairs**scale + 1 {
		var took [2]time.Duration
		for _, i := range []int{pair % 2, 1 - pair%2} {
			var err error
			if took[i], err = once([]string{extension("empty.ts"), *ours}[i]); err != nil {
				return err
			}
		}
		if pair > 0 {
			times[0], times[1] = append(times[0], took[0]), append(times[1], took[1])
			extra = append(extra, took[1]-took[0])
		}
	}

	base := median(times[0])
	in := func(d time.Duration) string {
		return fmt.Sprintf("%.2f %s", float64(d)/float64(unit), unit.String()[1:])
	}
	low, high := medianBounds(extra)
	row(what, in(base), in(median(times[1])), fmt.Sprintf("%s more (%+.1f%%) within %d pairs; from %s to %s",
		in(median(extra)), 100*float64(median(extra))/float64(base), len(extra), in(low), in(high)))
	return nil
}

func median(values []time.Duration) time.Duration {
	return slices.Sorted(slices.Values(values))[len(values)/2]
}

// medianBounds returns a confidence interval of about 95%: the rank of the true
// median is binomial, with a deviation of half the square root of the count.
func medianBounds(values []time.Duration) (low, high time.Duration) {
	n := float64(len(values))
	sorted, outside := slices.Sorted(slices.Values(values)), max(0, int(n/2-math.Sqrt(n)))
	return sorted[outside], sorted[len(sorted)-1-outside]
}
