package speed_test

import (
	"math"
	"slices"
	"testing"
	"time"

	"pi-metrics/internal/speed"
)

const ms = time.Millisecond

// deltasOf returns a maker of n deltas of a size, the first at a time and the
// others a step apart, in milliseconds.
func deltasOf(kind speed.Kind) func(at, n, step, size int) []speed.Delta {
	return func(at, n, step, size int) []speed.Delta {
		deltas := make([]speed.Delta, n)
		for i := range deltas {
			deltas[i] = speed.Delta{At: time.Duration(at+i*step) * ms, Size: int32(size), Kind: kind, Call: kind == speed.Tool && i == 0}
		}
		return deltas
	}
}

var text, thinking, call = deltasOf(speed.Text), deltasOf(speed.Thinking), deltasOf(speed.Tool)

// stream returns a response that ends with its last delta.
func stream(output int, blocks ...[]speed.Delta) speed.Stream {
	deltas := slices.Concat(blocks...)
	return speed.Stream{Deltas: deltas, End: deltas[len(deltas)-1].At, Output: int64(output)}
}

func reasoned(tokens int64, s speed.Stream) speed.Stream {
	s.Reasoning = tokens
	return s
}

func bounded(opened, closed time.Duration, s speed.Stream) speed.Stream {
	s.Opened, s.Closed = opened*ms, closed*ms
	return s
}

func lasting(end time.Duration, s speed.Stream) speed.Stream {
	s.End = end * ms
	return s
}

func late(by time.Duration, s speed.Stream) speed.Stream {
	s.Late = by * ms
	return s
}

func withheld(s speed.Stream) speed.Stream {
	s.Withheld = true
	return s
}

func thinkingOff(s speed.Stream) speed.Stream {
	s.ThinkingOff = true
	return s
}

func rateOn(m *speed.Model, run ...speed.Stream) (sum speed.Rate) {
	var readings []speed.Reading
	for _, s := range run {
		readings = append(readings, m.Measure(s))
	}
	for _, r := range speed.Judge(readings) {
		sum = sum.AddBest(r)
	}
	return sum
}

func rate(run ...speed.Stream) speed.Rate { return rateOn(new(speed.Model), run...) }

