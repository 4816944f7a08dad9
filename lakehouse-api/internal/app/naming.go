package app

import (
	"context"
	"errors"
	"fmt"

	"lakehouse/api/internal/collector"
	"lakehouse/api/internal/naming"
	"lakehouse/api/internal/usage"
)

// Naming returns the service that names writers.
func (a *App) Naming() *naming.Service { return a.books.naming }

// DeclareWriter names the writer of a table, such as db.orders, from its beginning.
func (a *App) DeclareWriter(ctx context.Context, catalog, table, writer string) error {
	tracked, err := a.books.ledger.Tracked(ctx, catalog)
	if err != nil {
		return err
	}
	for _, found := range tracked {
		if found.Name.String() == table {
			return a.books.naming.Declare(ctx, found.ID, usage.Dawn, writer)
		}
	}
	return fmt.Errorf("the catalog %s has no table %s", catalog, table)
}

// finishingRenames has each sweep finish any renaming of writers that a crash cut short.
func (b books) finishingRenames(sweep collector.SweepFunc) collector.SweepFunc {
	return func(ctx context.Context, source collector.Source, options collector.Options, report func(collector.Progress)) (collector.Progress, error) {
		progress, err := sweep(ctx, source, options, report)
		if ctx.Err() == nil {
			_, unsettled := b.naming.Settle(ctx)
			err = errors.Join(err, unsettled)
		}
		return progress, err
	}
}
