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
//
// A subagent may export its own usage, which its parent then reports again in a
// tool's result. So a subagent leaves a receipt for each charge, and the parent
// exports only the reported usage that has no receipt.
type sender struct {
	version string
	out     *writer

	enabled   bool
	exporter  *export.Exporter
	hasUnsent atomic.Bool
	sendQueue queue // Only the jobs of receiptQueue add to it.

	receipts      *export.Receipts
	receiptQueue  queue // It is separate because a slow collector holds up sendQueue.
	mayBeSubagent bool
	reported      []usage.Charge // what tools and extensions have reported since the last flush
}

func newSender(version string, s session, out *writer) *sender {
	self := family.Candidate{Files: []family.File{family.FileOf(s.File, s.Parent, family.NoFiles)}, Began: s.Began}
	return &sender{version: version, out: out, receipts: export.NewReceipts(self), mayBeSubagent: !s.UI || s.Parent != ""}
}

func (s *sender) setEnabled(configured bool) {
	wanted := configured && !export.Disabled()
	if wanted && s.exporter == nil {
		var err error
		s.exporter, err = export.New(context.Background(), s.version)
		if err != nil {
			s.warn(err)
		}
	}
	s.enabled = wanted && s.exporter != nil
}

// leaveReceipt tells any parent that this session will export c. It cannot wait
// for the run's end, because the parent may report the usage before that.
func (s *sender) leaveReceipt(c usage.Charge) {
	if s.enabled && s.mayBeSubagent {
		s.receiptQueue.add(func() { s.receipts.Leave(c) })
	}
}

// addCharge adds usage that is not a response of this session.
func (s *sender) addCharge(c usage.Charge) {
	if !s.enabled {
		return
	}
	s.leaveReceipt(c)
	if c.Source.IsReport() {
		s.reported = append(s.reported, c)
		return
	}
	s.exporter.AddCharge(context.Background(), c)
	s.hasUnsent.Store(true)
}

func (s *sender) addRun(r *run.Record) {
	if !s.enabled {
		return
	}
	s.exporter.AddRun(context.Background(), r)
	s.hasUnsent.Store(true)
	s.flush()
}

// flush sends all that was added, in the background.
func (s *sender) flush() {
	if !s.enabled {
		return
	}
	reported := s.reported
	s.reported = nil
	s.receiptQueue.add(func() {
		for _, c := range s.receipts.WithoutReceipt(reported) {
			s.exporter.AddCharge(context.Background(), c)
			s.hasUnsent.Store(true)
		}
		s.sendQueue.addUnlessWaiting(s.send)
	})
}

func (s *sender) send() {
	hadUnsent := s.hasUnsent.Swap(false)
	if !hadUnsent {
		return
	}
	err := s.exporter.Send(context.Background())
	if err != nil {
		s.hasUnsent.Store(true)
		s.warn(err)
	}
}

// wait returns when all that was flushed has been sent, or ctx is done.
func (s *sender) wait(ctx context.Context) {
	s.receiptQueue.wait(ctx)
	// After a timeout a receipt job may still be adding to sendQueue, which is then not safe to use.
	if ctx.Err() == nil {
		s.sendQueue.wait(ctx)
	}
}

func (s *sender) warn(err error) {
	s.out.warn("export", fmt.Sprintf(`Metrics could not be exported: %.300v. Check the collector and OTEL_EXPORTER_OTLP_ENDPOINT, or remove "otlp" from pi-metrics.json.`, err))
}
