package speed_test

import (
	"math"
	"slices"
	"testing"
	"time"

	"pi-metrics/internal/speed"
	"pi-metrics/internal/testkit/synth"
)

const (
	trueRate  = 30
	tokenTime = time.Second / trueRate
)

// A reply builds a response that is generated at trueRate.
type reply struct{ speed.Stream }

func after(wait time.Duration) reply { return reply{speed.Stream{End: wait}} }

func (r reply) streaming(kind speed.Kind, pieces []synth.Piece) reply {
	r.Deltas = slices.Clone(r.Deltas)
	for i, p := range pieces {
		r = r.hiding(p.Tokens)
		r.Deltas = append(r.Deltas, speed.Delta{At: r.End, Size: int32(len(p.Text)), Kind: kind, Call: kind == speed.Tool && i == 0})
		if !p.IsASCII() {
			r.NonASCII++
		}
	}
	return r
}

func (r reply) writing(pieces []synth.Piece) reply  { return r.streaming(speed.Text, pieces) }
func (r reply) thinking(pieces []synth.Piece) reply { return r.streaming(speed.Thinking, pieces) }

func (r reply) calling(pieces []synth.Piece) reply {
	const framing = 30
	return r.hiding(framing).streaming(speed.Tool, pieces)
}

// summarizing streams thinking that is not part of the count, with the given time between its deltas.
func (r reply) summarizing(pieces []synth.Piece, step time.Duration) reply {
	summary := after(0).thinking(pieces)
	r.Deltas = slices.Clone(r.Deltas)
	for _, d := range summary.Deltas {
		r.End += step
		d.At = r.End
		r.Deltas = append(r.Deltas, d)
	}
	r.NonASCII += summary.NonASCII
	return r
}

func (r reply) hiding(tokens int) reply {
	r.End += time.Duration(tokens) * tokenTime
	r.Output += int64(tokens)
	return r
}

// counted reports all tokens so far as reasoning.
func (r reply) counted() reply {
	r.Reasoning = r.Output
	return r
}

func (r reply) opening() reply {
	r.Opened = r.End
	return r
}

// withholding adds a tool call that is never streamed.
func (r reply) withholding(tokens int) reply {
	r.Withheld = true
	return r.hiding(tokens)
}

// withExtraOutput counts tokens that were made while a summary was streaming.
func (r reply) withExtraOutput(tokens int64) reply {
	r.Output += tokens
	return r
}

func (r reply) off() reply {
	r.ThinkingOff = true
	return r
}

