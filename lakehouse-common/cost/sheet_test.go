package cost_test

import (
	"encoding/json"
	"testing"

	"github.com/shopspring/decimal"
	"github.com/stretchr/testify/require"

	"lakehouse/common/cost"
)

func sheetOf(period cost.PricePeriod) *cost.Sheet {
	period.From, period.To = cost.Dawn, cost.Dusk
	return &cost.Sheet{Books: []cost.Book{{ID: 1, Prefixes: []string{"/s"}, Periods: []cost.PricePeriod{period}}}}
}

func TestReplicationIsTheBooksUnlessAScanSawAnother(t *testing.T) {
	rates := cost.NewRates(cost.Edition{Sheet: sheetOf(cost.PricePeriod{PerGiBMonth: decimal.NewFromInt(2), Replication: new(decimal.NewFromInt(3))})})
	for class, want := range map[string]string{"": "6", "REPLICATION_1": "2", "EC_6_3": "3", "EC_0_3": "6", "OTHER": "6"} {
		require.Equal(t, want, rates.On(cost.Tariff{Prefix: "/s", StorageClass: class}, 0).String(), class)
	}
	usable := cost.NewRates(cost.Edition{Sheet: sheetOf(cost.PricePeriod{PerGiBMonth: decimal.NewFromInt(2)})})
	require.Equal(t, "2", usable.On(cost.Tariff{Prefix: "/s", StorageClass: "REPLICATION_3"}, 0).String())
}

func TestAClassWithItsOwnPriceCountsTowardsNoTier(t *testing.T) {
	sheet := sheetOf(cost.PricePeriod{
		PerGiBMonth: decimal.NewFromInt(3), Tiers: []cost.Tier{{AboveGiB: 10, PerGiBMonth: decimal.NewFromInt(1)}},
		Classes: []cost.ClassPrice{{StorageClass: "IA", PerGiBMonth: decimal.RequireFromString("0.5"), MinObjectBytes: 128}},
	})
	all := cost.Holding{
		{Prefix: "/s"}: {Opening: 20 << 30}, {Prefix: "/s", StorageClass: "UNPRICED"}: {Opening: 10 << 30}, {Prefix: "/s", PaddedTo: 128}: {Opening: 99 << 30},
		{Prefix: "/s", StorageClass: "IA"}: {Opening: 100 << 30}, {Prefix: "/s", StorageClass: "IA", PaddedTo: 128}: {Opening: 4 << 30},
	}
	april := day(t, "2026-04-01")
	period := cost.NewPeriod(nil, april, april.NextMonth(), cost.Daily, instant(t, "2030-01-01T00:00:00Z"))
	sheet.Weigh(period, all)
	stored, err := json.Marshal(sheet)
	require.NoError(t, err)
	var frozen cost.Sheet
	require.NoError(t, json.Unmarshal(stored, &frozen))

	// 30 GiB in the tiers cost 30 + 20, and 104 GiB of IA cost 52.
	points, total := cost.NewBill(period, cost.NewRates(cost.Edition{Sheet: &frozen})).Add(all)
	require.Equal(t, "102", total.String())
	require.Equal(t, int64(130<<30), points[0].Bytes)
	require.Equal(t, "130", period.GiBMonths(all).String())
	require.Equal(t, "102", sheet.RunRates(april, all.Closing()).Of(all.Closing()).String())
}
