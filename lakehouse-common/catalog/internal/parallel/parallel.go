// Package parallel asks a catalog about many namespaces at once.
package parallel

import (
	"cmp"
	"context"
	"fmt"

	"golang.org/x/sync/errgroup"

	"lakehouse/common/fault"
)

const concurrentListings = 8

// Each works on count items until one gives an error or panics. A panic in
// a goroutine would end the process, whatever the caller recovers.
func Each(ctx context.Context, count int, work func(ctx context.Context, index int) error) error {
	group, inner := errgroup.WithContext(ctx)
	group.SetLimit(concurrentListings)
	for index := 0; index < count && inner.Err() == nil; index++ {
		group.Go(func() (err error) {
			defer func() {
				if cause := recover(); cause != nil {
					err = fmt.Errorf("the listing crashed (%v); this is a bug, so please report it", cause)
				}
			}()
			return work(inner, index)
		})
	}
	return cmp.Or(group.Wait(), ctx.Err())
}

// Outage returns err if the server has failed as a whole, so that asking about the rest would only wait out more retries.
func Outage(err error) error {
	if fault.IsOutage(err) || fault.KindOf(err) == fault.Unauthenticated {
		return err
	}
	return nil
}
