// Package failover keeps connections to a service that has several addresses.
package failover

import (
	"context"
	"errors"
	"fmt"
	"io"
	"slices"
	"strings"
	"sync"

	"lakehouse/common/fault"
)

// ErrClosed is returned by a pool that has been closed.
var ErrClosed = errors.New("the connections have been closed")

// Conn carries one request at a time.
type Conn interface {
	io.Closer
	// Broken reports whether a request has left the connection unfit for another.
	Broken() bool
}

// Pool sends each request to the address that last answered, and to the others when that one has an
// outage. It stays with whichever answers, so a dead address costs one timeout and not one a request.
type Pool[C Conn] struct {
	addresses []string
	dial      func(ctx context.Context, address string) (C, error)
	slots     chan struct{}

	mutex   sync.Mutex
	current int
	// idle holds connections to the current address only.
	idle   []C
	closed bool
}

// NewPool returns a pool that runs at most size requests at once. It connects to nothing yet.
func NewPool[C Conn](addresses []string, size int, dial func(ctx context.Context, address string) (C, error)) *Pool[C] {
	return &Pool[C]{addresses: addresses, dial: dial, slots: make(chan struct{}, size)}
}

// Do runs a request, which must be safe to repeat.
func (p *Pool[C]) Do(ctx context.Context, request func(C) error) error {
	select {
	case p.slots <- struct{}{}:
		defer func() { <-p.slots }()
	case <-ctx.Done():
		return ctx.Err()
	}
	p.mutex.Lock()
	first := p.current
	p.mutex.Unlock()
	var failures []error
	for offset := range p.addresses {
		movesOn, err := p.try(ctx, (first+offset)%len(p.addresses), request)
		if !movesOn {
			return err
		}
		failures = append(failures, err)
	}
	return Combine(failures)
}

// try runs a request at one address, and says whether another might do better.
func (p *Pool[C]) try(ctx context.Context, index int, request func(C) error) (movesOn bool, err error) {
	if err := ctx.Err(); err != nil {
		return false, err
	}
	conn, reused, err := p.take(index)
	if err != nil {
		return false, err
	}
	if reused {
		err = p.run(index, conn, request)
		// Servers and firewalls close idle connections, so only a new one shows that the address is down.
		if !errors.Is(err, ErrCut) {
			return fault.IsOutage(err), err
		}
	}
	if conn, err = p.dial(ctx, p.addresses[index]); err != nil {
		// Even a refused login can be one server's own trouble, such as its keytab.
		return ctx.Err() == nil, err
	}
	err = p.run(index, conn, request)
	return fault.IsOutage(err), err
}

func (p *Pool[C]) take(index int) (conn C, found bool, err error) {
	p.mutex.Lock()
	defer p.mutex.Unlock()
	if p.closed {
		return conn, false, ErrClosed
	}
	if index != p.current || len(p.idle) == 0 {
		return conn, false, nil
	}
	last := len(p.idle) - 1
	conn, p.idle = p.idle[last], p.idle[:last]
	return conn, true, nil
}

func (p *Pool[C]) run(index int, conn C, request func(C) error) error {
	err := request(conn)
	broken, outage := conn.Broken(), fault.IsOutage(err)
	p.mutex.Lock()
	defer p.mutex.Unlock()
	if outage && index == p.current {
		p.closeIdle() // Whatever ended this one has ended them too.
	}
	if broken || outage || p.closed {
		_ = conn.Close()
		return err
	}
	if index != p.current {
		p.closeIdle()
		p.current = index
	}
	p.idle = append(p.idle, conn)
	return err
}

func (p *Pool[C]) closeIdle() {
	for _, conn := range p.idle {
		_ = conn.Close()
	}
	p.idle = nil
}

// Survey runs a request at every address at once, on new connections, and returns the outcomes in the
// order of the addresses. Later requests go to an address at which it succeeded.
func (p *Pool[C]) Survey(ctx context.Context, request func(C) error) []error {
	outcomes := make([]error, len(p.addresses))
	var group sync.WaitGroup
	for i, address := range p.addresses {
		group.Go(func() {
			conn, err := p.dial(ctx, address)
			if err == nil {
				defer conn.Close()
				err = request(conn)
			}
			outcomes[i] = err
		})
	}
	group.Wait()
	p.mutex.Lock()
	defer p.mutex.Unlock()
	if healthy := slices.Index(outcomes, nil); healthy >= 0 && outcomes[p.current] != nil {
		p.closeIdle()
		p.current = healthy
	}
	return outcomes
}

// Close closes the idle connections now, and the others as their requests end.
func (p *Pool[C]) Close() error {
	p.mutex.Lock()
	defer p.mutex.Unlock()
	p.closed = true
	p.closeIdle()
	return nil
}

// Combine makes one error of those of all addresses. Its kind and advice are those of the one that got furthest.
func Combine(failures []error) error {
	lead := slices.IndexFunc(failures, func(err error) bool { return !fault.IsOutage(err) })
	if lead < 0 {
		lead = max(0, slices.IndexFunc(failures, func(err error) bool { return fault.KindOf(err) == fault.Busy }))
	}
	leadCause, advice := fault.Explain(failures[lead])
	var others []string
	for _, err := range failures {
		if cause, _ := fault.Explain(err); cause != leadCause && !slices.Contains(others, cause) {
			others = append(others, cause)
		}
	}
	if len(others) == 0 {
		return failures[lead]
	}
	text := fmt.Sprintf("%s, and %s", leadCause, strings.Join(others, ", and "))
	return &fault.Error{Kind: fault.KindOf(failures[lead]), Cause: combined{text, failures[lead]}, Advice: advice}
}

type combined struct {
	text string
	lead error
}

func (c combined) Error() string { return c.text }
func (c combined) Unwrap() error { return c.lead }
