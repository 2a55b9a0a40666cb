package bridge

import (
	"context"
	"fmt"
	"sync/atomic"

	"pi-metrics/internal/export"
	"pi-metrics/internal/family"
	"pi-metrics/internal/run"
	"pi-metrics/internal/usage"
)

// A sender exports runs while the config says so.
type sender struct {
	version string
	out     *writer

	on       bool
	exporter *export.Exporter
	sending  queue // only the jobs of books add to it
	unsent   atomic.Bool

	// Receipts have a queue of their own, since a collector may keep the other waiting.
	receipts   *export.Receipts
	books      queue
	mayBeChild bool
	claims     []usage.Charge // since the last flush
}

func newSender(version string, s session, out *writer) *sender {
	self := family.Candidate{Handle: family.Handle(s.File), Origin: family.Handle(s.Parent), Began: s.Began}
	self.Folder = family.Folder(s.File, func(string) bool { return false })
	return &sender{version: version, out: out, receipts: export.NewReceipts(self), mayBeChild: !s.UI || s.Parent != ""}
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

// promise tells any parent of usage that this session will export. The parent may
// report it before this session's run has ended.
func (s *sender) promise(c usage.Charge) {
	if s.on && s.mayBeChild {
		s.books.add(func() { s.receipts.Leave(c) })
	}
}

func (s *sender) addCharge(c usage.Charge) {
	switch s.promise(c); {
	case s.on && c.Source.Claims():
		s.claims = append(s.claims, c)
	case s.on:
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
	claims := s.claims
	s.claims = nil
	s.books.add(func() {
		for _, c := range s.receipts.Uncovered(claims) {
			s.exporter.AddCharge(context.Background(), c)
			s.unsent.Store(true)
		}
		s.sending.flush(s.send)
	})
}

func (s *sender) send() {
	if !s.unsent.Swap(false) {
		return
	}
	if err := s.exporter.Send(context.Background()); err != nil {
		s.unsent.Store(true)
		s.warn(err)
	}
}

// wait returns when all that was flushed has been sent, or ctx is done.
func (s *sender) wait(ctx context.Context) {
	if s.books.wait(ctx); ctx.Err() == nil {
		s.sending.wait(ctx)
	}
}

func (s *sender) warn(err error) {
	s.out.warn("export", fmt.Sprintf(`Metrics could not be exported: %.300v. Check the collector and OTEL_EXPORTER_OTLP_ENDPOINT, or remove "otlp" from pi-metrics.json.`, err))
}
