package ledger_test

import (
	"fmt"
	"net/http"
	"path/filepath"
	"testing"
	"time"

	"github.com/stretchr/testify/require"
	"gorm.io/gorm"

	"lakehouse/api/internal/billing"
	"lakehouse/api/internal/ledger"
	"lakehouse/api/internal/server"
	"lakehouse/api/internal/server/servertest"
	"lakehouse/common/cost"
	"lakehouse/common/tablegen"
)

const liveInApril = "from=2026-04-01&to=2026-05-01&step=month&class=live&group_by=table"

type period = billing.PricePeriod

func bookOf(name, prefix string, periods ...period) billing.PriceBookInput {
	return billing.PriceBookInput{Name: name, Prefixes: []string{prefix}, Periods: periods}
}

func (l *lake) addBook(name, prefix string, periods ...period) billing.PriceBook {
	l.Helper()
	return servertest.Decode[billing.PriceBook](l.api.Do(http.MethodPost, "/price-books", bookOf(name, prefix, periods...)).Expect(http.StatusCreated))
}

func (l *lake) under(folder string) func(*tablegen.Options) {
	return func(options *tablegen.Options) { options.Location = filepath.Join(l.folder, folder) }
}

func totalsOf(costs billing.Costs) map[string]string {
	totals := map[string]string{}
	for _, group := range costs.Groups {
		totals[group.Name] = group.Total
	}
	return totals
}

func TestTheLongestPrefixWithAPriceForTheDayWins(t *testing.T) {
	l := utcLake(t)
	for name, folder := range map[string]string{"hot": "lake/hot", "cold": "lake/cold/t", "beside": "lake2/t"} {
		l.append(l.create("prod.db."+name, l.under(folder)), nil, file("a", 300*gib))
	}
	l.sweep()
	l.at("2026-05-10T00:00:00Z")
	require.Equal(t, l.folder, servertest.Get[billing.PriceBooks](l.api, "/price-books").Unpriced[0].Prefix)
	l.addBook("lake", "file://"+l.folder+"/lake/", period{From: "2026-04-21", PerGiBMonth: "2"}, period{PerGiBMonth: "1"})
	cold := l.addBook("cold", l.folder+"/lake/cold", period{From: "2026-04-11", To: "2026-04-26", PerGiBMonth: "0.1"})

	// hot: 20 days at 1 and 10 at 2. cold: 10 days at 1, 15 at 0.1 and 5 at 2. beside: the default.
	require.Equal(t, map[string]string{"prod.db.hot": "400", "prod.db.cold": "215", "prod.db.beside": "6.9"}, totalsOf(l.costs(liveInApril)))
	require.Equal(t, "600", list[ledger.Partition](l, "/tables/%d/partitions", l.table("prod.db.cold").ID)[0].RunRate)

	l.api.Do(http.MethodDelete, fmt.Sprint("/price-books/", cold.ID), nil).Expect(http.StatusNoContent)
	require.Equal(t, "400", totalsOf(l.costs(liveInApril))["prod.db.cold"])
}

func TestFilesOutsideTheLocationHaveTheirOwnStoresPrice(t *testing.T) {
	l := utcLake(t)
	outside := file("a", 100*gib)
	outside.Path = "s3a://archive/db/t/part=a/0.parquet"
	table := l.create("prod.db.t")
	l.append(table, nil, file("a", 100*gib), outside)
	l.addBook("archive", "S3://archive/db", period{PerGiBMonth: "0.004"})
	l.sweep()
	l.at("2026-04-16T00:00:00Z")
	l.commit(table, tablegen.Commit{Operation: tablegen.Delete, Remove: []string{outside.Path}})
	l.sweep()
	l.at("2026-05-10T00:00:00Z")
	require.Equal(t, "2.5", l.costs(liveInApril).Total, "2.30 at home, and half a month of 0.40")
}

