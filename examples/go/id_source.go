package main

import (
	"context"
	_ "embed"
	"errors"
	"sync"
	"time"

	"google.golang.org/grpc"
	"google.golang.org/grpc/metadata"
	"google.golang.org/grpc/resolver"
	"google.golang.org/grpc/resolver/manual"
	"google.golang.org/protobuf/proto"

	"example.com/orders/leafmintv1"
)

// Aim at about ten seconds of demand. What is unused when the process ends leaves a gap.
const leaseSize = 10_000

//go:embed service-config.json
var serviceConfig string

// ErrOriginChanged is final: the source hands out no more IDs.
var ErrOriginChanged = errors.New("the servers use different stores, so their IDs can repeat")

// Connect returns a connection that balances and retries over servers given as host:port.
func Connect(addresses []string) (*grpc.ClientConn, error) {
	var state resolver.State
	for _, address := range addresses {
		state.Addresses = append(state.Addresses, resolver.Address{Addr: address})
	}
	servers := manual.NewBuilderWithScheme("leafmint")
	servers.InitialState(state)
	target := "leafmint:///servers"
	if len(addresses) == 1 {
		target = "dns:///" + addresses[0]
	}
	return grpc.Dial(target,
		grpc.WithResolvers(servers),
		grpc.WithDefaultServiceConfig(serviceConfig),
		grpc.WithBackoffMaxDelay(time.Second),
		grpc.WithInsecure())
}

// IDSource hands out one key's IDs from memory, and keeps the next lease on its way.
// It is safe for concurrent use.
type IDSource struct {
	lease func() (*leafmintv1.LeaseResponse, error)

	mu     sync.Mutex
	origin *leafmintv1.Origin
	stock  []*leafmintv1.Range
	ahead  *pendingLease
}

type pendingLease struct {
	done  chan struct{}
	reply *leafmintv1.LeaseResponse
	err   error
}

// NewIDSource returns a source that leases until ctx ends. The token may be empty.
func NewIDSource(ctx context.Context, conn *grpc.ClientConn, key, token string) *IDSource {
	if token != "" {
		ctx = metadata.AppendToOutgoingContext(ctx, "authorization", "Bearer "+token)
	}
	client := leafmintv1.NewIdServiceClient(conn)
	s := &IDSource{lease: func() (*leafmintv1.LeaseResponse, error) {
		return client.Lease(ctx, &leafmintv1.LeaseRequest{Appkey: key, Count: leaseSize})
	}}
	s.leaseAhead()
	return s
}

// Next returns an ID. It waits only when the stock is empty.
func (s *IDSource) Next() (int64, error) {
	s.mu.Lock()
	defer s.mu.Unlock()
	if len(s.stock) == 0 {
		if err := s.refill(); err != nil {
			return 0, err
		}
	}
	// Count down, because Start + Count can be 2^63, which overflows.
	first := s.stock[0]
	id := first.Start
	if first.Count--; first.Count == 0 {
		s.stock = s.stock[1:]
	} else {
		first.Start++
	}
	return id, nil
}

func (s *IDSource) refill() error {
	select {
	case <-s.ahead.done:
		// A lease that failed while nobody waited for it says nothing about now.
		if s.ahead.err != nil {
			s.leaseAhead()
		}
	default:
	}
	<-s.ahead.done
	if s.ahead.err != nil {
		return s.ahead.err
	}
	reply := s.ahead.reply
	if s.origin == nil {
		s.origin = reply.Origin
	}
	// The refused lease stays where it is, so every later call is refused too.
	if !proto.Equal(reply.Origin, s.origin) {
		return ErrOriginChanged
	}
	s.stock = reply.Ranges
	s.leaseAhead()
	return nil
}

func (s *IDSource) leaseAhead() {
	pending := &pendingLease{done: make(chan struct{})}
	s.ahead = pending
	go func() {
		defer close(pending.done)
		pending.reply, pending.err = s.lease()
	}()
}
