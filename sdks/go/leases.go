package leafmint

import (
	"context"
	"encoding/binary"
	"fmt"
	"math"
	"strings"
	"sync/atomic"
	"time"

	"google.golang.org/grpc/codes"

	"leafmint/leafmintv1"
)

const (
	segment          = "segment"
	snowflake        = "snowflake"
	idBytes          = 8
	standbyCheckTime = 5 * time.Second
)

// A lease is what a server gave, and how long after asking it may be kept.
type lease struct {
	runs []run
	keep time.Duration
	// None of this key's IDs may be kept.
	strict bool
}

// leases makes the calls behind one source. No reply is used before its origin has been checked.
type leases struct {
	servers *servers
	tally   *tally
	user    supply
	subject *leafmintv1.DescribeRequest
	// All keys of a mode that are not regional stand or fall together.
	ofMode, ofKey *origins
	describedAt   time.Duration
	strict        atomic.Bool
}

func newLeases(servers *servers, ofMode *origins, tally *tally, user supply) *leases {
	// The servers judge a key, but one that is not UTF-8 could not be sent to them.
	subject := &leafmintv1.DescribeRequest{Appkey: strings.ToValidUTF8(tally.name.Key, "?")}
	if tally.name.Mode == snowflake {
		subject.Mode = leafmintv1.Mode_MODE_SNOWFLAKE
	}
	ofKey := &origins{subject: fmt.Sprintf("IDs of %q", tally.name.Key)}
	return &leases{servers: servers, tally: tally, user: user, subject: subject, ofMode: ofMode, ofKey: ofKey}
}

// lease gives at most count IDs. immediate promises that none will be kept, and without it a strict key gives none.
func (l *leases) lease(count int64, immediate bool) (lease, *Error) {
	// All servers are asked first, so that a conflict between them shows before any ID is used.
	if l.describedAt == 0 {
		if err := l.servers.askAll(l.counted(l.describe)); err != nil {
			return lease{}, err
		}
		l.describedAt = now()
	}
	// No lease would show a conflict with another region, though another process may be drawing from it.
	if now()-l.describedAt >= standbyCheckTime && l.servers.hasStandby() {
		l.describedAt = now()
		go l.servers.askAll(l.counted(l.describe))
	}
	got := lease{strict: l.strict.Load()}
	if got.strict && !immediate {
		return got, nil
	}
	request := &leafmintv1.LeaseRequest{
		Mode: l.subject.Mode, Appkey: l.subject.Appkey, Count: count, Immediate: immediate, AcceptPacked: true, WithText: true,
	}
	err := l.servers.askAny(l.counted(func(ctx context.Context, s *server) *Error {
		return l.leaseFrom(ctx, s, request, &got)
	}))
	return got, err
}

func (l *leases) describe(ctx context.Context, s *server) *Error {
	reply, err := s.ids.Describe(ctx, l.subject)
	if err != nil {
		return s.explain(err)
	}
	if err := l.check(s, reply.Origin); err != nil {
		return err
	}
	l.strict.Store(reply.Strict)
	return nil
}

func (l *leases) leaseFrom(ctx context.Context, s *server, request *leafmintv1.LeaseRequest, got *lease) *Error {
	askedAt := now()
	reply, err := s.ids.Lease(ctx, request)
	if err != nil {
		return s.explain(err)
	}
	if err := l.check(s, reply.Origin); err != nil {
		return err
	}
	runs, count := runsIn(reply)
	if count == 0 {
		return newError(codes.Internal, "%s sent a lease that makes no sense", s.address)
	}
	got.runs, got.keep = runs, forever
	if reply.KeepMs != nil && *reply.KeepMs < forever.Milliseconds() {
		got.keep = time.Duration(*reply.KeepMs) * time.Millisecond
	}
	l.tally.record(Event{Type: EventLease, Address: s.address, Count: count, Took: now() - askedAt})
	return nil
}

func (l *leases) check(s *server, origin *leafmintv1.Origin) *Error {
	if err := l.servers.checkFleet(s, origin); err != nil {
		return err
	}
	if origin.KeyDefinition == "" {
		if err := l.ofMode.check(l.user, s.address, origin); err != nil {
			return err
		}
	}
	return l.ofKey.check(l.user, s.address, origin)
}

// counted makes sure of the server first, and records a failure.
func (l *leases) counted(ask call) call {
	return func(ctx context.Context, s *server) *Error {
		err := l.servers.admit(ctx, s)
		if err == nil {
			err = ask(ctx, s)
		}
		if err != nil && err != errClosed {
			l.tally.record(Event{Type: EventFailure, Address: s.address, Err: err})
		}
		return err
	}
}

// runsIn gives the IDs of a reply and their number, which is 0 if the reply is malformed.
func runsIn(reply *leafmintv1.LeaseResponse) (runs []run, count int64) {
	if packed := reply.PackedIds; len(packed) > 0 {
		if len(packed)%idBytes != 0 {
			return nil, 0
		}
		ids := make([]int64, len(packed)/idBytes)
		for i := range ids {
			ids[i] = int64(binary.LittleEndian.Uint64(packed[i*idBytes:]))
		}
		count = int64(len(ids))
		runs = []run{{count: count, ids: ids}}
	}
	for _, r := range reply.Ranges {
		if r.Start < 0 || r.Count < 1 || r.Count-1 > math.MaxInt64-r.Start {
			return nil, 0
		}
		runs, count = append(runs, run{start: r.Start, count: r.Count}), count+r.Count
	}
	if reply.TextLines != "" {
		texts := strings.Split(reply.TextLines, "\n")
		if int64(len(texts)) != count+1 {
			return nil, 0
		}
		for i := range runs {
			runs[i].texts, texts = texts[:runs[i].count], texts[runs[i].count:]
		}
	}
	return runs, count
}
