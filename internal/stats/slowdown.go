package stats

import "math"

// likeliestSlowdown returns the day, among the allowed ones, at which a step up in
// slowness best explains the series. It returns 0, before which nothing can be
// estimated, if no day is allowed.
func (s series) likeliestSlowdown(allowed func(start int) bool) int {
	best, bestScore := 0, math.Inf(-1)
	for start := FewestDays; start <= len(s)-FewestDays; start++ {
		before, weightBefore := s[:start].meanLevel()
		after, weightAfter := s[start:].meanLevel()
		score := (after - before) / math.Sqrt(1/weightBefore+1/weightAfter)
		if score > bestScore && allowed(start) {
			best, bestScore = start, score
		}
	}
	return best
}

// hasRecovered reports whether the series ends in some days that are nearer to
// the level before start than to the level since then.
func (s series) hasRecovered(start int) bool {
	before, _ := s[:start].meanLevel()
	after, _ := s[start:].meanLevel()
	halfway := (before + after) / 2
	for from := start + 1; from <= len(s)-FewestDays; from++ {
		latest, _ := s[from:].meanLevel()
		if latest < halfway {
			return true
		}
	}
	return false
}