func TestTiersBlendOverTheMonthsAverageVolume(t *testing.T) {
	l := utcLake(t)
	l.addBook("s3", l.folder, period{PerGiBMonth: "1", Tiers: []billing.PriceTier{{AboveGiB: 100, PerGiBMonth: "0.5"}, {AboveGiB: 300, PerGiBMonth: "0.2"}}})
	l.append(l.create("prod.db.steady"), nil, file("a", 100*gib))
	l.at("2026-04-16T00:00:00Z")
	l.append(l.create("prod.db.late"), nil, file("a", 600*gib))
	l.sweep()
	l.at("2026-05-10T00:00:00Z")

	// 400 GiB on average cost 100 + 100 + 20, or 0.55 each. A few KiB of metadata are in the volume too.
	april := totalsOf(l.costs(liveInApril))
	require.InDelta(t, 55, number(t, april["prod.db.steady"]), 1e-4)
	require.InDelta(t, 165, number(t, april["prod.db.late"]), 1e-4)
	require.InDelta(t, 280, number(t, servertest.Get[billing.Overview](l.api, "/overview").RunRate), 1e-4, "700 GiB now")
	require.InDelta(t, 55, number(t, l.costs("%s&table=%d", liveInApril, l.table("prod.db.steady").ID).Total), 1e-4, "a filter does not change the rate")
}

func number(t *testing.T, amount string) float64 {
	var value float64
	_, err := fmt.Sscan(amount, &value)
	require.NoError(t, err)
	return value
}

func TestAFixedCostIsSharedOutWhole(t *testing.T) {
	l := utcLake(t)
	l.append(l.create("prod.db.a"), nil, file("a", 7*gib))
	l.at("2026-04-12T07:13:00Z")
	l.append(l.create("prod.db.b"), nil, file("a", 11*gib))
	l.sweep()
	l.addBook("cluster", l.folder, period{FixedPerMonth: "3000", Replication: "3"}, period{From: "2026-05-01", FixedPerMonth: "3100"})
	l.at("2026-05-11T00:00:00Z")
	require.Equal(t, "3000", l.costs("from=2026-04-01&to=2026-05-01&group_by=writer").Total)
	overview := servertest.Get[billing.Overview](l.api, "/overview")
	require.Equal(t, []string{"1000", "3100"}, []string{overview.MonthToDate, overview.RunRate})
}

func TestSmallFilesAreBilledAtTheMinimumSize(t *testing.T) {
	const mib = 1 << 20
	for _, priced := range []string{"before the first sweep", "between sweeps", "after the drop"} {
		t.Run(priced, func(t *testing.T) {
			l := utcLake(t)
			priceIf := func(now string) {
				if now == priced {
					l.addBook("small", l.folder, period{PerGiBMonth: "1024", MinObjectBytes: mib}, period{From: "2026-04-21", PerGiBMonth: "1024", MinObjectBytes: 4 * mib})
				}
			}
			table := l.create("prod.db.t")
			l.append(table, spark("early", "1"), file("a", 1000), file("a", 3*mib))
			priceIf("before the first sweep")
			l.sweep()
			priceIf("between sweeps")
			l.at("2026-04-16T00:00:00Z")
			l.append(table, spark("late", "2"), file("b", 10))
			l.sweep()
			require.Equal(t, int64(3*mib+1010), l.held("group_by=class")["live"], "padding is billed, and not stored")
			l.at("2026-05-01T00:00:00Z")
			l.drop("prod.db.t")
			l.sweep()
			priceIf("after the drop")
			l.at("2026-06-02T00:00:00Z")

			// A MiB-month costs 1. early: 4 MiB for 20 days and 8 for 10. late: 1 for 5 days and 4 for 10.
			byWriter := totalsOf(l.costs("from=2026-04-01&to=2026-05-01&class=live&group_by=writer"))
			require.Equal(t, map[string]string{"early": "5.333333333333333333", "late": "1.5"}, byWriter)
			require.Equal(t, "0", l.costs("from=2026-05-01&to=2026-06-01").Total)
			require.False(t, servertest.Get[billing.PriceBooks](l.api, "/price-books").Unsettled)
		})
	}
}

func TestPaddingOfASharedFileIsBilledOnce(t *testing.T) {
	l := utcLake(t)
	table := l.create("prod.db.t")
	l.append(table, nil, file("a", 10))
	l.point("prod.db.twin", table.Version().Path)
	l.sweep()
	l.addBook("small", l.folder, period{PerGiBMonth: "1024", MinObjectBytes: 1 << 20})
	l.at("2026-05-02T00:00:00Z")
	require.Equal(t, "1", l.costs(liveInApril).Total)
}

