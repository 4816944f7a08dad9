package app

import (
	"context"
	"errors"
	"log/slog"

	"lakehouse/api/internal/billing"
	"lakehouse/api/internal/catalogs"
	"lakehouse/api/internal/collector"
	"lakehouse/api/internal/config"
	"lakehouse/api/internal/database"
	"lakehouse/api/internal/ledger"
	"lakehouse/api/internal/listings"
	"lakehouse/api/internal/server"
)

// books is what sweeps record, and its prices. It implements catalogs.Ledger.
type books struct {
	billing  *billing.Service
	ledger   *ledger.Ledger
	listings *listings.Store
}

func openBooks(ctx context.Context, db *database.DB, pricing config.Pricing, options Options) (books, error) {
	prices, err := billing.Open(ctx, db, billing.Config{
		Currency: pricing.Currency, PerGiBMonth: pricing.PerGiBMonth, TimeZone: pricing.TimeZone, Sample: options.Sample,
	})
	if err != nil {
		return books{}, err
	}
	opened := books{billing: prices, ledger: ledger.New(db, prices), listings: listings.New(db)}
	prices.AfterChange = func(ctx context.Context) {
		// The next sweep finishes what this leaves.
		if err := errors.Join(opened.ledger.SettleShares(ctx), prices.Publish(ctx)); err != nil && options.Logger != nil {
			options.Logger.WarnContext(ctx, "a change of price has not reached every table yet", "error", err)
		}
	}
	if options.Now != nil {
		opened.ledger.Now, opened.listings.Now = options.Now, options.Now
	}
	return opened, nil
}

func unopenedBooks() books {
	return books{billing: &billing.Service{}, ledger: &ledger.Ledger{}, listings: &listings.Store{}}
}

func (b books) register(api *server.API) {
	b.ledger.Register(api)
	b.listings.Register(api)
	b.billing.Register(api)
}

func (b books) sweeper(logger *slog.Logger) collector.SweepFunc {
	return collector.NewSweeper(b.ledger, b.listings, logger).Sweep
}

func (b books) Untrack(ctx context.Context, catalog string) error {
	return errors.Join(b.ledger.Untrack(ctx, catalog), b.listings.Untrack(ctx, catalog))
}

func (b books) Locations(ctx context.Context, catalog string) ([]string, error) {
	return b.ledger.CatalogLocations(ctx, catalog)
}

func (b books) Totals(ctx context.Context) (map[string]catalogs.Totals, error) {
	found, err := b.ledger.CatalogTotals(ctx)
	if err != nil {
		return nil, err
	}
	totals := make(map[string]catalogs.Totals, len(found))
	for name, total := range found {
		totals[name] = catalogs.Totals{Tables: total.Tables, Troubled: total.Troubled, ChargedBytes: total.ChargedBytes}
	}
	outages, err := b.ledger.Outages(ctx)
	for name, outage := range outages {
		total := totals[name]
		total.Stale = &catalogs.Staleness{Since: outage.Since, Reason: outage.Reason}
		totals[name] = total
	}
	return totals, err
}
