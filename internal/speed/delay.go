package speed

import (
	"slices"
	"time"
)

// withoutClientDelay corrects the times of a stream that the client handled
// late, as it does behind a slow extension. It also returns the relative error
// that remains. The delay is taken to have built up evenly.
func (s Stream) withoutClientDelay() (corrected Stream, relativeError float64) {
	wasLate := s.Late > 0 && s.Late < s.End
	if !wasLate || len(s.Deltas) == 0 {
		return s, 0
	}
	s.End -= s.Late
	lastSeen := s.Deltas[len(s.Deltas)-1].At
	lastDelay := lastSeen - s.End
	if lastDelay <= 0 {
		return s, 0
	}

	s.Deltas = slices.Clone(s.Deltas)
	delayed := s.Deltas[s.firstDelayedDelta():]
	firstSeen := delayed[0].At
	seenLength := lastSeen - firstSeen
	trueStart := min(firstSeen, s.End)
	if len(delayed) == len(s.Deltas) {
		// One or two events come before the first delta, and each was held up as long as a delta.
		delayPerEvent := seenLength / time.Duration(len(delayed))
		trueStart = max(0, trueStart-min(lastDelay, delayPerEvent*3/2))
	}
	trueLength := s.End - trueStart
	for i := range delayed {
		sinceFirst := delayed[i].At - firstSeen
		delayed[i].At = trueStart + seconds(trueLength.Seconds()*float64(sinceFirst)/float64(max(1, seenLength)))
	}

	// No delta can be wrong by more than the stretch that was corrected. That is
	// short if the client only took a while over a backlog that came at once.
	const errorShare = 0.25
	largestError := min(trueLength, lastDelay)
	streaming := max(s.End-s.Deltas[0].At, minWindow)
	return s, largestError.Seconds() / streaming.Seconds() * errorShare
}

// firstDelayedDelta returns the index of the delta that follows the last long
// silence within the response. In such a silence the client had time to catch up.
func (s Stream) firstDelayedDelta() int {
	for i := len(s.Deltas) - 1; i > 0; i-- {
		previous := s.Deltas[i-1].At
		followsSilence := s.Deltas[i].At-previous > maxPause
		if followsSilence && previous <= s.End {
			return i
		}
	}
	return 0
}
