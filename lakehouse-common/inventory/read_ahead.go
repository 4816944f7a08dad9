package inventory

import (
	"bytes"
	"context"
	"fmt"
	"runtime/debug"

	"golang.org/x/sync/errgroup"
	"golang.org/x/sync/semaphore"

	"lakehouse/common/manifest"
)

// Read-ahead is bounded in requests, for latency, and in bytes, for memory.
const (
	readAheadFiles = 16
	readAheadBytes = 32 << 20
)

// scratch is what one read needs, kept for the next.
type scratch struct {
	buffer bytes.Buffer
	reader manifest.Reader
}

// readInOrder fetches count items concurrently and uses them one by one, in
// order, so that ids do not depend on timing. size may return 0 for unknown.
func readInOrder[T any](
	ctx context.Context, count int, size func(i int) int64,
	fetch func(ctx context.Context, s *scratch, i int) (T, error), use func(i int, item T) error,
) error {
	weight := func(i int) int64 { return min(max(size(i), readAheadBytes/readAheadFiles), readAheadBytes) }
	budget := semaphore.NewWeighted(readAheadBytes)
	spare := make(chan *scratch, readAheadFiles)
	results := make(chan chan T, readAheadFiles)
	group, ctx := errgroup.WithContext(ctx)
	group.Go(func() error {
		for i := range count {
			if err := budget.Acquire(ctx, weight(i)); err != nil {
				return err
			}
			result := make(chan T, 1)
			results <- result
			group.Go(func() (err error) {
				defer RecoverInto(&err)
				var s *scratch
				select {
				case s = <-spare:
				default:
					s = &scratch{}
				}
				item, err := fetch(ctx, s, i)
				spare <- s
				if err == nil {
					result <- item
				}
				return err
			})
		}
		return nil
	})
	group.Go(func() (err error) {
		defer RecoverInto(&err)
		for i := range count {
			result, err := receive(ctx, results)
			if err != nil {
				return err
			}
			item, err := receive(ctx, result)
			if err == nil {
				err = use(i, item)
			}
			if err != nil {
				return err
			}
			budget.Release(weight(i))
		}
		return nil
	})
	return group.Wait()
}

// RecoverInto, when deferred, turns a panic into an error. Anyone who can write
// to a table chooses what is read here, and one table must not stop the process.
func RecoverInto(err *error) {
	if cause := recover(); cause != nil {
		*err = &PanicError{Cause: cause, Stack: debug.Stack()}
	}
}

// PanicError is a fault in this program that a table brought out.
type PanicError struct {
	Cause any
	Stack []byte
}

func (e *PanicError) Error() string {
	return fmt.Sprintf("an internal error stopped this table from being read (%v); please report it with the log", e.Cause)
}

func receive[T any](ctx context.Context, from <-chan T) (item T, err error) {
	select {
	case item = <-from:
		return item, nil
	case <-ctx.Done():
		return item, ctx.Err()
	}
}

func unknownSize(int) int64 { return 0 }
