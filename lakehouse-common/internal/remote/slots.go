package remote

import (
	"context"

	"lakehouse/common/internal/settings"
)

const defaultConcurrency = 32

// Slots limits how many requests are under way.
type Slots chan struct{}

// ReadSlots returns as many slots as the catalog's properties allow.
func ReadSlots(read *settings.Reader) Slots {
	const key = "max-concurrent-requests"
	count := read.Count(defaultConcurrency, key)
	if read.String(key) != "" && count == 0 {
		read.Problemf("%s must be 1 or more", key)
	}
	return make(Slots, max(count, 1))
}

// Take waits for a free slot.
func (s Slots) Take(ctx context.Context) error {
	select {
	case s <- struct{}{}:
		return nil
	case <-ctx.Done():
		return ctx.Err()
	}
}

// Release frees a slot that was taken.
func (s Slots) Release() { <-s }
