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
		r, err = gzip.NewReader(file)
		if err != nil {
			return nil, err
		}
	}

	var runs []Run
	in := json.NewDecoder(unicode.UTF8BOM.NewDecoder().Reader(r))
	for {
		run, err := readRun(in)
		if errors.Is(err, io.EOF) {
			return runs, nil
		}
		if err != nil {
			return nil, fmt.Errorf("run %d: %w", len(runs)+1, err)
		}
		runs = append(runs, run)
	}
}

func readRun(in *json.Decoder) (Run, error) {
	var recorded struct {
		Shape, Source, Session, Model string
		Rate, Low, High               float64
		Responses                     []recordedResponse
	}
	if err := in.Decode(&recorded); err != nil {
		return Run{}, err
	}
	run := Run{
		Shape:   cmp.Or(recorded.Shape, recorded.Source+" "+recorded.Model),
		Session: recorded.Session,
		Model:   recorded.Model,
		Low:     cmp.Or(recorded.Low, recorded.Rate),
		High:    cmp.Or(recorded.High, recorded.Rate),
	}
	hasNoBounds := run.Low == 0 && run.High == 0
	hasValidBounds := 0 < run.Low && run.Low <= run.High
	if !hasNoBounds && !hasValidBounds {
		return Run{}, errors.New("give a rate above zero, or a low and a high in that order")
	}
	for _, response := range recorded.Responses {
		run.Responses = append(run.Responses, response.stream())
	}
	return run, nil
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
			// A recording has to mark the start of a call only if it follows another call.
			followsCall := len(s.Deltas) > 0 && s.Deltas[len(s.Deltas)-1].Kind == speed.Tool
			d.Call = d.Kind == speed.Tool && (d.Call || !followsCall)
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

var kindsByName = map[string]speed.Kind{"text": speed.Text, "thinking": speed.Thinking, "tool": speed.Tool}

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
	kind, ok := kindsByName[name]
	if !ok || e.Size < 0 {
		return fmt.Errorf(`%s is not like [402.1, "text", 4]`, data)
	}
	e.At = milliseconds(ms)
	e.Kind = kind
	return nil
}

func milliseconds(ms float64) time.Duration { return duration(ms / 1000) }