func TestClosedMonthsKeepTheirPrices(t *testing.T) {
	l := utcLake(t)
	l.append(l.create("prod.db.booked", l.under("lake/t")), nil, file("a", 100*gib))
	l.append(l.create("prod.db.plain"), nil, file("a", 100*gib))
	l.sweep()
	book := l.addBook("lake", l.folder+"/lake", period{PerGiBMonth: "1"})
	l.at("2026-06-02T00:00:00Z")
	april, err := cost.ParseDay("2026-04-01")
	require.NoError(t, err)
	require.NoError(t, l.db.Write(t.Context(), func(tx *gorm.DB) error { return l.prices.FreezeRates(tx, april.NextMonth()) }))

	l.api.Do(http.MethodDelete, fmt.Sprint("/price-books/", book.ID), nil).Expect(http.StatusNoContent)
	l.addBook("deeper", l.folder+"/lake/t", period{PerGiBMonth: "5", MinObjectBytes: 1 << 20})
	l.api.Do(http.MethodPut, "/settings/billing", billing.SettingsUpdate{Currency: "USD", PerGiBMonth: "0.5", TimeZone: "UTC"}).Expect(http.StatusOK)
	require.Equal(t, map[string]string{"prod.db.booked": "100", "prod.db.plain": "2.3"}, totalsOf(l.costs(liveInApril)))
	require.Equal(t, map[string]string{"prod.db.booked": "600", "prod.db.plain": "52.3"},
		totalsOf(l.costs("from=2026-04-01&to=2026-06-01&class=live&group_by=table")))

	corrected, err := l.prices.CorrectedRates(l.db.Read(t.Context()), april, april.NextMonth())
	require.NoError(t, err)
	require.Equal(t, "5", corrected.On(cost.Tariff{Prefix: l.folder + "/lake/t"}, april).String())
	require.Equal(t, "0.023", corrected.On(cost.Tariff{}, april).String())
}

func TestBadPriceBooksAreRefusedByField(t *testing.T) {
	l := utcLake(t)
	l.append(l.create("prod.db.t", l.under("t")), nil, file("a", 1))
	l.sweep()
	good := period{PerGiBMonth: "1"}
	l.addBook("Taken", "s3://taken", good)
	with := func(periods ...period) billing.PriceBookInput { return bookOf("new", "s3://new", periods...) }
	for _, c := range []struct {
		field, message string
		book           billing.PriceBookInput
	}{
		{"name", "needs a name", bookOf(" ", "s3://new", good)},
		{"name", "already", bookOf("taken", "s3://new", good)},
		{"prefixes[0]", "begin with a scheme", bookOf("new", "lake/warehouse", good)},
		{"prefixes[0]", "no wildcard", bookOf("new", "s3://lake/*", good)},
		{"prefixes[0]", `"Taken"`, bookOf("new", "s3a://taken/", good)},
		{"prefixes[0]", "as a whole", bookOf("new", l.folder+"/t/data", good)},
		{"periods[0].per_gib_month", "not negative", with(period{PerGiBMonth: "-0.02"})},
		{"periods[0].per_gib_month", "not a price", with(period{})},
		{"periods[0].from", "not a date", with(period{From: "2026-02-30", PerGiBMonth: "1"})},
		{"periods[0].to", "must be after", with(period{From: "2026-02-03", To: "2026-02-03", PerGiBMonth: "1"})},
		{"periods[1].from", "overlaps period 1", with(good, good)},
		{"periods[0].from", "overlaps period 2, which lasts until 2026-03-01", with(period{From: "2026-02-28", PerGiBMonth: "1"}, period{To: "2026-03-01", PerGiBMonth: "2"})},
		{"periods[0].fixed_per_month", "one or the other", with(period{PerGiBMonth: "1", FixedPerMonth: "5"})},
		{"periods[0].replication", "from 1 to 100", with(period{PerGiBMonth: "1", Replication: "0"})},
		{"periods[0].min_object_bytes", "from 0", with(period{PerGiBMonth: "1", MinObjectBytes: -1})},
		{"periods[0].tiers[1].above_gib", "above 9", with(period{PerGiBMonth: "1", Tiers: []billing.PriceTier{{AboveGiB: 9, PerGiBMonth: "1"}, {AboveGiB: 9, PerGiBMonth: "1"}}})},
		{"periods[0].classes[1].storage_class", "COOL has", with(period{PerGiBMonth: "1", Classes: []billing.ClassPrice{{StorageClass: "Cool", PerGiBMonth: "1"}, {StorageClass: "cool ", PerGiBMonth: "1"}}})},
	} {
		problem := l.api.Do(http.MethodPost, "/price-books", c.book).Problem(server.CodeInvalid)
		require.Equal(t, "body."+c.field, problem.Errors[0].Location, c.message)
		require.Contains(t, problem.Detail, c.message)
	}
	l.api.Do(http.MethodPut, "/price-books/99", with(good)).Problem(server.CodeNotFound)
	require.Len(t, list[billing.PriceBook](l, "/price-books"), 1)
}

