package leafmint

import (
	"context"
	"regexp"
	"sort"
	"strings"
	"sync"
	"time"

	"google.golang.org/grpc/codes"
	"google.golang.org/grpc/metadata"

	"leafmint/leafmintv1"
)

const (
	maxAddresses = 1_000
	// One try on one server. A frozen server costs this long, once.
	attemptTime = 3 * time.Second
	// How long the other servers have to answer a question to all, once the first has.
	stragglerTime = 500 * time.Millisecond
	shortestRest  = time.Second
	// A failing server rests this many times as long as its failure took, which bounds the share of time it wastes.
	restFactor = 5
)

var printable = regexp.MustCompile(`^[!-~]+$`)

type call func(context.Context, *server) *Error

type server struct {
	connection
	// As it last told us. Each region is a fleet of its own.
	fleet string
	// Set while the server is resting: it is asked last, until a probe after this time is answered.
	probeAt time.Duration
}

type outcome struct {
	server *server
	err    *Error
}

// servers spreads calls over the servers of the first region, and moves on to the next server when one fails.
type servers struct {
	all    []*server
	pinned map[string]bool
	// It carries the token.
	base context.Context

	// The lock guards the rotation, and the fields of each server.
	mu       sync.Mutex
	rotation int
}

func newServers(config Config) (*servers, *Error) {
	if len(config.Addresses) < 1 || len(config.Addresses) > maxAddresses {
		return nil, newError(codes.InvalidArgument, "give 1 to %d addresses, such as 127.0.0.1:7410", maxAddresses)
	}
	// The start differs, so that many short-lived clients do not all pick the first.
	ss := &servers{pinned: map[string]bool{}, base: context.Background(), rotation: time.Now().Nanosecond() / 1_000}
	if config.Token != "" {
		token := strings.TrimSpace(config.Token)
		if !printable.MatchString(token) {
			return nil, newError(codes.InvalidArgument, "a token is printable ASCII with no spaces")
		}
		ss.base = metadata.AppendToOutgoingContext(ss.base, "authorization", "Bearer "+token)
	}
	for _, list := range config.Fleet {
		for _, fleet := range strings.Split(list, ",") {
			ss.pinned[strings.ToLower(strings.TrimSpace(fleet))] = true
		}
	}
	if ss.pinned[""] {
		return nil, newError(codes.InvalidArgument, "a fleet is the ID that `leafmint init` printed, and cannot be empty")
	}
	for _, text := range config.Addresses {
		if err := ss.add(text, config); err != nil {
			ss.close()
			return nil, err
		}
	}
	return ss, nil
}

func (ss *servers) add(text string, config Config) *Error {
	address, err := parseAddress(text)
	if err != nil {
		return err
	}
	for _, known := range ss.all {
		if known.address == address {
			return nil
		}
	}
	opened, err := connect(address, config.TLS)
	if err == nil {
		ss.all = append(ss.all, &server{connection: opened})
	}
	return err
}

// askAny tries each server at most once. Even a refusal is passed on, since another may have stock or be sound.
func (ss *servers) askAny(ask call) *Error {
	var failures []outcome
	for _, s := range ss.inTurn() {
		err := ss.attempt(s, ask)
		if err == nil || err == errClosed || err.Code == codes.InvalidArgument {
			return err
		}
		failures = append(failures, outcome{s, err})
	}
	return verdict(failures)
}

// askAll asks every server at once. It succeeds when one has, and the others have had a short time to answer too.
func (ss *servers) askAll(ask call) *Error {
	outcomes, awaited := make(chan outcome, len(ss.all)), map[*server]bool{}
	ss.mu.Lock()
	for _, s := range ss.all {
		if s.probeAt == 0 {
			awaited[s] = true
		}
		go func(s *server) { outcomes <- outcome{s, ss.attempt(s, ask)} }(s)
	}
	ss.mu.Unlock()
	var failures []outcome
	var enough <-chan time.Time
	for enough == nil || len(awaited) > 0 {
		select {
		case <-enough:
			return nil
		case one := <-outcomes:
			delete(awaited, one.server)
			if one.err != nil {
				failures = append(failures, one)
			} else if enough == nil {
				enough = time.After(stragglerTime)
			}
		}
		if len(failures) == len(ss.all) {
			return verdict(failures)
		}
	}
	return nil
}