func TestDenseDeltasAndHiddenReasoning(t *testing.T) {
	type outcome string
	const (
		right       outcome = "right, with no mark"
		rightMarked outcome = "right, with a mark"
		marked      outcome = "marked"
	)
	var (
		japanese = synth.Pieces("japanese")
		chinese  = synth.Pieces("chinese")
		english  = synth.Pieces("english")
		json     = synth.Speculated(synth.Pieces("json"), 3)
		numbers  = synth.Speculated(synth.Pieces("numbers"), 4)
		// wholeCharacters is Japanese from a vocabulary that splits none.
		wholeCharacters = slices.Repeat([]synth.Piece{{Text: "速", Tokens: 1}}, 150)

		long         = after(10 * time.Second)
		singleTokens = long.writing(english)
	)
	type run = []reply
	for name, c := range map[string]struct {
		before, run run
		want        outcome
	}{
		"Japanese with thinking off":        {run: run{long.off().writing(japanese)}, want: right},
		"Japanese with thinking off, early": {run: run{after(1500 * ms).off().writing(japanese)}, want: right},
		"Japanese with thinking on":         {run: run{long.writing(japanese)}, want: marked},
		"Chinese with thinking off":         {run: run{long.off().writing(chinese)}, want: right},
		"Chinese with thinking on":          {run: run{long.writing(chinese)}, want: marked},
		"speculated JSON with thinking off": {run: run{long.off().writing(json)}, want: right},
		"speculated JSON with thinking on":  {run: run{long.writing(json)}, want: marked},
		"speculated numbers, thinking off":  {run: run{long.off().writing(numbers)}, want: right},
		"speculated numbers, thinking on":   {run: run{long.writing(numbers)}, want: marked},

		"Japanese, half of it thinking":              {run: run{long.thinking(japanese[:80]).writing(japanese[80:])}, want: right},
		"the same with a count":                      {run: run{long.thinking(japanese[:80]).counted().writing(japanese[80:])}, want: right},
		"the same from an undeclared model":          {run: run{long.off().thinking(japanese[:80]).writing(japanese[80:])}, want: right},
		"Japanese after thinking in English":         {run: run{long.thinking(english).writing(japanese)}, want: right},
		"Japanese after counted reasoning":           {run: run{long.hiding(300).counted().writing(japanese)}, want: right},
		"speculated JSON, half of it thinking":       {run: run{long.thinking(json).writing(json)}, want: rightMarked},
		"Japanese and then a call":                   {run: run{long.off().writing(japanese).writing(japanese).writing(japanese).calling(japanese)}, want: right},
		"a little Japanese beside framing":           {run: run{long.off().writing(japanese[:100]).calling(english[:20])}, want: marked},
		"a speculated call":                          {run: run{long.off().calling(json[:60])}, want: marked},
		"a surplus in Japanese is not all framing":   {run: run{long.off().writing(japanese).calling(english).calling(english)}, want: rightMarked},
		"Japanese after a counted summary":           {run: run{long.hiding(300).counted().summarizing(english[:30], 10*ms).writing(japanese)}, want: right},
		"a call that was not streamed is no density": {run: run{long.off().writing(english).withholding(50)}, want: right},
		"and no hidden reasoning":                    {before: run{long.writing(english).withholding(600)}, run: run{long.off().writing(json)}, want: right},
		"a slow summary proves no density": {
			before: run{after(100*ms).summarizing(japanese[:100], 70*ms).writing(japanese).withExtraOutput(210)}, run: run{long.writing(japanese)}, want: marked,
		},
		"a summary in ASCII must keep pace closely": {run: run{long.hiding(150).summarizing(english[:50], 26*ms).writing(english)}, want: rightMarked},

		"a summary at a pace of its own": {run: run{long.hiding(150).summarizing(japanese[:50], 10*ms).writing(japanese)}, want: marked},
		"a summary after a silence":      {run: run{long.opening().hiding(150).summarizing(japanese[:50], 40*ms).writing(japanese)}, want: marked},
		"a summary with a silence in it": {
			run: run{long.summarizing(japanese[:25], 40*ms).hiding(150).summarizing(japanese[:25], 40*ms).writing(japanese)}, want: marked,
		},
		"a summary, although thinking is off": {run: run{long.off().hiding(80).summarizing(english[:30], 10*ms).writing(english)}, want: rightMarked},

		"a little hidden reasoning":                  {run: run{long.hiding(50).writing(english)}, want: rightMarked},
		"much hidden reasoning":                      {run: run{long.hiding(200).writing(english)}, want: right},
		"off explains no more than two tokens":       {run: run{long.off().hiding(200).writing(english)}, want: rightMarked},
		"and never more tokens than bytes":           {run: run{long.off().hiding(600).writing(english)}, want: right},
		"off does not outweigh a count":              {run: run{long.off().hiding(50).counted().writing(english)}, want: right},
		"nor a thinking block":                       {run: run{long.off().opening().hiding(50).writing(english)}, want: right},
		"Japanese after much hidden reasoning":       {run: run{long.hiding(600).writing(japanese)}, want: marked},
		"a model keeps one token a delta":            {before: run{singleTokens}, run: run{long.hiding(50).writing(english)}, want: right},
		"also if it shows that later in the run":     {run: run{long.hiding(80).writing(english), singleTokens}, want: right},
		"and with thinking off, which is a conflict": {before: run{singleTokens}, run: run{long.off().hiding(50).writing(english)}, want: rightMarked},
		"off means nothing once a model has hidden reasoning": {
			before: run{long.off().hiding(600).writing(english)}, run: run{long.off().hiding(50).writing(english)}, want: right,
		},

		"single tokens in English say nothing of Japanese": {before: run{singleTokens}, run: run{long.off().writing(japanese)}, want: right},
		"nor do those with a few Japanese words": {
			before: run{singleTokens.writing(wholeCharacters[:30])}, run: run{long.off().writing(japanese)}, want: right,
		},
		"but those in Japanese do": {
			before: run{long.writing(wholeCharacters)}, run: run{long.hiding(50).writing(wholeCharacters)}, want: right,
		},
		"a wait that is too short for reasoning proves density": {run: run{after(200 * ms).writing(japanese)}, want: right},
		"a longer one leaves room for both":                     {run: run{after(200 * ms).hiding(50).writing(japanese).writing(japanese)}, want: marked},
		"proven density is remembered":                          {before: run{after(200 * ms).writing(japanese)}, run: run{long.writing(japanese)}, want: right},
		"but explains no larger surplus":                        {before: run{after(200 * ms).writing(japanese)}, run: run{long.hiding(100).writing(japanese)}, want: marked},
		"a model that counts reasoning has none":                {before: run{long.hiding(300).counted().writing(english)}, run: run{long.writing(japanese)}, want: right},
	} {
		var m speed.Model
		rateOn(&m, streamsOf(c.before)...)
		got := rateOn(&m, streamsOf(c.run)...)
		isRight := math.Abs(got.PerSecond()/trueRate-1) <= 0.03
		isMarked := got.Basis < speed.Measured
		if isMarked != (c.want != right) || !isRight && c.want != marked {
			t.Errorf("%s: %.1f on basis %d, want it %s", name, got.PerSecond(), got.Basis, c.want)
		}
	}
}

func streamsOf(replies []reply) (streams []speed.Stream) {
	for _, r := range replies {
		streams = append(streams, r.Stream)
	}
	return streams
}
