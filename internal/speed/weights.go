package speed

import "math"

// sizeError is the relative error of a number of tokens that was estimated from bytes.
const sizeError = 0.2

// tokenWeights turn streamed content into tokens. Either perDelta or perByte is set.
type tokenWeights struct {
	perDelta float64
	perByte  float64
	// A tool call's name and framing are generated and counted, but no delta shows them.
	perCall      float64
	perCallError float64 // the standard error of perCall
}

func (w tokenWeights) countsDeltas() bool { return w.perDelta > 0 }

func (w tokenWeights) tokensIn(c content) float64 {
	return w.perDelta*c.deltas + w.perByte*c.bytes + w.perCall*c.calls
}

// scaledTo returns weights in the same proportion by which c holds exactly the given tokens.
func (w tokenWeights) scaledTo(c content, tokens float64) tokenWeights {
	scale := tokens / max(1, w.tokensIn(c))
	w.perByte *= scale
	w.perCall *= scale
	return w
}

// A sizeFit learns a model's tokens per byte and per call, by weighted least
// squares over its responses. Each field is the weighted sum of the product that it names.
type sizeFit struct {
	bytesBytes, bytesCalls, callsCalls float64
	bytesTokens, callsTokens           float64
}

// with returns the fit after one more observation: that c held the given tokens.
func (f sizeFit) with(c content, tokens float64) sizeFit {
	const (
		textError    = 0.08 // the share by which tokens per byte vary from one text to another
		framingError = 8    // the tokens by which framing varies from one call to another
	)
	variance := square(textError*tokens) + max(1, tokens) + square(framingError*c.calls)
	weight := 1 / variance
	f.bytesBytes += weight * c.bytes * c.bytes
	f.bytesCalls += weight * c.bytes * c.calls
	f.callsCalls += weight * c.calls * c.calls
	f.bytesTokens += weight * c.bytes * tokens
	f.callsTokens += weight * c.calls * tokens
	return f
}

// weights solves the fit. Values that are typical of common tokenizers count as
// two more observations, so there is an answer before any response has been seen.
func (f sizeFit) weights() tokenWeights {
	const (
		typicalPerByte, perByteSpread = 1 / 3.8, 0.045
		typicalPerCall, perCallSpread = 35, 25
	)
	f.bytesBytes += 1 / square(perByteSpread)
	f.bytesTokens += typicalPerByte / square(perByteSpread)
	f.callsCalls += 1 / square(perCallSpread)
	f.callsTokens += typicalPerCall / square(perCallSpread)

	// These are two equations in two unknowns, solved by Cramer's rule.
	determinant := f.bytesBytes*f.callsCalls - square(f.bytesCalls)
	perByte := (f.callsCalls*f.bytesTokens - f.bytesCalls*f.callsTokens) / determinant
	perCall := (f.bytesBytes*f.callsTokens - f.bytesCalls*f.bytesTokens) / determinant
	return tokenWeights{
		perByte:      max(1.0/maxTokenSize, perByte),
		perCall:      max(0, perCall),
		perCallError: math.Sqrt(f.bytesBytes / determinant),
	}
}
