package synth

import "pi-metrics/internal/speed"

// The traits here are after timed recordings of hosted models at work.

func claude(s *scene) {
	s.rate, s.latency, s.chunk, s.counted = s.between(40, 100), s.between(1.5, 3), [2]int{1, 1}, false
	s.cadence, s.wobble, s.code, s.framing = [2]float64{0.27, 0.57}, 0.5, s.between(0, 1), s.count(35, 60)
	s.size[speed.Text] = s.between(3.1, 4.7)
}

func gpt(s *scene) {
	s.rate, s.latency, s.chunk, s.counted = s.between(50, 60), s.between(2, 6), [2]int{1, 1}, false
	s.tail, s.framing = s.between(0.2, 0.4), s.count(10, 20)
}

func deepseek(s *scene) {
	s.rate, s.latency, s.chunk, s.counted = s.between(100, 140), s.between(1, 4), [2]int{1, 1}, false
	s.wobble, s.framing = 0.3, s.count(30, 45)
}

func gemini(s *scene) {
	s.rate, s.latency, s.chunk = s.between(120, 180), s.between(0.6, 1.5), [2]int{1, 1}
	s.cadence, s.wobble = [2]float64{0.1, 0.4}, 0.2
}

func counted(s *scene) { s.counted = true }
func answer(s *scene)  { s.responses = [][]part{{{tokens: s.count(250, 1000)}}} }

// The ways in which thinking is shown.
var (
	streamed   = part{kind: speed.Thinking}
	unseen     = part{kind: speed.Thinking, hidden: true}
	omitted    = part{kind: speed.Thinking, hidden: true, block: true}
	summarized = part{kind: speed.Thinking, hidden: true, block: true, bursts: true}
)

// coding is a few turns that end in tool calls, and then an answer.
func coding(thinking part) trait {
	return func(s *scene) {
		for left := s.count(2, 7); left >= 0; left-- {
			var parts []part
			if s.IntN(3) > 0 {
				thinking.tokens = s.count(20, 60) << s.IntN(6)
				parts = append(parts, thinking)
			}
			if left == 0 {
				parts = append(parts, part{tokens: s.count(60, 500)})
			} else {
				if s.IntN(2) == 0 {
					parts = append(parts, part{tokens: s.count(8, 40)})
				}
				parts = append(parts, s.call(15, 40<<s.IntN(4))...)
			}
			s.responses = append(s.responses, parts)
		}
	}
}

// wholeCalls is a run of which no reply is streamed.
func wholeCalls(s *scene) {
	for range s.count(8, 20) {
		s.responses = append(s.responses, s.call(15, 100<<s.IntN(5)))
	}
	over(heldWhole)(s)
}

func sometimes(network func(*scene, []timed)) func(*scene, []timed) {
	return func(s *scene, d []timed) {
		if s.IntN(4) == 0 {
			network(s, d)
		}
	}
}

// bursts holds deltas back again and again, for up to a second.
func bursts(s *scene, d []timed) {
	var until float64
	for i := range d {
		if d[i].at > until {
			until = d[i].at + min(1, 0.15*s.ExpFloat64())
		}
		d[i].at = until
	}
}

// silences come every ten seconds or so. After some, one delta comes alone and
// the backlog later; the others are true stalls.
func silences(s *scene, d []timed) {
	var until, lost float64
	for i := range d {
		d[i].at += lost
		if d[i].at > until && s.IntN(500) == 0 {
			length := s.between(0.6, 4)
			if d[i].at += length; s.IntN(3) == 0 {
				lost += length
			} else {
				until = d[i].at + s.between(0, 0.5)
			}
			continue
		}
		d[i].at = max(d[i].at, until)
	}
}
