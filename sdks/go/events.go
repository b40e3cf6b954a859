package leafmint

import (
	"log"
	"sync/atomic"
	"time"
)

// Name names a source.
type Name struct {
	// Mode is "segment" or "snowflake".
	Mode string
	// Key is empty for Snowflake IDs.
	Key string
}

// EventType says what happened.
type EventType string

const (
	// EventLease means that the server at Address gave Count IDs, which Took that long.
	EventLease EventType = "lease"
	// EventWait means that a call found no stock, and has now ended, with Err if it failed.
	EventWait EventType = "wait"
	// EventFailure means that one try on Address failed with Err. Callers notice only if the other servers fail too.
	EventFailure EventType = "failure"
)

// Event is one thing that happened to a source. Its Type says which fields are set.
type Event struct {
	Name
	Type    EventType
	Address string
	Count   int64
	Took    time.Duration
	Err     error
}

// Stats are one source's figures. All but Stock count up from the client's start.
type Stats struct {
	Name
	// Stock is how many IDs can be drawn now without a wait.
	Stock int64
	// Leases is how many leases have come, and Leased how many IDs they held.
	Leases, Leased int64
	// Waits is how many calls found no stock.
	Waits int64
	// Failures is how many tries on a server failed.
	Failures int64
}

// A tally counts one source's events, and passes them on to the user's listener.
type tally struct {
	name                            Name
	listener                        func(Event)
	leases, leased, waits, failures atomic.Int64
}

func (t *tally) record(event Event) {
	switch event.Type {
	case EventLease:
		t.leases.Add(1)
		t.leased.Add(event.Count)
	case EventWait:
		t.waits.Add(1)
	case EventFailure:
		t.failures.Add(1)
	}
	if t.listener == nil {
		return
	}
	// A fault in someone's metrics must not end their process, and they cannot recover on this goroutine.
	defer func() {
		if fault := recover(); fault != nil {
			log.Printf("leafmint: OnEvent panicked: %v", fault)
		}
	}()
	event.Name = t.name
	t.listener(event)
}
