package demo

import (
	"context"
	"fmt"
	"time"

	"github.com/shopspring/decimal"

	"lakehouse/api/internal/server"
	"lakehouse/api/internal/statements"
)

// seedStatements closes the month before last, and leaves the last for the visitor to
// close. Whatever changes the past must be seeded before it, or it becomes a correction.
func (d *Demo) seedStatements(ctx context.Context) error {
	ctx = server.WithPrincipal(ctx, server.Principal{Username: "admin", Admin: true})
	year, month, _ := d.GeneratedAt.UTC().Date()
	monthsAgo := func(months time.Month) string {
		return time.Date(year, month-months, 1, 0, 0, 0, 0, time.UTC).Format("2006-01")
	}
	closed, last := monthsAgo(2), monthsAgo(1)
	draft, err := d.Statements().Month(ctx, &statements.MonthPath{Month: closed})
	if err != nil {
		return err
	}
	if _, err := d.Statements().Close(ctx, closed, statements.CloseRequest{Total: draft.Total}); err != nil {
		return err
	}
	if err := d.seedInvoice(ctx, closed); err != nil {
		return err
	}
	for _, team := range draft.Teams {
		credit := decimal.RequireFromString(team.Total).Div(decimal.NewFromInt(-10)).Round(0)
		if team.Team == commerce && !credit.IsZero() {
			_, err = d.Statements().Adjust(ctx, last, statements.AdjustmentRequest{
				TeamID: team.TeamID, Amount: credit.String(), ForMonth: closed, Reason: "Credit for the copies that the platform's migration left behind",
			})
		}
	}
	return err
}

// seedInvoice arrives after the close, a little above the largest store's figures.
func (d *Demo) seedInvoice(ctx context.Context, month string) error {
	stores, err := d.Statements().Reconcile(ctx, month)
	if err != nil || len(stores) == 0 {
		return err
	}
	known := decimal.RequireFromString(stores[0].Iceberg).Add(decimal.RequireFromString(stores[0].Other))
	_, err = d.Statements().EnterInvoice(ctx, month, stores[0].StoreID, statements.InvoiceRequest{
		Amount: known.Mul(decimal.NewFromFloat(1.06)).StringFixed(2), Reference: fmt.Sprint("INV-", month), Share: true,
	})
	return err
}
