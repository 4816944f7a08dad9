package app

import (
	"context"
	"log/slog"

	"lakehouse/api/internal/billing"
	"lakehouse/api/internal/catalogs"
	"lakehouse/api/internal/collector"
	"lakehouse/api/internal/config"
	"lakehouse/api/internal/database"
	"lakehouse/api/internal/ledger"
	"lakehouse/api/internal/server"
)

// books is the ledger and its prices. It implements catalogs.Ledger.
type books struct {
	billing *billing.Service
	ledger  *ledger.Ledger
}

func openBooks(ctx context.Context, db *database.DB, pricing config.Pricing, options Options) (books, error) {
	prices, err := billing.Open(ctx, db, billing.Config{
		Currency: pricing.Currency, PerGiBMonth: pricing.PerGiBMonth, TimeZone: pricing.TimeZone, Sample: options.Sample,
	})
	if err != nil {
		return books{}, err
	}
	opened := books{billing: prices, ledger: ledger.New(db, prices)}
	if options.Now != nil {
		opened.ledger.Now = options.Now
	}
	return opened, nil
}

func unopenedBooks() books {
	return books{billing: &billing.Service{}, ledger: &ledger.Ledger{}}
}

func (b books) register(api *server.API) {
	b.ledger.Register(api)
	b.billing.Register(api)
}

func (b books) sweeper(logger *slog.Logger) collector.SweepFunc {
	return collector.NewSweeper(b.ledger, logger).Sweep
}

func (b books) Untrack(ctx context.Context, catalog string) error {
	return b.ledger.Untrack(ctx, catalog)
}

func (b books) Totals(ctx context.Context) (map[string]catalogs.Totals, error) {
	found, err := b.ledger.CatalogTotals(ctx)
	totals := make(map[string]catalogs.Totals, len(found))
	for name, total := range found {
		totals[name] = catalogs.Totals{Tables: total.Tables, Troubled: total.Troubled, ChargedBytes: total.ChargedBytes}
	}
	return totals, err
}
