package leafmint

import (
	"container/list"
	"context"
	"errors"
	"time"

	"google.golang.org/grpc/codes"
)

const maxWaiters = 1_000_000

// A waiter is a call that needs missing more IDs, or else a stock of level.
type waiter struct {
	count, missing, level int64
	runs                  []run
	// It was waiting when the lease under way was asked for, so it may have that lease however old.
	early    bool
	servedAt time.Duration
	place    *list.Element
	done     chan struct{}
	err      *Error
}

func (w *waiter) receive(runs []run) {
	for _, r := range runs {
		w.runs, w.missing, w.servedAt = append(w.runs, r), w.missing-r.count, now()
	}
}

// await runs with no lock. The client's timeout is for an outage, so it starts again while a large call makes progress.
func (s *stock) await(ctx context.Context, w *waiter) *Error {
	timer := time.NewTimer(s.timeout)
	defer timer.Stop()
	if _, bounded := ctx.Deadline(); bounded {
		timer.Stop()
	}
	for {
		select {
		case <-w.done:
			return w.err
		case <-ctx.Done():
			s.mu.Lock()
			s.giveUp(w, ctx.Err())
		case <-timer.C:
			s.mu.Lock()
			if idle := now() - w.servedAt; idle < s.timeout {
				timer.Reset(s.timeout - idle)
			} else {
				s.giveUp(w, context.DeadlineExceeded)
			}
		}
		s.mu.Unlock()
	}
}

// Every method from here on needs the lock.

func (s *stock) enqueue(ctx context.Context, w *waiter) {
	w.done, w.place, w.servedAt = make(chan struct{}), s.waiters.PushBack(w), now()
	switch refusal := s.backoff.refusal(); {
	case s.closed != nil:
		s.settle(w, s.closed)
	case w.level > 0 && s.strict:
		s.settle(w, errUnstockable)
	case ctx.Err() != nil:
		s.giveUp(w, ctx.Err())
	case refusal != nil:
		s.settle(w, refusal)
	case s.waiters.Len() > maxWaiters:
		s.settle(w, newError(codes.ResourceExhausted, "%d calls are already waiting for IDs", maxWaiters))
	}
	s.refill(false)
}

func (s *stock) giveUp(w *waiter, cause error) {
	switch {
	case errors.Is(cause, context.Canceled):
		s.settle(w, newError(codes.Canceled, "the call was canceled").because(cause))
	case s.backoff.failure != nil:
		s.settle(w, s.backoff.failure.because(cause))
	default:
		s.settle(w, newError(codes.DeadlineExceeded, "no ID came in time").because(cause))
	}
}

// settle ends a wait. A call that fails takes no IDs. Settling it again does nothing.
func (s *stock) settle(w *waiter, err *Error) {
	if w.place == nil {
		return
	}
	if err != nil && len(w.runs) > 0 {
		s.tidy()
		s.putBack(w.runs...)
	}
	s.waiters.Remove(w.place)
	w.place, w.err = nil, err
	close(w.done)
}

func (s *stock) rejectAll(err *Error) {
	s.eachWaiter(func(w *waiter) { s.settle(w, err) })
}

// eachWaiter goes from the oldest, and lets visit settle the one that it is given.
func (s *stock) eachWaiter(visit func(*waiter)) {
	for place := s.waiters.Front(); place != nil; {
		w := place.Value.(*waiter)
		place = place.Next()
		visit(w)
	}
}