func TestRules(t *testing.T) {
	type run = []speed.Stream
	var (
		singles  = stream(200, text(1000, 200, 10, 4))
		chunks   = stream(400, text(1000, 40, 100, 38))
		brief    = stream(40, text(1000, 2, 200, 76))
		chapters = stream(400, thinking(2000, 3, 1000, 150), call(5000, 1, 0, 250))
		wholes   run // at 100 a second, after 2 s
	)
	for _, n := range []int{50, 60, 70, 700, 800, 900} {
		wholes = append(wholes, stream(n, call(2000+10*n, 1, 0, 3*n)))
	}
	for name, c := range map[string]struct {
		before, run run
		want        float64
		marked      bool
	}{
		"one gap is too little":    {run: run{brief}, want: 100, marked: true},
		"but many of them will do": {run: slices.Repeat(run{brief}, 20), want: 100},
		"a guess is left out of a run that can be counted": {
			run: run{chunks, stream(600, text(5000, 20, 100, 50))}, want: 100,
		},
		"a few tidy tokens do not speak for thousands": {
			run: run{stream(50, text(1000, 50, 10, 4)), stream(3000, call(60_000, 1, 0, 9000))}, want: 50.4, marked: true,
		},
		"but a fair sample does": {
			run: run{stream(250, text(1000, 250, 10, 4)), stream(9000, call(180_000, 1, 0, 27_000))}, want: 100,
		},
		"an estimate is not dragged down to the floors": {run: run{brief, wholes[0]}, want: 100, marked: true},
		"whole replies go by their durations":           {run: wholes, want: 100, marked: true},
		"which are no reason to mark a measured run":    {run: append(slices.Clone(wholes), stream(300, text(1000, 300, 8, 4))), want: 125},
		"and are not believed if they scatter": {
			run:  append(wholes[:4:4], stream(800, call(3000, 1, 0, 2400)), stream(900, call(40_000, 1, 0, 2700))),
			want: 2580 / 59.8, marked: true,
		},
		"nor taken for slower than a reply's floor": {before: wholes, run: run{stream(500, call(2500, 1, 0, 1500))}, want: 200, marked: true},

		"a backlog may follow a lone delta": {
			run: run{stream(800, text(1000, 200, 10, 4), text(5500, 1, 0, 4), text(6000, 300, 0, 4), text(6010, 299, 10, 4))}, want: 100,
		},
		"generation right after a long pause counts": {run: run{stream(50, text(1000, 5, 10, 4), text(13_050, 45, 10, 4))}, want: 100},
		"a long silence that is nearly made up is no stall": {
			run: run{stream(1130, text(1000, 200, 10, 4), text(12_990, 920, 0, 4), text(13_000, 10, 10, 4))}, want: 1129 / 12.09,
		},
		"a quick stream after a long wait was held back": {run: run{stream(600, text(30_000, 60, 12, 38))}, want: 600 / 30.708, marked: true},
		"whole calls may all have been held": {
			run: run{stream(300, call(5000, 1, 0, 250), call(5400, 1, 0, 250), call(5800, 1, 0, 250))}, want: 300 / 5.8, marked: true,
		},
		"a whole call among single tokens is not one token": {
			run: run{reasoned(100, stream(350, text(2000, 200, 10, 4), call(4490, 1, 0, 120), text(4500, 1, 0, 4)))}, want: 100,
		},
		"nor is a piece of text that was held": {
			run: run{stream(419, text(1000, 200, 10, 4), text(3190, 1, 0, 80), text(3200, 199, 10, 4))}, want: 100,
		},
		"where many are, the tokens go by size": {
			before: run{singles}, run: run{stream(400, text(3000, 200, 15, 4), text(6085, 10, 100, 80))}, want: 100,
		},
		"small deltas that are too slow for the count hold several tokens": {run: run{stream(400, text(200, 200, 20, 4))}, want: 100},
		"and a stall does not hide that":                                   {run: run{stream(400, text(200, 100, 20, 4), text(9000, 100, 20, 4))}, want: 100},
		"large single tokens are known by their count": {
			run: run{stream(200, text(1000, 100, 10, 12), text(2000, 100, 10, 6))}, want: 100,
		},
		"and are then looked for": {before: run{singles}, run: run{stream(280, text(2000, 200, 10, 6))}, want: 100},
		"but not after a word or two": {
			before: run{stream(3, text(1000, 3, 10, 4))}, run: run{stream(400, text(5000, 200, 20, 7))}, want: 100,
		},
		"single tokens that are too slow for the count leave the floor": {
			before: run{singles}, run: run{stream(400, text(200, 200, 20, 4))}, want: 400 / 4.18, marked: true,
		},
		"a slow prompt is no reason for doubt": {run: run{stream(200, text(200_000, 200, 10, 4))}, want: 100},
		"a leading call's framing is outside the window already": {
			before: run{chunks}, run: run{lasting(5300, stream(335, call(2100, 30, 100, 38)))}, want: 100, marked: true,
		},
		"a client that was late only for the end changes nothing": {run: run{late(300, lasting(9700, stream(400, text(1000, 20, 100, 38), text(7000, 20, 100, 38))))}, want: 100},
		"nor does one that seems early":                           {run: run{late(-500, wholes[0])}, want: 20, marked: true},
		"one that was a little late changes little":               {run: run{late(20, stream(200, text(1000, 5, 400, 152)))}, want: 100},
		"a model's dense text is learned": {
			before: slices.Repeat(run{stream(1000, text(500, 100, 100, 20))}, 3), run: run{stream(200, text(5000, 20, 100, 20))}, want: 100,
		},
		"chunks with too many tokens for their size may follow hidden reasoning": {
			run: run{stream(520, text(3000, 40, 100, 38))}, want: 130, marked: true,
		},
		"but not with thinking off":  {run: run{thinkingOff(stream(520, text(3000, 40, 100, 38)))}, want: 130},
		"nor after too short a wait": {run: run{stream(520, text(200, 40, 100, 38))}, want: 130},
		"a replay is far faster than the model's durations": {
			before: wholes, run: run{stream(800, text(8000, 800, 2, 4))}, want: 500, marked: true,
		},
		"thinking far slower than the answer may have stalled": {
			run: run{reasoned(400, bounded(1000, 21_000, stream(800, text(21_100, 40, 100, 38))))}, want: 800 / 24.0, marked: true,
		},
		"a call's closing takes time too": {
			before: run{chunks}, run: run{lasting(3180, stream(225, text(1000, 10, 100, 38), call(2180, 9, 100, 38)))}, want: 100,
		},

		"reasoning that was streamed in full is part of the figure": {
			run: run{reasoned(200, stream(400, thinking(1000, 200, 20, 4), text(4990, 200, 10, 4)))}, want: 399 / 5.98,
		},
		"so is hidden thinking within its bounds, though code is faster": {
			run: run{reasoned(400, bounded(1000, 9000, stream(635, call(9450, 20, 100, 38))))}, want: 635 / 10.35,
		},
		"or though thinking is": {
			run: run{reasoned(400, bounded(1000, 4000, stream(600, text(4100, 20, 100, 38))))}, want: 600 / 5.0,
		},
		"but not where steady tokens show that it stalled": {
			run: run{reasoned(400, bounded(1000, 9000, stream(600, text(9010, 200, 10, 4))))}, want: 100,
		},
		"nor where the block opens when the thinking is over": {
			run: run{reasoned(400, bounded(5000, 0, stream(600, text(5100, 20, 100, 38))))}, want: 100,
		},
		"a block that is not seen to close lasts until the answer": {
			run: run{bounded(1000, 0, stream(600, text(5100, 20, 100, 38)))}, want: 100,
		},
		"a summary's silences are work, however long it is": {
			run: run{stream(1300, thinking(1000, 10, 100, 38), thinking(4000, 10, 100, 38), text(5000, 90, 100, 38))}, want: 100,
		},
		"a summary before a whole call comes a chapter at a time": {
			before: run{singles}, run: slices.Repeat(run{reasoned(300, bounded(2000, 5000, chapters))}, 4), want: 100,
		},
		"unless its block shows when the thinking began": {run: slices.Repeat(run{reasoned(300, bounded(1000, 4000, chapters))}, 4), want: 100},
		"a summary's last silence is work too":           {run: run{stream(735, thinking(1000, 3, 200, 38), call(5450, 30, 100, 38))}, want: 100},
		"a summary that comes after the thinking leaves the call and its framing": {
			run: slices.Repeat(run{reasoned(300, bounded(4000, 4550, stream(385, thinking(4000, 3, 50, 40), call(4550, 5, 100, 38))))}, 4), want: 100,
		},
		"a model that counted reasoning apart once does so always": {
			before: run{reasoned(900, stream(100, text(10_000, 10, 100, 38)))}, run: run{reasoned(60, stream(400, text(2000, 40, 100, 38)))}, want: 100,
		},
		"far too much text for the rest of the count shows that too": {run: run{reasoned(200, stream(400, text(3000, 40, 100, 38)))}, want: 100},
		"large single tokens are not too much text":                  {run: run{reasoned(100, stream(300, text(2000, 200, 10, 6)))}, want: 100},
		"nor are those of a call with little framing": {
			run: run{reasoned(30, bounded(1690, 1990, stream(145, text(2000, 50, 10, 5), call(2650, 50, 10, 5))))}, want: 100,
		},
		"thinking with no answer shows nothing of that": {
			before: run{reasoned(210, stream(200, thinking(1000, 20, 100, 38)))}, run: run{reasoned(100, stream(500, text(2000, 40, 100, 38)))}, want: 100,
		},
		"a little hidden reasoning is still taken out":         {run: run{reasoned(20, stream(420, text(2000, 40, 100, 38)))}, want: 100},
		"a little in a block of its own is not taken for text": {run: run{bounded(1000, 1500, stream(450, text(1600, 40, 100, 38)))}, want: 100},
		"thinking may outlast its summary, before text": {
			run: run{reasoned(300, stream(400, thinking(4000, 3, 50, 40), text(4400, 10, 100, 38)))}, want: 100,
		},
		"or before a call in single tokens": {
			run: run{reasoned(300, stream(420, thinking(4000, 3, 50, 40), call(4600, 100, 10, 4)))}, want: 100,
		},
		"thinking in full has a first chunk like any other": {
			run: run{stream(390, thinking(1000, 1, 0, 76), thinking(1100, 17, 100, 38), text(2800, 20, 100, 38))}, want: 100,
		},
		"and may stall": {
			run: run{bounded(1000, 7000, stream(400, thinking(1000, 100, 20, 4), thinking(5000, 100, 20, 4), text(6990, 200, 10, 4)))}, want: 398 / 5.96,
		},
		"a block that opens in mid-answer does not lead it": {
			run: run{reasoned(200, bounded(3000, 4900, stream(600, text(1000, 20, 100, 38), text(5000, 20, 100, 38))))}, want: 100,
		},
		"a call that was not streamed spoils a count of reasoning too": {
			run: run{withheld(reasoned(100, stream(560, text(3000, 40, 100, 38))))}, want: 100, marked: true,
		},
		"a suspect count teaches nothing": {
			before: run{reasoned(60, stream(400, text(2000, 40, 100, 38)))}, run: run{reasoned(60, stream(400, text(2000, 40, 100, 38)))},
			want: 85, marked: true,
		},
	} {
		var m speed.Model
		rateOn(&m, c.before...)
		if got := rateOn(&m, c.run...); math.Abs(got.PerSecond()/c.want-1) > 0.025 || (got.Basis < speed.Measured) != c.marked {
			t.Errorf("%s: %.1f on basis %d, want %.1f", name, got.PerSecond(), got.Basis, c.want)
		}
	}
}

