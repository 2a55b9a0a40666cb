package synth

import (
	"encoding/json"
	"errors"
	"fmt"
	"io"

	"golang.org/x/text/encoding/unicode"

	"pi-metrics/internal/speed"
)

// ReadRecordings reads runs in the format that docs/development.md describes.
func ReadRecordings(r io.Reader) ([]Run, error) {
	var runs []Run
	for in := json.NewDecoder(unicode.UTF8BOM.NewDecoder().Reader(r)); ; {
		var rec struct {
			Shape     string
			Rate      float64
			Responses []struct {
				End               float64
				Output, Reasoning int64
				Deltas            []recordedDelta
			}
		}
		switch err := in.Decode(&rec); {
		case errors.Is(err, io.EOF):
			return runs, nil
		case err != nil:
			return nil, fmt.Errorf("run %d: %w", len(runs)+1, err)
		case rec.Rate <= 0:
			return nil, fmt.Errorf("run %d: the rate must be above zero", len(runs)+1)
		}

		run := Run{Shape: rec.Shape, Rate: rec.Rate}
		for _, resp := range rec.Responses {
			s := speed.Stream{End: duration(resp.End / 1000), Output: resp.Output, Reasoning: resp.Reasoning}
			for i, d := range resp.Deltas {
				// A call that follows another has to be marked.
				if d.Kind == speed.Tool && (d.Call || i == 0 || resp.Deltas[i-1].Kind != speed.Tool) {
					d.Call = true
					s.Calls++
				}
				s.Deltas = append(s.Deltas, speed.Delta(d))
			}
			run.Responses = append(run.Responses, s)
		}
		runs = append(runs, run)
	}
}

type recordedDelta speed.Delta

func (d *recordedDelta) UnmarshalJSON(data []byte) error {
	var (
		ms   float64
		name string
	)
	if err := json.Unmarshal(data, &[]any{&ms, &name, &d.Size, &d.Call}); err != nil {
		return err
	}
	kind, ok := map[string]speed.Kind{"text": speed.Text, "thinking": speed.Thinking, "tool": speed.Tool}[name]
	if !ok || d.Size <= 0 {
		return fmt.Errorf(`delta %s is not like [402.1, "text", 4]`, data)
	}
	d.At, d.Kind = duration(ms/1000), kind
	return nil
}
