package leafmint

import (
	"math"
	"strconv"
	"sync/atomic"
	"time"
	"unsafe"
)

// forever is both a length of time and a moment that never comes.
const forever = time.Duration(math.MaxInt64)

var epoch = time.Now()

// now reads the monotonic clock.
func now() time.Duration { return time.Since(epoch) }

// A run is some IDs of one lease: consecutive ones from start, or else those listed.
type run struct {
	start   int64
	count   int64
	ids     []int64
	texts   []string
	staleAt time.Duration
}

func (r *run) id(index int64) int64 {
	if r.ids != nil {
		return r.ids[index]
	}
	return r.start + index
}

func (r *run) text(index int64) string {
	if r.texts != nil {
		return r.texts[index]
	}
	return strconv.FormatInt(r.id(index), 10)
}

func (r run) slice(from, to int64) run {
	r.start += from
	r.count = to - from
	if r.ids != nil {
		r.ids = r.ids[from:to]
	}
	if r.texts != nil {
		r.texts = r.texts[from:to]
	}
	return r
}

// A hand is the run that callers count through with no lock. Each index goes to the one caller that adds it.
type hand struct {
	run
	// The count if the IDs are consecutive and never go stale, and otherwise 0.
	simple int64
	// Alone in its cache line, so that counting does not slow down the reading of the run.
	_     [64]byte
	taken atomic.Int64
	_     [56]byte
}

// A handSlot is an atomic.Pointer[hand] whose Load is inlined by Go 1.19 too.
type handSlot struct{ pointer unsafe.Pointer }

func (s *handSlot) Load() *hand { return (*hand)(atomic.LoadPointer(&s.pointer)) }

func (s *handSlot) Store(h *hand) { atomic.StorePointer(&s.pointer, unsafe.Pointer(h)) }

func newHand(r run) *hand {
	if r.ids == nil && r.staleAt == forever {
		return &hand{run: r, simple: r.count}
	}
	return &hand{run: r}
}

// claim gives an index that is now the caller's alone.
func (h *hand) claim() int64 { return h.taken.Add(1) - 1 }

// holds reports whether a claimed index has an ID that may be used.
func (h *hand) holds(index int64) bool {
	return index < h.count && (h.staleAt == forever || now() < h.staleAt)
}

// seal claims all that is left.
func (h *hand) seal() run {
	return h.slice(least(h.taken.Swap(h.count), h.count), h.count)
}

// A shelf holds runs, oldest first.
type shelf struct {
	runs []run
	size int64
	// No run goes stale before this.
	firstStaleAt time.Duration
}

func (s *shelf) add(r run) {
	s.runs = append(s.runs, r)
	s.size += r.count
	s.firstStaleAt = least(s.firstStaleAt, r.staleAt)
}

func (s *shelf) putBack(runs []run) {
	for _, r := range runs {
		s.add(r)
	}
	copy(s.runs[len(runs):], s.runs)
	copy(s.runs, runs)
}

// cut removes up to most IDs from the first run.
func (s *shelf) cut(most int64) run {
	first := s.runs[0]
	count := least(most, first.count)
	s.size -= count
	if count < first.count {
		s.runs[0] = first.slice(count, first.count)
	} else {
		s.runs[0], s.runs = run{}, s.runs[1:]
	}
	return first.slice(0, count)
}

func (s *shelf) dropStale() {
	at := now()
	if at < s.firstStaleAt {
		return
	}
	runs := s.runs
	*s = shelf{firstStaleAt: forever}
	for _, r := range runs {
		if at < r.staleAt {
			s.add(r)
		}
	}
}

// lastsUntil gives the moment at which fewer than count IDs will be left, if none is taken.
func (s *shelf) lastsUntil(count int64) time.Duration {
	for i := len(s.runs) - 1; i >= 0 && count <= s.size; i-- {
		if count -= s.runs[i].count; count <= 0 {
			return s.runs[i].staleAt
		}
	}
	return 0
}

func least[T ~int64](a, b T) T {
	if a < b {
		return a
	}
	return b
}

func greatest[T ~int64](a, b T) T {
	if a > b {
		return a
	}
	return b
}
