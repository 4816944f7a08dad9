package remote

import (
	"context"
	"errors"
	"time"

	"github.com/cenkalti/backoff/v5"
)

const (
	firstWait       = 200 * time.Millisecond
	maxRetryingTime = 2 * time.Minute
)

// Retries says how often, and how soon, a request is made again.
type Retries struct {
	Count int
	// MaxWait limits the backoff, but not a server's own Retry-After.
	MaxWait time.Duration
	// AfterTimeout is how many of the retries may follow a timeout. With many, a
	// server that hangs would hold up each request several times over.
	AfterTimeout int
}

// Retry makes a request until it succeeds, or fails in a way that will not
// pass. It returns the last attempt's error, or the context's.
func Retry[T any](ctx context.Context, retries Retries, attempt func() (T, error)) (T, error) {
	waits := backoff.NewExponentialBackOff()
	waits.InitialInterval, waits.MaxInterval, waits.Multiplier = min(firstWait, retries.MaxWait), retries.MaxWait, 2
	var last error
	result, err := backoff.Retry(ctx, func() (result T, _ error) {
		if result, last = attempt(); last == nil {
			return result, nil
		}
		failed, ok := errors.AsType[*Failure](last)
		switch {
		case ok && failed.TimedOut && retries.AfterTimeout > 0:
			retries.AfterTimeout--
		case !ok || !failed.Transient:
			return result, backoff.Permanent(last)
		case failed.RetryAfter > 0:
			return result, &backoff.RetryAfterError{Duration: failed.RetryAfter}
		}
		return result, last
	}, backoff.WithBackOff(waits), backoff.WithMaxTries(uint(retries.Count)+1), backoff.WithMaxElapsedTime(maxRetryingTime))
	switch {
	case err == nil:
		return result, nil
	case ctx.Err() != nil:
		return result, ctx.Err()
	}
	return result, last
}
