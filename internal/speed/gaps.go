package speed

import "time"

const (
	// arrivalJitter is how far apart a client may see deltas that were sent at once.
	arrivalJitter = 10 * time.Millisecond
	// maxBacklogWait is how long a backlog may keep a client waiting for its next piece.
	maxBacklogWait = time.Second
)

// A gap is the time before a delta, and that delta's tokens. The tokens were
// made during that time, so the two enter a window together or not at all.
type gap struct {
	time        time.Duration
	silence     time.Duration // the longest part of time with no delta, which differs once gaps are merged
	tokens      float64
	tokenMargin float64 // how many more tokens there may have been
	role        gapRole
}

// A gapRole says whether a gap belongs in the window. When gaps are merged, the later role in this list wins.
type gapRole uint8

const (
	ordinary gapRole = iota // it belongs, unless it holds a stall
	included                // the model was at work, however little it sent
	excluded                // it is not known when the work began, or how much it was
)

func (g *gap) merge(next gap) {
	g.time += next.time
	g.silence = max(g.silence, next.silence)
	g.tokens += next.tokens
	g.tokenMargin += next.tokenMargin
	g.role = max(g.role, next.role)
}

// gaps returns the gap before each delta. Unless thinkingRole is ordinary, the
// thinking deltas are only a summary, and hold no tokens.
func (s Stream) gaps(weights tokenWeights, thinkingRole gapRole) []gap {
	gaps := make([]gap, len(s.Deltas))
	var previous Delta
	for i, d := range s.Deltas {
		var c content
		c.add(d)
		length := d.At - previous.At
		g := gap{time: length, silence: length, tokens: weights.tokensIn(c), tokenMargin: 2 * weights.perCallError * c.calls}

		isSummary := d.Kind == Thinking && thinkingRole != ordinary
		switch {
		case i == 0:
			// The wait for the first delta is mostly latency, and a backlog may follow it.
			g.role = excluded
			g.silence = maxBacklogWait
		case isSummary:
			g.role = thinkingRole
			g.tokens = 0
		default:
			g.role = roleOfGap(previous, d, weights, thinkingRole)
		}
		gaps[i] = g
		previous = d
	}
	return gaps
}

// roleOfGap returns the role of the gap between two deltas, of which d is no summary.
func roleOfGap(previous, d Delta, weights tokenWeights, thinkingRole gapRole) gapRole {
	hasUnknownFraming := d.Call && weights.perCall == 0
	holdsSeveralTokens := d.Size > maxTokenSize || hasUnknownFraming
	if weights.countsDeltas() && holdsSeveralTokens {
		return excluded
	}
	// Calls that come whole may all have been held back until the last was done.
	if d.Call && previous.Call {
		return excluded
	}
	// Thinking may go on after its last delta, so the next gap is treated as
	// thinking too. But where tokens go by size, a call's framing cannot be told
	// from its arguments, and the gap in which it was made is needed.
	neededForFraming := d.Call && !weights.countsDeltas() && thinkingRole != included
	if previous.Kind == Thinking && !neededForFraming {
		return thinkingRole
	}
	return ordinary
}

// mergeSimultaneous merges the gaps whose deltas reached the client together. It reuses the slice.
func mergeSimultaneous(gaps []gap) []gap {
	merged := gaps[:1]
	var sinceArrival time.Duration
	for _, g := range gaps[1:] {
		sinceArrival += g.time
		if sinceArrival < arrivalJitter {
			merged[len(merged)-1].merge(g)
		} else {
			merged = append(merged, g)
			sinceArrival = 0
		}
	}
	return merged
}

// mergeBacklogs merges into each gap its backlog: what follows it much faster
// than it can have been made. It reuses the slice.
func mergeBacklogs(gaps []gap, pace float64) []gap {
	merged := gaps[:0]
	for len(gaps) > 0 {
		g, taken := withBacklog(gaps, pace)
		merged = append(merged, g)
		gaps = gaps[taken:]
	}
	return merged
}

// withBacklog returns the first gap merged with its backlog, and how many gaps
// that took. A backlog may come in pieces, and well after a lone first delta.
func withBacklog(gaps []gap, pace float64) (merged gap, taken int) {
	const backlogSpeedup = 2
	merged, taken = gaps[0], 1
	var piece gap
	for i := 1; i < len(gaps); i++ {
		piece.merge(gaps[i])
		if piece.time > min(merged.silence, maxBacklogWait) {
			break
		}
		cameTooFast := piece.tokens > backlogSpeedup*pace*piece.time.Seconds()
		if cameTooFast {
			merged.merge(piece)
			piece = gap{}
			taken = i + 1
		}
	}
	return merged, taken
}