// checkFleet notes which fleet a server has answered from, and fails if that is not one to use.
func (ss *servers) checkFleet(s *server, origin *leafmintv1.Origin) *Error {
	if origin == nil {
		return newError(codes.Internal, "%s did not say where its IDs come from", s.address)
	}
	ss.mu.Lock()
	defer ss.mu.Unlock()
	if s.fleet = strings.ToLower(origin.FleetId); !ss.allows(s.fleet) {
		return newError(codes.FailedPrecondition, "%s belongs to fleet %q, not to one that this client was given",
			s.address, origin.FleetId)
	}
	return nil
}

// admit fails unless the server is of a fleet to use. Nothing else is asked of one that may not be.
func (ss *servers) admit(ctx context.Context, s *server) *Error {
	ss.mu.Lock()
	known := ss.allows(s.fleet)
	ss.mu.Unlock()
	if known {
		return nil
	}
	return ss.identify(ctx, s)
}

func (ss *servers) identify(ctx context.Context, s *server) *Error {
	reply, err := s.ids.Describe(ctx, &leafmintv1.DescribeRequest{})
	if err != nil {
		return s.explain(err)
	}
	return ss.checkFleet(s, reply.Origin)
}

// hasStandby reports whether some servers are of another region, and so get no calls while the first is well.
func (ss *servers) hasStandby() bool {
	ss.mu.Lock()
	defer ss.mu.Unlock()
	home := ss.home()
	for _, s := range ss.all {
		if s.fleet != "" && s.fleet != home && ss.allows(s.fleet) {
			return true
		}
	}
	return false
}

// home gives the fleet of the first address that has answered. It needs the lock.
func (ss *servers) home() string {
	for _, s := range ss.all {
		if s.fleet != "" && ss.allows(s.fleet) {
			return s.fleet
		}
	}
	return ""
}

func (ss *servers) allows(fleet string) bool { return len(ss.pinned) == 0 || ss.pinned[fleet] }

func (ss *servers) close() {
	for _, s := range ss.all {
		_ = s.channel.Close() // It fails only if it is closed already.
	}
}

// inTurn gives the servers of the first region, then those of the others, and then those that rest.
func (ss *servers) inTurn() []*server {
	ss.mu.Lock()
	defer ss.mu.Unlock()
	home := ss.home()
	var near, far, resting, order []*server
	for _, s := range ss.all {
		switch {
		case s.probeAt != 0:
			resting = append(resting, s)
		case s.fleet == home || s.fleet == "":
			near = append(near, s)
		default:
			far = append(far, s)
		}
	}
	// A probe runs beside the calls, so none of them waits to learn that a server is still frozen.
	for _, s := range resting {
		if len(resting) < len(ss.all) && s.probeAt <= now() {
			s.probeAt = forever
			go ss.attempt(s, ss.identify)
		}
	}
	ss.rotation++
	for _, tier := range [][]*server{near, far, resting} {
		for i := range tier {
			order = append(order, tier[(ss.rotation+i)%len(tier)])
		}
	}
	return order
}

func (ss *servers) attempt(s *server, ask call) *Error {
	ctx, cancel := context.WithTimeout(ss.base, attemptTime)
	defer cancel()
	began := now()
	err := ask(ctx, s)
	ss.mu.Lock()
	defer ss.mu.Unlock()
	s.probeAt = 0
	if err != nil && err.Retryable() {
		s.probeAt = now() + greatest(shortestRest, restFactor*least(now()-began, attemptTime))
	}
	return err
}

// verdict is what the caller is told when every server failed. A refusal of the request itself outranks a passing
// fault. A passing fault outranks one server's own trouble, since the server that is away may come back sound.
func verdict(failures []outcome) *Error {
	var lines []string
	for _, f := range failures {
		if !f.err.Retryable() && f.err.Code != codes.FailedPrecondition && f.err.Code != codes.Internal {
			return f.err
		}
		if len(lines) == 0 || lines[len(lines)-1] != f.err.Message {
			lines = append(lines, f.err.Message)
		}
	}
	sort.SliceStable(failures, func(i, j int) bool { return failures[i].err.Retryable() && !failures[j].err.Retryable() })
	chief := failures[0].err
	return &Error{Code: chief.Code, Message: strings.Join(lines, "; "), cause: chief.cause}
}
