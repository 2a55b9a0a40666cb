package synth

import (
	"cmp"
	"compress/gzip"
	"encoding/json"
	"errors"
	"fmt"
	"io"
	"os"
	"strings"
	"time"

	"golang.org/x/text/encoding/unicode"

	"pi-metrics/internal/speed"
)

// ReadRecordings reads a file of runs in the format that docs/development.md describes.
func ReadRecordings(name string) ([]Run, error) {
	file, err := os.Open(name)
	if err != nil {
		return nil, err
	}
	defer file.Close()
	var r io.Reader = file
	if strings.HasSuffix(name, ".gz") {
		if r, err = gzip.NewReader(file); err != nil {
			return nil, err
		}
	}

	var runs []Run
	for in := json.NewDecoder(unicode.UTF8BOM.NewDecoder().Reader(r)); ; {
		var rec struct {
			Shape, Source, Session, Model string
			Rate, Low, High               float64
			Responses                     []recordedResponse
		}
		err := in.Decode(&rec)
		run := Run{
			Shape: cmp.Or(rec.Shape, rec.Source+" "+rec.Model), Session: rec.Session, Model: rec.Model,
			Low: cmp.Or(rec.Low, rec.Rate), High: cmp.Or(rec.High, rec.Rate),
		}
		switch {
		case errors.Is(err, io.EOF):
			return runs, nil
		case err != nil:
			return nil, fmt.Errorf("run %d: %w", len(runs)+1, err)
		case run.Low < 0 || run.High < run.Low || run.Low == 0 && run.High > 0:
			return nil, fmt.Errorf("run %d: give a rate above zero, or a low and a high in that order", len(runs)+1)
		}
		for _, response := range rec.Responses {
			run.Responses = append(run.Responses, response.stream())
		}
		runs = append(runs, run)
	}
}

type recordedResponse struct {
	End               float64
	Output, Reasoning int64
	Opens, Deltas     []recordedEvent
}

func (r recordedResponse) stream() speed.Stream {
	s := speed.Stream{End: milliseconds(r.End), Output: r.Output, Reasoning: r.Reasoning}
	for _, d := range r.Deltas {
		if d.Size > 0 {
			// Only a call that follows another has to be marked.
			d.Call = d.Kind == speed.Tool && (d.Call || len(s.Deltas) == 0 || s.Deltas[len(s.Deltas)-1].Kind != speed.Tool)
			s.Deltas = append(s.Deltas, speed.Delta(d))
		}
	}
	if len(r.Opens) > 0 && r.Opens[0].Kind == speed.Thinking {
		s.Opened = r.Opens[0].At
		if len(r.Opens) > 1 {
			s.Closed = r.Opens[1].At
		}
	}
	return s
}

// A recordedEvent is a delta or, with no size, the opening of a block.
type recordedEvent speed.Delta

func (e *recordedEvent) UnmarshalJSON(data []byte) error {
	var (
		ms   float64
		name string
	)
	if err := json.Unmarshal(data, &[]any{&ms, &name, &e.Size, &e.Call}); err != nil {
		return err
	}
	kind, ok := map[string]speed.Kind{"text": speed.Text, "thinking": speed.Thinking, "tool": speed.Tool}[name]
	if !ok || e.Size < 0 {
		return fmt.Errorf(`%s is not like [402.1, "text", 4]`, data)
	}
	e.At, e.Kind = milliseconds(ms), kind
	return nil
}

func milliseconds(ms float64) time.Duration { return duration(ms / 1000) }
