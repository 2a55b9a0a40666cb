package bridge

import (
	"context"
	"sync/atomic"
)

// A queue does jobs in order, in the background. The zero value is ready to use.
type queue struct {
	last      chan struct{} // closed when the last job is done
	isWaiting atomic.Bool   // a job of addUnlessWaiting has not started yet
}

// addUnlessWaiting is for a job that handles all that has gathered by the time
// it starts. If one such job is still waiting, a second would find nothing to do.
func (q *queue) addUnlessWaiting(job func()) {
	alreadyWaiting := q.isWaiting.Swap(true)
	if alreadyWaiting {
		return
	}
	q.add(func() {
		q.isWaiting.Store(false)
		job()
	})
}

func (q *queue) add(job func()) {
	previous := q.last
	done := make(chan struct{})
	q.last = done
	go func() {
		defer close(done)
		if previous != nil {
			<-previous
		}
		job()
	}()
}

// drained returns a channel that is closed when the jobs added so far are done.
func (q *queue) drained() <-chan struct{} {
	if q.last == nil {
		q.add(func() {})
	}
	return q.last
}

// wait returns when the jobs added so far are done, or ctx is.
func (q *queue) wait(ctx context.Context) {
	select {
	case <-q.drained():
	case <-ctx.Done():
	}
}
