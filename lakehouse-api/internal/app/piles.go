package app

import (
	"context"
	"errors"

	"lakehouse/api/internal/collector"
)

// cedingPiles has a table that a sweep takes up stop counting as other bytes at once, and not at the next scan.
func (b books) cedingPiles(sweep collector.SweepFunc) collector.SweepFunc {
	return func(ctx context.Context, source collector.Source, options collector.Options, report func(collector.Progress)) (collector.Progress, error) {
		startedMs := b.ledger.Now().UnixMilli()
		progress, err := sweep(ctx, source, options, report)
		if progress.Changed == 0 || ctx.Err() != nil {
			return progress, err
		}
		return progress, errors.Join(err, b.piles.Swept(ctx, source.Name, startedMs))
	}
}
