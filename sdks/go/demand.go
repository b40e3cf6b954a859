package leafmint

import (
	"math"
	"math/rand"
	"time"
)

const (
	// A lease should last this long at the rate seen since the lease before.
	cover = 10 * time.Second
	// It looks ahead by at most this many times what was used, so that one burst does not pass for a rate.
	maxGrowth     = 4
	smallestLease = 32

	firstRetry   = 50 * time.Millisecond
	longestRetry = 2 * time.Second
	// A failure that nobody has retried for this long says nothing about the present.
	failureLife = 10 * time.Second
)

// demand measures how fast IDs are used.
type demand struct {
	used  int64
	since time.Duration
}

// ahead gives the number of IDs to lease beyond those that callers wait for, and starts a new measurement.
func (d *demand) ahead(keep time.Duration) int64 {
	at := now()
	span := float64(least(cover, keep/4)) / float64(greatest(at-d.since, time.Millisecond))
	count := math.Ceil(float64(greatest(d.used, 0)) * math.Min(maxGrowth, span))
	*d = demand{since: at}
	return int64(count)
}

// backoff remembers a run of failures, and spaces the retries further apart the longer it lasts.
type backoff struct {
	failure *Error
	delay   time.Duration
	retryAt time.Duration
}

func (b *backoff) fail(failure *Error) {
	b.failure = failure
	b.delay = least(longestRetry, greatest(firstRetry, 2*b.delay))
	b.retryAt = now() + b.delay - time.Duration(rand.Int63n(int64(b.delay/2)))
}

func (b *backoff) forgetIfOutdated() {
	if now() > b.retryAt+failureLife {
		*b = backoff{}
	}
}

// refusal gives the failure that callers get at once, because waiting for it to pass is no use.
func (b *backoff) refusal() *Error {
	if b.failure != nil && !b.failure.Retryable() && now() < b.retryAt {
		return b.failure
	}
	return nil
}
