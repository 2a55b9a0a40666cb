package bridge

import (
	"context"
	"fmt"
	"sync/atomic"

	"pi-metrics/internal/export"
	"pi-metrics/internal/run"
	"pi-metrics/internal/usage"
)

// A sender exports runs while the config says so.
type sender struct {
	version string
	out     *writer

	on       bool
	exporter *export.Exporter
	queue    queue
	unsent   atomic.Bool
}

func (s *sender) enable(on bool) {
	if on = on && !export.Disabled(); on && s.exporter == nil {
		var err error
		if s.exporter, err = export.New(context.Background(), s.version); err != nil {
			s.warn(err)
		} else {
			s.out.send(exporting, "")
		}
	}
	s.on = on && s.exporter != nil
}

func (s *sender) addCharge(c usage.Charge) {
	if s.on {
		s.exporter.AddCharge(context.Background(), c)
		s.unsent.Store(true)
	}
}

func (s *sender) addRun(r *run.Record) {
	if s.on {
		s.exporter.AddRun(context.Background(), r)
		s.unsent.Store(true)
		s.flush()
	}
}

func (s *sender) flush() {
	if !s.on {
		return
	}
	s.queue.flush(func() {
		if !s.unsent.Swap(false) {
			return
		}
		if err := s.exporter.Send(context.Background()); err != nil {
			s.unsent.Store(true)
			s.warn(err)
		}
	})
}

func (s *sender) warn(err error) {
	s.out.warn("export", fmt.Sprintf(`Metrics could not be exported: %.300v. Check the collector and OTEL_EXPORTER_OTLP_ENDPOINT, or remove "otlp" from pi-metrics.json.`, err))
}
