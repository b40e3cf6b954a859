// Package leafmint draws IDs that never repeat from Leafmint's servers.
//
// Make one [Client] for the process, and keep it. It leases IDs in the background, and each [Source] hands them out
// from memory:
//
//	client, err := leafmint.NewClient(leafmint.Config{Addresses: []string{"127.0.0.1:7410"}})
//	if err != nil {
//		return err
//	}
//	defer client.Close()
//	id, err := client.Segment("order").Next(ctx)
//
// A call waits only when the stock is empty, and then the client tries every server until the call's deadline. Every
// failure is an [Error], which errors.Is matches by its code, as with [ErrNotFound]. IDs that are in stock at Close are
// never issued. Unit tests can use [NewFake].
package leafmint

import (
	"crypto/tls"
	"sync"
	"time"

	"google.golang.org/grpc/codes"
)

const (
	defaultTimeout = 10 * time.Second
	maxKeys        = 1_000_000
)

// Config says how to reach the servers. Only Addresses is required.
type Config struct {
	// Addresses are 1 to 1,000 servers, each as host:port. They must share their stores, or be regions of one ID space.
	Addresses []string
	// Fleet is the ID that `leafmint init` printed, or one for each region. A server of any other fleet is not used.
	Fleet []string
	// Token is a bearer token, sent with every call.
	Token string
	// TLS turns TLS on. An empty config trusts the system's authorities.
	TLS *tls.Config
	// Timeout is how long a call waits if its context has no deadline. It is 10 s by default.
	Timeout time.Duration
	// OnEvent is told of each lease, wait and failure, from many goroutines. It should return quickly.
	OnEvent func(Event)
}

// Client is a client of one Leafmint service. Any number of goroutines may share it.
type Client struct {
	newSupply  func(*Source) supply
	disconnect func()
	onEvent    func(Event)
	// Reading takes no lock, so callers need not keep their sources.
	sources sync.Map

	mu     sync.Mutex
	all    []*Source
	closed bool
}

// NewClient checks the config. It does not wait for any server.
func NewClient(config Config) (*Client, error) {
	if config.Timeout < 0 {
		return nil, newError(codes.InvalidArgument, "the timeout must not be negative (got %v)", config.Timeout)
	}
	if config.Timeout == 0 {
		config.Timeout = defaultTimeout
	}
	servers, err := newServers(config)
	if err != nil {
		return nil, err
	}
	byMode := map[string]*origins{segment: {subject: "segment IDs"}, snowflake: {subject: "snowflake IDs"}}
	newSupply := func(source *Source) supply {
		s := &stock{hand: &source.hand, timeout: config.Timeout, keep: forever, demand: demand{since: now()}}
		s.leases = newLeases(servers, byMode[source.tally.name.Mode], &source.tally, s)
		return s
	}
	return &Client{newSupply: newSupply, disconnect: servers.close, onEvent: config.OnEvent}, nil
}

// Segment gives the source of a key's IDs. The same key gives the same source, which leases nothing until it is asked.
func (c *Client) Segment(key string) *Source { return c.source(Name{segment, key}) }

// Snowflake gives the source of Snowflake IDs.
func (c *Client) Snowflake() *Source { return c.source(Name{Mode: snowflake}) }

// Stats gives the figures of every source, for metrics.
func (c *Client) Stats() []Stats {
	var stats []Stats
	c.each(func(source *Source) { stats = append(stats, source.Stats()) })
	return stats
}

// DropStock drops all stock and any lease under way, and ends all warming. Nothing is leased until a source is asked
// again. Call it just before a snapshot of the process, whose copies would otherwise give out the same IDs.
func (c *Client) DropStock() {
	c.each(func(source *Source) { source.supply.drop() })
}

// Close drops the stock and the connections. Waiting and later calls fail with [ErrCanceled]. It always returns nil.
func (c *Client) Close() error {
	c.mu.Lock()
	c.closed = true
	c.mu.Unlock()
	c.each(func(source *Source) { source.supply.close(errClosed) })
	c.disconnect()
	return nil
}

func (c *Client) each(visit func(*Source)) {
	c.mu.Lock()
	all := c.all
	c.mu.Unlock()
	for _, source := range all {
		visit(source)
	}
}

func (c *Client) source(name Name) *Source {
	if known, ok := c.sources.Load(name); ok {
		return known.(*Source)
	}
	c.mu.Lock()
	defer c.mu.Unlock()
	if known, ok := c.sources.Load(name); ok {
		return known.(*Source)
	}
	source := &Source{tally: tally{name: name, listener: c.onEvent}}
	source.hand.Store(&hand{})
	source.supply = c.newSupply(source)
	if len(c.all) >= maxKeys {
		source.supply.close(newError(codes.ResourceExhausted, "one client serves at most %d keys", maxKeys))
		return source
	}
	if c.closed {
		source.supply.close(errClosed)
	}
	c.sources.Store(name, source)
	c.all = append(c.all, source)
	return source
}