func TestWholeRepliesAloneGiveTheFloor(t *testing.T) {
	if got, want := rate(stream(100, call(2000, 1, 0, 300))), (speed.Rate{Tokens: 100, Time: 2 * time.Second, Basis: speed.Floor}); got != want {
		t.Errorf("%+v, want %+v", got, want)
	}
}

func TestLiveRate(t *testing.T) {
	for name, c := range map[string]struct {
		before speed.Stream
		deltas []speed.Delta
	}{
		"single tokens":               {deltas: text(1000, 100, 10, 2)},
		"chunks of a size seen":       {stream(1000, text(500, 100, 100, 25)), text(1000, 10, 100, 25)},
		"after a reply with no count": {stream(0, text(500, 100, 100, 38)), text(1000, 10, 100, 38)},
		"thinking":                    {deltas: thinking(1000, 10, 100, 38)},
		"the answer, not a summary":   {deltas: slices.Concat(thinking(1000, 20, 200, 20), text(5000, 12, 100, 38))},
		"the latest deltas":           {deltas: slices.Concat(text(1000, 3000, 20, 4), text(61_000, 3000, 10, 4))},
	} {
		var m speed.Model
		m.Measure(c.before)
		if got := m.Live(c.deltas); math.Abs(got.PerSecond()-100) > 15 || got.Basis != speed.Estimated {
			t.Errorf("%s: %.1f on basis %d", name, got.PerSecond(), got.Basis)
		}
	}
}
