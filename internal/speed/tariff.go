package speed

import "math"

// largestToken is in bytes.
const largestToken = 32

// A load is an amount of streamed content.
type load struct {
	bytes, deltas, calls float64
	whole, lumps         float64 // bytes in a call's first delta, which may be all of it, and in others too large for a token
}

func (l load) plus(d Delta) load {
	l.bytes += float64(d.Size)
	l.deltas++
	if d.Call {
		l.calls, l.whole = l.calls+1, l.whole+float64(d.Size)
	} else if d.Size > largestToken {
		l.lumps += float64(d.Size)
	}
	return l
}

// loads returns what s streamed of its answer, and in all.
func (s Stream) loads() (answer, all load) {
	for _, d := range s.Deltas {
		if all = all.plus(d); d.Kind != Thinking {
			answer = answer.plus(d)
		}
	}
	return answer, all
}

// A tariff turns what was streamed into tokens. A call has a price because its
// framing is generated and counted, and no delta shows it.
type tariff struct {
	perDelta, perByte, perCall float64
	callDoubt                  float64 // the standard error of perCall
}

func (t tariff) of(l load) float64 {
	return t.perDelta*l.deltas + t.perByte*l.bytes + t.perCall*l.calls
}

// scaled returns the tariff like t by which l costs n tokens.
func (t tariff) scaled(l load, n float64) tariff {
	scale := n / max(1, t.of(l))
	t.perByte, t.perCall = t.perByte*scale, t.perCall*scale
	return t
}

// prices are the weighted sums for a least-squares fit of n tokens to b bytes and c calls.
type prices struct{ bb, bc, cc, bn, cn float64 }

// with adds that l cost n tokens.
func (p prices) with(l load, n float64) prices {
	const passageNoise, callNoise = 0.08, 8
	w := 1 / (sq(passageNoise*n) + max(1, n) + sq(callNoise*l.calls))
	b, c := l.bytes, l.calls
	return prices{p.bb + w*b*b, p.bc + w*b*c, p.cc + w*c*c, p.bn + w*b*n, p.cn + w*c*n}
}

// tariff solves the fit. First guesses that span the common tokenizers count as
// two more observations, so there is always an answer.
func (p prices) tariff() tariff {
	const (
		perByte, byteDoubt = 1 / 3.8, 0.045
		perCall, callDoubt = 35, 25
	)
	bb, bn := p.bb+1/sq(byteDoubt), p.bn+perByte/sq(byteDoubt)
	cc, cn := p.cc+1/sq(callDoubt), p.cn+perCall/sq(callDoubt)
	det := bb*cc - sq(p.bc)
	return tariff{
		perByte:   max(1.0/largestToken, (cc*bn-p.bc*cn)/det),
		perCall:   max(0, (bb*cn-p.bc*bn)/det),
		callDoubt: math.Sqrt(bb / det),
	}
}
