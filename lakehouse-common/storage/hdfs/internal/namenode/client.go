// Package namenode calls the name nodes of one HDFS cluster. The library's own connection has no proxy
// users and no cancellation, sends requests in the clear under privacy, and renews a lease every second.
package namenode

import (
	"context"
	"time"

	"github.com/cenkalti/backoff/v5"

	"lakehouse/common/fault"
	"lakehouse/common/internal/failover"
	"lakehouse/common/internal/kerberos"
	"lakehouse/common/storage/hdfs/internal/wire"
)

const (
	poolSize        = 8
	longestWait     = 8 * time.Second
	longestRetrying = 45 * time.Second
)

// Options are the same for every cluster of a catalog, but for IsNamed.
type Options struct {
	// User is ignored under Kerberos. ProxyUser is whom either acts for, if anyone.
	User, ProxyUser string
	// Login is nil without Kerberos.
	Login           *kerberos.Login
	ServerPrincipal string
	Protection      []kerberos.Protection
	// MayFallBack allows a cluster without Kerberos although there is a Login.
	MayFallBack bool
	// IsNamed is set for a cluster that the settings name, and not only a table's paths.
	IsNamed bool

	Timeout, ConnectTimeout time.Duration
	// Retries and FirstWait bridge the moments when no name node is active.
	Retries   int
	FirstWait time.Duration
}

// Client is safe for concurrent use.
type Client struct {
	options Options
	pool    *failover.Pool[*connection]
}

// New connects to nothing yet.
func New(addresses []string, options Options) *Client {
	return &Client{options, failover.NewPool(addresses, poolSize, options.dial)}
}

// Call makes a call of ClientProtocol that is safe to repeat. A missing file gives storage.ErrNotFound.
func (c *Client) Call(ctx context.Context, method string, request wire.Message) (wire.Message, error) {
	waits := backoff.NewExponentialBackOff()
	waits.InitialInterval, waits.MaxInterval, waits.Multiplier = c.options.FirstWait, longestWait, 2
	var last error
	reply, err := backoff.Retry(ctx, func() (reply wire.Message, _ error) {
		last = c.pool.Do(ctx, func(conn *connection) (err error) {
			reply, err = conn.call(ctx, c.options, method, request)
			return err
		})
		if last != nil && fault.KindOf(last) != fault.Busy {
			return nil, backoff.Permanent(last)
		}
		return reply, last
	}, backoff.WithBackOff(waits), backoff.WithMaxTries(uint(c.options.Retries)+1), backoff.WithMaxElapsedTime(longestRetrying))
	if err != nil && ctx.Err() != nil {
		return nil, ctx.Err()
	}
	return reply, last
}

// Close closes the connections.
func (c *Client) Close() error { return c.pool.Close() }
