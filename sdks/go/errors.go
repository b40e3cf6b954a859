package leafmint

import (
	"fmt"

	"google.golang.org/grpc/codes"
)

// Error is every failure that this package reports. Its message is one line, and holds no secret.
type Error struct {
	Code    codes.Code
	Message string
	cause   error
}

// These match any [Error] of the same code through errors.Is.
var (
	ErrUnavailable        error = newError(codes.Unavailable, "no server could issue IDs")
	ErrDeadlineExceeded   error = newError(codes.DeadlineExceeded, "the time ran out")
	ErrResourceExhausted  error = newError(codes.ResourceExhausted, "too many calls or keys")
	ErrInvalidArgument    error = newError(codes.InvalidArgument, "a bad key, count or option")
	ErrNotFound           error = newError(codes.NotFound, "no such key")
	ErrOutOfRange         error = newError(codes.OutOfRange, "the IDs are used up")
	ErrFailedPrecondition error = newError(codes.FailedPrecondition, "an operator must step in")
	ErrUnauthenticated    error = newError(codes.Unauthenticated, "the token is missing or unknown")
	ErrPermissionDenied   error = newError(codes.PermissionDenied, "the token does not cover the key")
	ErrCanceled           error = newError(codes.Canceled, "the call was canceled")
	ErrInternal           error = newError(codes.Internal, "a bug, or a server that is not Leafmint")
)

var errClosed = newError(codes.Canceled, "the client is closed")

func newError(code codes.Code, format string, args ...any) *Error {
	return &Error{Code: code, Message: fmt.Sprintf(format, args...)}
}

func (e *Error) Error() string { return "leafmint: " + e.Message }

// Unwrap gives gRPC's error, or the context's if that ended the call.
func (e *Error) Unwrap() error { return e.cause }

// Is reports whether target is an Error of the same code.
func (e *Error) Is(target error) bool {
	other, ok := target.(*Error)
	return ok && other.Code == e.Code
}

// Retryable reports whether the same call may succeed later with nobody stepping in.
func (e *Error) Retryable() bool {
	return e.Code == codes.Unavailable || e.Code == codes.ResourceExhausted || e.Code == codes.DeadlineExceeded
}

func (e *Error) because(cause error) *Error {
	return &Error{Code: e.Code, Message: e.Message, cause: cause}
}

// orNil keeps a nil *Error from becoming an error that is not nil.
func (e *Error) orNil() error {
	if e == nil {
		return nil
	}
	return e
}
