package leafmint

import (
	"fmt"
	"sync"

	"google.golang.org/grpc/codes"

	"leafmint/leafmintv1"
)

type place struct {
	store      string
	datacenter int32
}

type sighting struct {
	address string
	origin  *leafmintv1.Origin
}

// origins checks that the servers behind some IDs cannot repeat each other.
//
// A conflict is final. Going on with either server would not be safe: another process might choose the other.
type origins struct {
	// The IDs, as a message names them.
	subject string

	mu       sync.Mutex
	seen     map[place]sighting
	users    map[supply]bool
	conflict *Error
}

// check fails unless this origin, and every one before it, can be mixed. A conflict closes every user so far.
func (o *origins) check(user supply, address string, origin *leafmintv1.Origin) *Error {
	o.mu.Lock()
	defer o.mu.Unlock()
	if o.seen == nil {
		o.seen, o.users = map[place]sighting{}, map[supply]bool{}
	}
	o.users[user] = true
	for _, known := range o.seen {
		if what := clash(known.origin, origin); what != "" && o.conflict == nil {
			finding := fmt.Sprintf("%s and %s use different %s", known.address, address, what)
			if known.address == address {
				finding = fmt.Sprintf("%s has answered from two different %s", address, what)
			}
			o.conflict = newError(codes.FailedPrecondition,
				"%s, so their %s can repeat; this client takes no more from any server", finding, o.subject)
		}
	}
	if o.conflict == nil {
		o.seen[place{origin.StoreId, origin.Datacenter}] = sighting{address, origin}
		return nil
	}
	for each := range o.users {
		each.close(o.conflict)
		delete(o.users, each)
	}
	return o.conflict
}

// clash says what differs between two origins, if that lets them give the same ID.
func clash(one, other *leafmintv1.Origin) string {
	switch {
	case one.Layout != other.Layout:
		return "Snowflake layouts"
	case one.StoreId == other.StoreId || one.Datacenter != other.Datacenter:
		return ""
	case one.KeyDefinition != other.KeyDefinition:
		return "definitions of a key"
	case one.KeyDefinition == "":
		return "stores"
	case one.Region == other.Region:
		return fmt.Sprintf("stores for region %d", one.Region)
	}
	return ""
}
