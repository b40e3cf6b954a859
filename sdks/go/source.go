package leafmint

import (
	"context"

	"google.golang.org/grpc/codes"
)

const (
	maxLease = 100_000_000
	// Strings take many times the room of numbers.
	maxStrings = 10_000_000
)

// A supply is what a source draws from: the servers, or in a user's unit test a counter.
type supply interface {
	tryTake(count int64) ([]run, *Error)
	take(ctx context.Context, count int64) ([]run, *Error)
	warm(ctx context.Context, level int64) *Error
	size() int64
	drop()
	close(err *Error)
}

// Source gives the IDs of one key, or Snowflake IDs. Any number of goroutines may share it.
//
// A call looks at its context only if it has to wait. With no deadline there, it waits for [Config.Timeout].
type Source struct {
	hand   handSlot
	supply supply
	tally  tally
}

// Next gives an ID. It waits only when the stock is empty.
//
//go:nosplit
func (s *Source) Next(ctx context.Context) (int64, error) {
	h := s.hand.Load()
	index := h.claim()
	if index < h.simple {
		return h.start + index, nil
	}
	return s.finishNext(ctx, h, index)
}

// finishNext is apart so that Next saves nothing on the stack, which its atomic step would have to wait for.
func (s *Source) finishNext(ctx context.Context, h *hand, index int64) (int64, error) {
	if h.holds(index) {
		return h.id(index), nil
	}
	return firstID(s.supply.take(ctx, 1))
}

// NextString is Next as text: a formatted key's format, and for any other the decimal.
func (s *Source) NextString(ctx context.Context) (string, error) {
	h := s.hand.Load()
	if index := h.claim(); h.holds(index) {
		return h.text(index), nil
	}
	return firstText(s.supply.take(ctx, 1))
}

// NextNow gives an ID from stock, and fails rather than wait. Call Warm first.
func (s *Source) NextNow() (int64, error) {
	h := s.hand.Load()
	if index := h.claim(); h.holds(index) {
		return h.id(index), nil
	}
	return firstID(s.supply.tryTake(1))
}

// NextStringNow is NextNow as text.
func (s *Source) NextStringNow() (string, error) {
	return firstText(s.supply.tryTake(1))
}

// Take gives exactly count IDs, from 1 to 100,000,000.
func (s *Source) Take(ctx context.Context, count int) ([]int64, error) {
	return collect(ctx, s, count, maxLease, (*run).id)
}

// TakeStrings gives exactly count IDs as text, from 1 to 10,000,000.
func (s *Source) TakeStrings(ctx context.Context, count int) ([]string, error) {
	return collect(ctx, s, count, maxStrings, (*run).text)
}

// Warm waits until count IDs are in stock, and from then on keeps that many there, replacing any that go stale.
func (s *Source) Warm(ctx context.Context, count int) error {
	if err := checkCount(count, maxLease); err != nil {
		return err
	}
	return s.supply.warm(ctx, int64(count)).orNil()
}

// Stats gives this source's figures, for metrics.
func (s *Source) Stats() Stats {
	t := &s.tally
	return Stats{t.name, s.supply.size(), t.leases.Load(), t.leased.Load(), t.waits.Load(), t.failures.Load()}
}

func firstID(runs []run, err *Error) (int64, error) {
	if err != nil {
		return 0, err
	}
	return runs[0].id(0), nil
}

func firstText(runs []run, err *Error) (string, error) {
	if err != nil {
		return "", err
	}
	return runs[0].text(0), nil
}

func collect[T any](ctx context.Context, s *Source, count, most int, read func(*run, int64) T) ([]T, error) {
	if err := checkCount(count, most); err != nil {
		return nil, err
	}
	runs, err := s.supply.take(ctx, int64(count))
	if err != nil {
		return nil, err
	}
	all := make([]T, 0, count)
	for i := range runs {
		for index := int64(0); index < runs[i].count; index++ {
			all = append(all, read(&runs[i], index))
		}
	}
	return all, nil
}

func checkCount(count, most int) error {
	if count < 1 || count > most {
		return newError(codes.InvalidArgument, "count must be from 1 to %d (got %d)", most, count)
	}
	return nil
}
