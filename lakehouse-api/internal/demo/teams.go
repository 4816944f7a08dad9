package demo

import (
	"context"
	"slices"
	"time"

	"github.com/shopspring/decimal"

	"lakehouse/api/internal/budgets"
	"lakehouse/api/internal/server"
	"lakehouse/api/internal/teams"
)

// The sample's teams.
const (
	commerce     = "Commerce"
	dataPlatform = "Data Platform"
	finance      = "Finance"
	marketing    = "Marketing"
	learning     = "Machine Learning"
)

// ownerProperty names a table's team.
const ownerProperty = "owner"

// seedTeams leaves partners.price_feed, archive.legacy_orders and a few writers without an owner, for the work list.
func (d *Demo) seedTeams(ctx context.Context) error {
	ctx = server.WithPrincipal(ctx, server.Principal{Admin: true})
	ids := map[string]int64{}
	for _, team := range []teams.TeamDraft{
		{Name: commerce}, {Name: dataPlatform}, {Name: finance}, {Name: marketing}, {Name: learning, Aliases: []string{"ml"}},
	} {
		saved, err := d.Teams().SaveTeam(ctx, 0, team)
		if err != nil {
			return err
		}
		ids[team.Name] = saved.ID
	}
	type when = teams.OwnerConditions
	handover := d.GeneratedAt.UTC().Add(-20 * day).Format(time.DateOnly)
	for _, rule := range []teams.OwnerRuleDraft{
		{OwnerConditions: when{Property: ownerProperty}, TeamFromProperty: true},
		{OwnerConditions: when{Name: "customer_360"}, TeamID: ids[marketing], From: handover},
		{OwnerConditions: when{Namespace: "finance"}, TeamID: ids[finance]},
		{OwnerConditions: when{Namespace: "sales, shop, marts, staging"}, TeamID: ids[commerce]},
		{OwnerConditions: when{Namespace: "marketing, crm"}, TeamID: ids[marketing]},
		{OwnerConditions: when{Catalog: ingestCatalog, Namespace: "web, logs"}, TeamID: ids[dataPlatform]},
		{OwnerConditions: when{Writer: "sensor-*"}, TeamID: ids[dataPlatform]},

		{Subject: "writer", OwnerConditions: when{Writer: "orders-*, shop-*, payments-etl, customer-360-*"}, TeamID: ids[commerce]},
		{Subject: "writer", OwnerConditions: when{Writer: "*ads*, crm-sync"}, TeamID: ids[marketing]},
		{Subject: "writer", OwnerConditions: when{Writer: "feature-builder, recommender*"}, TeamID: ids[learning]},
		{Subject: "writer", OwnerConditions: when{Writer: "finance-*, svc_dbt"}, TeamID: ids[finance]},
		{Subject: "writer", OwnerConditions: when{Writer: "* job on *, sensor-*, api-log-shipper, " + maintenanceJob}, TeamID: ids[dataPlatform]},
	} {
		if _, err := d.Teams().SaveRule(ctx, 0, rule); err != nil {
			return err
		}
	}
	return d.seedBudgets(ctx)
}

// seedBudgets goes by the forecast, so that one team is set to overrun on whichever day the sample is made.
func (d *Demo) seedBudgets(ctx context.Context) error {
	forecast, err := d.Budgets().Forecast(ctx, "")
	if err != nil {
		return err
	}
	since := d.GeneratedAt.UTC().Add(-historyLength).Format("2006-01")
	for _, team := range forecast.Teams {
		if !slices.Contains([]string{commerce, dataPlatform, marketing, learning}, team.Name) {
			continue
		}
		spent, expected := decimal.RequireFromString(team.Spent), decimal.RequireFromString(team.Forecast)
		amount := expected.Mul(decimal.NewFromFloat(1.15)).RoundCeil(-2)
		if team.Name == dataPlatform {
			amount = decimal.Max(expected.Mul(decimal.NewFromFloat(0.9)), decimal.Avg(spent, expected)).RoundFloor(-1)
		}
		if _, err := d.Budgets().Set(ctx, team.ID, budgets.Budget{Month: since, Amount: new(amount.String())}); err != nil {
			return err
		}
	}
	return nil
}
