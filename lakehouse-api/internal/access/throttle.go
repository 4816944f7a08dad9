package access

import (
	"fmt"
	"maps"
	"net/netip"
	"slices"
	"sync"
	"time"

	"lakehouse/api/internal/server"
)

const (
	throttleWindow     = 5 * time.Minute
	failuresPerAccount = 5
	failuresPerAddress = 20
)

// throttle limits wrong passwords by where they come from. It never limits an
// account as such, because a stranger could then lock its owner out.
type throttle struct {
	mu      sync.Mutex
	sources map[string]*source
	pruned  time.Time
}

type source struct {
	// turn makes attempts wait for each other, so that parallel guesses are all counted.
	turn     sync.Mutex
	failures []failure
	lastUsed time.Time
}

type failure struct {
	username string
	at       time.Time
}

func newThrottle() *throttle { return &throttle{sources: map[string]*source{}} }

// attempt calls check unless the address has been wrong too often.
func (t *throttle) attempt(address, username string, now func() time.Time, check func() (bool, error)) error {
	from := t.source(network(address), now())
	from.turn.Lock()
	defer from.turn.Unlock()

	if wait := from.wait(username, now()); wait > 0 {
		return &server.Error{
			Code: server.CodeThrottled, RetryAfter: wait,
			Message: fmt.Sprintf("too many wrong passwords from this address; try again in %s", max(wait.Round(time.Second), time.Second)),
		}
	}
	correct, err := check()
	if correct {
		from.failures = slices.DeleteFunc(from.failures, func(f failure) bool { return f.username == username })
	} else if err == nil {
		from.failures = append(from.failures, failure{username, now()})
	}
	return err
}

func (t *throttle) source(key string, now time.Time) *source {
	t.mu.Lock()
	defer t.mu.Unlock()
	if now.Sub(t.pruned) > throttleWindow {
		maps.DeleteFunc(t.sources, func(_ string, s *source) bool { return now.Sub(s.lastUsed) > 2*throttleWindow })
		t.pruned = now
	}
	if t.sources[key] == nil {
		t.sources[key] = &source{}
	}
	t.sources[key].lastUsed = now
	return t.sources[key]
}

func (s *source) wait(username string, now time.Time) time.Duration {
	s.failures = slices.DeleteFunc(s.failures, func(f failure) bool { return now.Sub(f.at) >= throttleWindow })
	own := slices.DeleteFunc(slices.Clone(s.failures), func(f failure) bool { return f.username != username })
	switch {
	case len(own) >= failuresPerAccount:
		return throttleWindow - now.Sub(own[0].at)
	case len(s.failures) >= failuresPerAddress:
		return throttleWindow - now.Sub(s.failures[0].at)
	default:
		return 0
	}
}

// network treats an IPv6 /64 as one address, since one host can use all of it.
func network(address string) string {
	parsed, err := netip.ParseAddr(address)
	if err != nil {
		return address
	}
	if parsed = parsed.Unmap(); parsed.Is4() {
		return parsed.String()
	}
	return netip.PrefixFrom(parsed, 64).Masked().String()
}
