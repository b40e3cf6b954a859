package leafmint

import (
	"context"
	"math"
	"sync"
	"sync/atomic"

	"google.golang.org/grpc/codes"
)

// Too large for a float64, as real Snowflake IDs are, so that code which rounds them fails its tests.
const firstFakeSnowflakeID = 1<<60 + 1

// FakeKey describes one key of a [Fake].
type FakeKey struct {
	// Start is the first ID. It is 1 by default.
	Start int64
	// Format stands in for a formatted key's template.
	Format func(id int64) string
}

// Fake is a Client for unit tests, with no server. Every key exists and counts up in memory, so two fakes repeat each
// other. Pass its Client field to the code under test.
type Fake struct {
	*Client
	failure atomic.Pointer[Error]
}

// NewFake makes a Fake. Only keys that need a start or a format have to be listed.
func NewFake(keys map[string]FakeKey) *Fake {
	fake := &Fake{}
	fake.Client = &Client{disconnect: func() {}, newSupply: func(source *Source) supply {
		key := keys[source.tally.name.Key]
		if source.tally.name.Mode == snowflake {
			key = FakeKey{Start: firstFakeSnowflakeID}
		}
		return &counter{fake: fake, format: key.Format, last: greatest(key.Start, 1) - 1}
	}}
	return fake
}

// FailWith makes every draw fail with this code, until it is called with codes.OK.
func (f *Fake) FailWith(code codes.Code) {
	f.failure.Store(newError(code, "the fake client was told to fail with %v", code))
}

// A counter makes each ID as it is drawn, so it has no stock.
type counter struct {
	fake   *Fake
	format func(int64) string
	mu     sync.Mutex
	last   int64
	closed *Error
}

func (c *counter) tryTake(count int64) ([]run, *Error) {
	c.mu.Lock()
	defer c.mu.Unlock()
	if c.closed != nil {
		return nil, c.closed
	}
	if failure := c.fake.failure.Load(); failure != nil && failure.Code != codes.OK {
		return nil, failure
	}
	if count > math.MaxInt64-c.last {
		return nil, newError(codes.OutOfRange, "the key has too few IDs left")
	}
	ids := run{start: c.last + 1, count: count}
	c.last += count
	for index := int64(0); c.format != nil && index < count; index++ {
		ids.texts = append(ids.texts, c.format(ids.id(index)))
	}
	return []run{ids}, nil
}

func (c *counter) take(_ context.Context, count int64) ([]run, *Error) { return c.tryTake(count) }

func (c *counter) warm(context.Context, int64) *Error {
	_, err := c.tryTake(0)
	return err
}

func (c *counter) size() int64 { return 0 }

func (c *counter) drop() {}

func (c *counter) close(err *Error) {
	c.mu.Lock()
	defer c.mu.Unlock()
	c.closed = err
}
