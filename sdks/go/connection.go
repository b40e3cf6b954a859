package leafmint

import (
	"crypto/tls"
	"regexp"
	"strconv"
	"strings"
	"time"

	"google.golang.org/grpc"
	reconnect "google.golang.org/grpc/backoff"
	"google.golang.org/grpc/codes"
	"google.golang.org/grpc/connectivity"
	"google.golang.org/grpc/credentials"
	"google.golang.org/grpc/keepalive"
	"google.golang.org/grpc/status"

	"leafmint/leafmintv1"
)

const (
	defaultPort = "7410"
	// A lease of 100,000 long texts passes the usual 4 MB.
	maxReplyBytes = 64 << 20
)

var (
	hostPort = regexp.MustCompile(`^(\[[\da-f:.]+\]|[\w.-]*[a-z._-][\w.-]*)(?::(\d{1,5}))?$`)
	userInfo = regexp.MustCompile(`[^/]*@`)
)

// A connection is the channel to one address. It reconnects by itself.
type connection struct {
	address string
	channel *grpc.ClientConn
	ids     leafmintv1.IdServiceClient
}

// parseAddress gives host:port in one spelling.
func parseAddress(text string) (string, *Error) {
	if parts := hostPort.FindStringSubmatch(strings.ToLower(strings.TrimSpace(text))); parts != nil {
		if parts[2] == "" {
			parts[2] = defaultPort
		}
		if port, err := strconv.ParseUint(parts[2], 10, 16); err == nil && port > 0 {
			return parts[1] + ":" + parts[2], nil
		}
	}
	return "", newError(codes.InvalidArgument, "an address is host:port, such as 127.0.0.1:7410 (got %q)",
		userInfo.ReplaceAllString(text, "…@"))
}

// Dial and WithInsecure are deprecated, but they work in every 1.x release of gRPC and their successors do not.
func connect(address string, config *tls.Config) (connection, *Error) {
	security := grpc.WithInsecure()
	if config != nil {
		security = grpc.WithTransportCredentials(credentials.NewTLS(config))
	}
	channel, err := grpc.Dial("dns:///"+address, security,
		grpc.WithDisableServiceConfig(),
		grpc.WithDefaultServiceConfig(`{"loadBalancingConfig": [{"round_robin": {}}]}`),
		grpc.WithDefaultCallOptions(grpc.MaxCallRecvMsgSize(maxReplyBytes)),
		grpc.WithKeepaliveParams(keepalive.ClientParameters{Time: 10 * time.Second, Timeout: 5 * time.Second}),
		grpc.WithConnectParams(grpc.ConnectParams{
			Backoff:           reconnect.Config{BaseDelay: 100 * time.Millisecond, Multiplier: 1.6, Jitter: 0.2, MaxDelay: time.Second},
			MinConnectTimeout: 10 * time.Second,
		}))
	if err != nil {
		return connection{}, newError(codes.InvalidArgument, "cannot dial %s: %v", address, err).because(err)
	}
	return connection{address, channel, leafmintv1.NewIdServiceClient(channel)}, nil
}

// explain turns gRPC's error into one plain line.
func (c connection) explain(err error) *Error {
	failure, state := status.Convert(err), c.channel.GetState()
	code, details := failure.Code(), strings.Join(strings.Fields(failure.Message()), " ")
	switch code {
	case codes.InvalidArgument, codes.NotFound, codes.OutOfRange, codes.FailedPrecondition, codes.ResourceExhausted,
		codes.Unauthenticated, codes.PermissionDenied:
		return newError(code, "%s", details).because(err)
	case codes.Unimplemented:
		return newError(codes.Internal, "%s is not a Leafmint server: %s", c.address, details).because(err)
	}
	switch {
	case state == connectivity.Shutdown:
		return errClosed
	case state != connectivity.Ready:
		return newError(codes.Unavailable, "cannot reach %s: %s", c.address, details).because(err)
	case code == codes.DeadlineExceeded:
		return newError(code, "%s did not answer within %v", c.address, attemptTime).because(err)
	}
	// gRPC reports a broken connection under several codes, so all the rest may pass.
	return newError(codes.Unavailable, "%s: %s", c.address, details).because(err)
}
