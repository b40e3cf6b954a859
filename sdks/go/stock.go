package leafmint

import (
	"container/list"
	"context"
	"sync"
	"time"

	"google.golang.org/grpc/codes"
)

const (
	// IDs that may be kept for less than this would go stale while a large call gathered them on the shelf.
	longestGathering = time.Minute
	// A hand counts as used once it is dealt, so it is kept small enough not to blur the rate.
	handsPerLease = 32
	// A warm source replaces perishable IDs this long before they go stale.
	renewalLead = 500 * time.Millisecond
)

// A stock is the double buffer of one source, with the calls that wait for it. One lease at a time is under way.
//
// An ID enters when its lease has returned. It leaves under the lock, either to one call or into the hand.
type stock struct {
	hand    *handSlot
	leases  *leases
	timeout time.Duration

	mu      sync.Mutex
	shelf   shelf
	waiters list.List
	demand  demand
	backoff backoff
	// The size of the latest lease, and how long it could be kept.
	leaseSize int64
	keep      time.Duration
	strict    bool
	warmLevel int64
	leasing   bool
	// The lease under way was asked for before the stock was dropped.
	spoiled bool
	timer   *time.Timer
	closed  *Error
}

// tryTake gives exactly count IDs, or says why there are not so many.
func (s *stock) tryTake(count int64) ([]run, *Error) {
	s.mu.Lock()
	defer s.mu.Unlock()
	runs := s.draw(count)
	s.refill(true)
	switch {
	case runs != nil:
		return runs, nil
	case s.closed != nil:
		return nil, s.closed
	case s.strict:
		return nil, errUnstockable
	case s.backoff.failure != nil:
		return nil, s.backoff.failure
	}
	return nil, errEmpty
}

var (
	errEmpty       = newError(codes.Unavailable, "no ID is in stock; warm the source to the largest burst that it must serve")
	errUnstockable = newError(codes.FailedPrecondition, "a strict key's IDs cannot be kept in stock")
)

// take gives exactly count IDs, and waits for them if it must.
func (s *stock) take(ctx context.Context, count int64) ([]run, *Error) {
	s.mu.Lock()
	if runs := s.draw(count); runs != nil {
		s.refill(true)
		s.mu.Unlock()
		return runs, nil
	}
	began, w := now(), &waiter{count: count, missing: count}
	s.enqueue(ctx, w)
	s.mu.Unlock()
	err := s.await(ctx, w)
	s.leases.tally.record(Event{Type: EventWait, Took: now() - began, Err: err.orNil()})
	return w.runs, err
}

func (s *stock) warm(ctx context.Context, level int64) *Error {
	s.mu.Lock()
	s.warmLevel = level
	s.tidy()
	if s.closed == nil && s.shelf.size >= level {
		s.refill(false)
		s.mu.Unlock()
		return nil
	}
	w := &waiter{level: level}
	s.enqueue(ctx, w)
	s.mu.Unlock()
	return s.await(ctx, w)
}

func (s *stock) size() int64 {
	s.mu.Lock()
	defer s.mu.Unlock()
	s.tidy()
	return s.shelf.size
}

// drop forgets every ID that no call has returned yet, and the lease under way. It ends warming.
func (s *stock) drop() {
	s.mu.Lock()
	defer s.mu.Unlock()
	s.empty()
}

// close drops the stock, and fails every waiting and later call.
func (s *stock) close(err *Error) {
	s.mu.Lock()
	defer s.mu.Unlock()
	s.closed = err
	s.empty()
	s.rejectAll(err)
	if s.timer != nil {
		s.timer.Stop()
	}
}

// fetch runs in a goroutine of its own, with no lock.
func (s *stock) fetch(count int64, immediate bool, askedAt time.Duration) {
	got, err := s.leases.lease(count, immediate)
	s.mu.Lock()
	defer s.mu.Unlock()
	if err != nil {
		s.fail(err)
	} else if !s.spoiled {
		s.receive(got, askedAt)
	}
	s.leasing = false
	s.refill(false)
}

// Every method from here on needs the lock.

func (s *stock) draw(count int64) []run {
	// Another caller may just have dealt a hand. Taking it back would send all the others here again.
	if h := s.hand.Load(); count == 1 {
		if index := h.claim(); h.holds(index) {
			return []run{h.slice(index, index+1)}
		}
	}
	s.tidy()
	if s.shelf.size < count {
		return nil
	}
	runs := s.remove(count)
	if count == 1 && s.shelf.size > 0 {
		dealt := newHand(s.shelf.cut(1 + s.leaseSize/handsPerLease))
		s.demand.used += dealt.count
		s.hand.Store(dealt)
	}
	return runs
}