func TestPresetsCanBeSavedAsTheyAre(t *testing.T) {
	l := utcLake(t)
	for _, preset := range list[billing.PricePreset](l, "/price-presets") {
		if preset.Currency == "USD" {
			saved := l.addBook(preset.Name, preset.Prefixes[0], preset.Periods...)
			require.Equal(t, preset.PriceBookInput, saved.PriceBookInput)
		}
	}
	require.Len(t, list[billing.PriceBook](l, "/price-books"), 4)
	for typed, want := range map[string]string{"HDFS:///": "hdfs://", "file:///": "/", "hdfs://nn:8020/w/": "hdfs://nn/w"} {
		require.Equal(t, []string{want}, l.addBook(typed, typed, period{PerGiBMonth: "1"}).Prefixes)
	}
}

func TestSQLViewsEqualTheAPI(t *testing.T) {
	l := newLake(t, "2026-03-02T03:00:00Z", "America/New_York")
	table := l.create("prod.db.t")
	l.append(table, nil, file("a", 900*gib), file("b", 10))
	l.point("prod.db.twin", table.Version().Path)
	l.sweep()
	l.later(6*24*time.Hour + 9*time.Hour)
	l.overwrite(table, tablegen.Overwrite, nil, file("a", 70*gib), file("c", 1234))
	l.sweep()
	l.later(30 * 24 * time.Hour)
	l.expireAll(table)
	l.sweep()
	l.at("2026-05-03T00:00:00Z")
	l.addBook("all", l.folder, period{PerGiBMonth: "1", MinObjectBytes: 1 << 20, Tiers: []billing.PriceTier{{AboveGiB: 500, PerGiBMonth: "0.3"}}},
		period{From: "2026-04-10", FixedPerMonth: "77"})
	require.NoError(t, l.prices.Publish(t.Context()))

	id := l.table("prod.db.t").ID
	for grouping, source := range map[string]string{
		"table":                            "catalog || '.' || namespace || '.' || table_name AS name, d.* FROM daily_table_costs AS d",
		"class":                            "class AS name, d.* FROM daily_table_costs AS d",
		fmt.Sprint("partition&table=", id): fmt.Sprint("COALESCE(partition_name, '(metadata)') AS name, d.* FROM daily_partition_costs AS d WHERE table_id = ", id),
	} {
		type figure struct {
			Name, Date string
			Bytes      int64
			Cost       float64
		}
		var rows []figure
		require.NoError(t, l.db.Read(t.Context()).Raw(`SELECT name, CAST(date AS TEXT) AS date, SUM(bytes) AS bytes, SUM(cost) AS cost
			FROM (SELECT `+source+`) AS v WHERE date < '2026-05-01' GROUP BY 1, 2`).Scan(&rows).Error)
		inView := map[string]figure{}
		for _, row := range rows {
			inView[row.Name+row.Date] = row
		}
		costs := l.costs("from=2026-03-01&to=2026-05-01&group_by=%s", grouping)
		require.Greater(t, len(costs.Groups), 1)
		for _, group := range costs.Groups {
			for _, point := range group.Points {
				row := inView[group.Name+point.Date]
				require.Equal(t, point.Bytes, row.Bytes, "%s on %s", group.Name, point.Date)
				require.InDelta(t, number(t, point.Cost), row.Cost, 1e-11, "%s on %s", group.Name, point.Date)
			}
		}
	}
}