// tidy leaves all usable IDs on the shelf, in order, and no others.
func (s *stock) tidy() {
	if rest := s.hand.Load().seal(); rest.count > 0 {
		s.putBack(rest)
	}
	s.shelf.dropStale()
}

func (s *stock) putBack(runs ...run) {
	before := s.shelf.size
	s.shelf.putBack(runs)
	s.demand.used -= s.shelf.size - before
}

func (s *stock) remove(count int64) (runs []run) {
	s.demand.used += count
	for count > 0 {
		part := s.shelf.cut(count)
		runs = append(runs, part)
		count -= part.count
	}
	return runs
}

func (s *stock) empty() {
	s.tidy()
	s.shelf, s.demand, s.leaseSize, s.warmLevel, s.spoiled = shelf{}, demand{since: now()}, 0, 0, true
	s.eachWaiter(func(w *waiter) { w.runs, w.missing = nil, w.count })
}

// refill asks for a lease if one is needed, or sets the timer for when one will be.
// After a caller drew, it also does so once a tenth of the latest lease is used.
func (s *stock) refill(drew bool) {
	if s.leasing || s.closed != nil {
		return
	}
	s.backoff.forgetIfOutdated()
	at, dueAt := now(), forever
	if s.waiters.Len() > 0 {
		dueAt = 0
	} else if s.warmLevel > 0 && !s.strict {
		if dueAt = s.shelf.lastsUntil(s.warmLevel); dueAt != forever {
			dueAt -= least(renewalLead, s.keep/2)
		}
	}
	low := drew && !s.strict && s.shelf.size <= s.leaseSize-s.leaseSize/10
	if at >= s.backoff.retryAt && (low || at >= dueAt) {
		s.ask()
	} else if dueAt != forever {
		s.wakeAfter(greatest(dueAt, s.backoff.retryAt) - at)
	}
}

func (s *stock) ask() {
	var count int64
	s.eachWaiter(func(w *waiter) { w.early, count = true, count+w.missing })
	if !s.strict {
		count = greatest(0, count-s.shelf.size)
		// A lease that fails may still use up its IDs, so after a failure none are asked for ahead.
		if s.backoff.failure == nil {
			count += s.demand.ahead(s.keep)
		}
		count = greatest(count, greatest(smallestLease, s.warmLevel))
	}
	s.leasing, s.spoiled = true, false
	go s.fetch(least(greatest(count, 1), maxLease), s.strict, now())
}

func (s *stock) wakeAfter(delay time.Duration) {
	if s.timer != nil {
		s.timer.Reset(delay)
		return
	}
	s.timer = time.AfterFunc(delay, func() {
		s.mu.Lock()
		defer s.mu.Unlock()
		s.tidy()
		s.refill(false)
	})
}

// receive shelves a lease, and serves the waiters from it.
func (s *stock) receive(got lease, askedAt time.Duration) {
	s.tidy()
	s.backoff, s.keep, s.strict, s.leaseSize = backoff{}, got.keep, got.strict, 0
	for _, r := range got.runs {
		r.staleAt = askedAt + least(got.keep, forever-askedAt)
		s.shelf.add(r)
		s.leaseSize += r.count
	}
	s.eachWaiter(s.serve)
	s.shelf.dropStale()
}

func (s *stock) serve(w *waiter) {
	if !w.early {
		s.shelf.dropStale()
	}
	switch {
	case w.level > 0 && s.strict:
		s.settle(w, errUnstockable)
	case w.level > 0:
		if s.shelf.lastsUntil(w.level) > now() {
			s.settle(w, nil)
		}
	default:
		w.receive(s.remove(s.shareOf(w)))
		if w.missing == 0 {
			s.settle(w, nil)
		}
	}
}

// shareOf gives a call that cannot be served yet half of a lease, so that it and the smaller calls both make progress.
func (s *stock) shareOf(w *waiter) int64 {
	if s.shelf.size >= w.missing || s.keep < longestGathering {
		return least(w.missing, s.shelf.size)
	}
	return least(s.leaseSize/2, s.shelf.size)
}

func (s *stock) fail(err *Error) {
	s.backoff.fail(err)
	if !err.Retryable() {
		s.rejectAll(err)
	}
}
