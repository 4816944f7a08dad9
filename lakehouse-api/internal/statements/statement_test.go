package statements_test

import (
	"fmt"
	"net/http"
	"os"
	"testing"

	"github.com/stretchr/testify/require"
	"gorm.io/gorm"

	"lakehouse/api/internal/billing"
	"lakehouse/api/internal/server/servertest"
	"lakehouse/api/internal/statements"
)

func printed(statement statements.Statement) (lines []string) {
	for _, line := range statement.Lines.Items {
		lines = append(lines, fmt.Sprintf("%s | %s | %s..%s | %d days | %s x %s = %s", line.Table, line.Store, line.FirstDay[5:], line.LastDay[5:],
			line.Days, number(line.GiBMonths).StringFixed(2), number(line.Rate).StringFixed(6), line.Amount))
	}
	return lines
}

// April has 30 days. Metadata adds a few KiB to each table, which is under a millionth of a dollar.
//
//	orders    900 GiB all month. Sales owns it up to the 20th, and Finance from the 21st.
//	clicks    600 GiB, and 600 more from the 11th. Growth owns it.
//	scratch   100 GiB outside the store, at the default 0.023. Nobody owns it.
//
//	1st to 15th   The store averages 1500 + 600 × 5/15 = 1700 GiB. 1000 × 0.025 + 700 × 0.020 = 39, so the rate is 39/1700.
//	16th to 30th  It holds 2100 GiB. 1000 × 0.021 + 1100 × 0.015 = 37.5, so the rate is 37.5/2100.
//
//	Sales     900 × 15/30 = 450 × 39/1700           = 10.3235
//	          900 ×  5/30 = 150 × 37.5/2100         =  2.6786   13.0021
//	Finance   900 × 10/30 = 300 × 37.5/2100         =  5.3571    5.3571
//	Growth    600 × 15/30 + 600 × 5/30 = 400 × 39/1700 = 9.1765
//	          1200 × 15/30 = 600 × 37.5/2100        = 10.7143   19.8908
//	No owner  100 × 0.023                           =  2.3000    2.3000
//
// The month is 39/2 + 37.5/2 + 2.30 = 40.55. Rounded down the teams make 40.54, and Finance has the largest remainder.
func TestAHandComputedMonthMatchesItsStatements(t *testing.T) {
	l := newLake(t, billing.Config{})
	l.write("orders", "ingest", 900)
	l.write("clicks", "ingest", 600)
	l.writeIn("elsewhere", "scratch", "", 100*gib)
	l.sweep()
	l.on("04-11").write("clicks", "backfill", 600)
	l.on("05-02").sweep()
	sales, finance, growth, platform := l.team("Sales"), l.team("Finance"), l.team("Growth"), l.team("Platform")
	l.own("orders", sales, "01-01")
	l.own("orders", finance, "04-21")
	l.own("clicks", growth, "01-01")
	l.send(http.MethodPost, "/owners", object{"writers": []int64{l.idOf("/writers", "ingest")}, "team_id": platform})
	l.send(http.MethodPost, "/owners", object{"writers": []int64{l.idOf("/writers", "backfill")}, "team_id": growth})
	l.priceLake(0,
		object{"to": "2026-04-16", "per_gib_month": "0.025", "tiers": []object{{"above_gib": 1000, "per_gib_month": "0.020"}}},
		object{"from": "2026-04-16", "per_gib_month": "0.021", "tiers": []object{{"above_gib": 1000, "per_gib_month": "0.015"}}})

	check := func() {
		require.Equal(t, []string{
			"prod.db.orders | Lake | 04-01..04-15 | 15 days | 450.00 x 0.022941 = 10.32",
			"prod.db.orders | Lake | 04-16..04-20 | 5 days | 150.00 x 0.017857 = 2.68",
		}, printed(l.statement("04", sales)))
		require.Equal(t, []string{"prod.db.orders | Lake | 04-21..04-30 | 10 days | 300.00 x 0.017857 = 5.36"}, printed(l.statement("04", finance)))
		require.Equal(t, []string{
			"prod.db.clicks | Lake | 04-01..04-15 | 15 days | 400.00 x 0.022941 = 9.18",
			"prod.db.clicks | Lake | 04-16..04-30 | 15 days | 600.00 x 0.017857 = 10.71",
		}, printed(l.statement("04", growth)))
		require.Equal(t, []string{"prod.db.scratch | (default price) | 04-01..04-30 | 30 days | 100.00 x 0.023000 = 2.30"}, printed(l.statement("04", 0)))

		april, totals := l.month("04"), []string{}
		for _, team := range april.Teams {
			totals = append(totals, team.Team+" "+team.Total)
		}
		require.Equal(t, []string{"Growth 19.89", "Sales 13.00", "Finance 5.36", "(no owner) 2.30", "Platform 0.00"}, totals)
		require.Equal(t, "40.55", april.Total)
		require.Equal(t, "40.55", number(servertest.Get[billing.Costs](l.api, "/costs?from=2026-04-01&to=2026-05-01").Total).StringFixed(2))

		// The backfill wrote 100 GiB-months at the first rate and 300 at the second: 2.2941 + 5.3571.
		require.Equal(t, map[string]string{"Platform": "30.60", "Growth": "7.65", "(unknown writer)": "2.30"}, parts(april.WriterTeams))
		clicks := l.statement("04", growth)
		require.Equal(t, map[string]string{"ingest": "12.24", "backfill": "7.65"}, parts(clicks.Writers))
		require.Equal(t, map[string]string{"live": "19.89", "metadata": "0.00"}, parts(clicks.Classes))
		// In March it held 600 GiB for 12 of 31 days, when the store averaged under 1000: 600 × 12/31 × 0.025.
		require.Equal(t, "5.81", clicks.PreviousStorage)
	}
	check()
	l.close("04")
	check()
}

func TestAmountsHaveTheCurrencysOwnPlaces(t *testing.T) {
	for currency, want := range map[string][]string{
		// Three tables of 10.5 each: the total is rounded first, and ties go to the earlier line.
		"JPY": {"32", "11", "11", "10"},
		"KWD": {"31.500", "10.500", "10.500", "10.500"},
	} {
		t.Run(currency, func(t *testing.T) {
			l := newLake(t, billing.Config{Currency: currency, PerGiBMonth: "0.0105"})
			for _, name := range []string{"a", "b", "c"} {
				l.write(name, "", 1000)
			}
			l.on("05-01").sweep()
			statement := l.statement("04", 0)
			got := []string{statement.Total}
			for _, line := range statement.Lines.Items {
				got = append(got, line.Amount)
			}
			require.Equal(t, want, got)
		})
	}
}

func TestAPageOfLinesAndTheUnlistedRestMakeTheTotal(t *testing.T) {
	l, sales, _, _ := twoTeams(t)
	l.own("clicks", sales, "01-01")
	l.on("05-01")
	first := servertest.Get[statements.Statement](l.api, fmt.Sprintf("/statements/2026-04/teams/%d?limit=1", sales))
	require.Equal(t, []string{"18.00", "12.00", "6.00"}, []string{first.Total, first.Lines.Items[0].Amount, first.Unlisted})
	second := servertest.Get[statements.Statement](l.api, fmt.Sprintf("/statements/2026-04/teams/%d?limit=1&cursor=%s", sales, *first.Lines.NextCursor))
	require.Equal(t, []string{"6.00", "12.00"}, []string{second.Lines.Items[0].Amount, second.Unlisted})
}

func TestSmallFilesPaddingIsALineOfItsOwnAndHoldsUpAClose(t *testing.T) {
	l := newLake(t, billing.Config{})
	l.writeIn("lake", "small", "", 1<<20)
	l.on("05-01").sweep()
	// A MiB costs 1.00.
	l.priceLake(0, object{"per_gib_month": "1024", "min_object_bytes": 4 << 20})
	require.Equal(t, "unsettled", l.month("04").Obstacle.Code)
	l.api.Do(http.MethodPost, "/statements/2026-04/close", object{"total": l.month("04").Total}).Expect(http.StatusConflict)

	l.sweep()
	l.close("04")
	statement := l.statement("04", 0)
	require.Equal(t, []statements.Kind{statements.Storage, statements.Padding}, []statements.Kind{statement.Lines.Items[0].Kind, statement.Lines.Items[1].Kind})
	// The data file, a manifest, a manifest list and two metadata files, each billed as 4 MiB.
	require.Equal(t, "20.00", statement.Total)
}

func shares(all []statements.StatementQuality) map[statements.DoubtKind]string {
	found := map[statements.DoubtKind]string{}
	for _, quality := range all {
		if quality.Tables > 0 {
			found[quality.Kind] = fmt.Sprintf("%s %.3f %d", quality.Amount, quality.Share, quality.Tables)
		}
	}
	return found
}

func (l *lake) markScanned(table string) {
	require.NoError(l, l.db.Write(l.Context(), func(tx *gorm.DB) error {
		return tx.Exec("UPDATE tables SET scanned_ms = ? WHERE name = ?", l.now.UnixMilli(), table).Error
	}))
}

func TestDoubtsAreSharesOfCostAndFreezeWithTheMonth(t *testing.T) {
	type doubts = map[statements.DoubtKind]string
	l, sales, growth, _ := twoTeams(t)
	l.on("04-10").markScanned("orders")
	l.on("04-21").sweep()
	l.on("04-22").write("clicks", "ingest", 1)
	path := l.tables["clicks"].Version().Path
	require.NoError(t, os.Rename(path, path+".away"))
	require.Len(t, l.on("05-01").sweep().Failures, 1)

	// clicks was last confirmed on the 21st, and never scanned. orders has had no scan after the 10th.
	require.Equal(t, doubts{statements.Stale: "4.00 0.222 1", statements.Unscanned: "16.00 0.889 2"}, shares(l.month("04").Quality))
	require.Equal(t, doubts{statements.Unscanned: "4.00 0.667 1"}, shares(l.statement("04", sales).Quality))
	stale := items[statements.DoubtfulTable](l, "/statements/2026-04/doubts?kind=stale")
	require.Len(t, stale, 1)
	require.Equal(t, []any{"prod.db.clicks", "Growth", 10}, []any{stale[0].Table, stale[0].Team, stale[0].Days})

	require.NoError(t, os.Rename(path+".away", path))
	l.sweep()
	l.markScanned("orders")
	require.Equal(t, doubts{statements.Unscanned: "12.01 0.667 1"}, shares(l.month("04").Quality), "a table that has been read again is not stale")

	l.close("04")
	l.markScanned("clicks")
	require.Equal(t, doubts{statements.Unscanned: "12.01 1.000 1"}, shares(l.statement("04", growth).Quality))
	require.Len(t, items[statements.DoubtfulTable](l, fmt.Sprint("/statements/2026-04/doubts?kind=unscanned&team=", growth)), 1)
	require.Empty(t, items[statements.DoubtfulTable](l, fmt.Sprint("/statements/2026-04/doubts?kind=unscanned&team=", sales)))
}

func TestDaysBeforeTheFirstSweepAreReconstructedAndThoseAfterTheLastAreStale(t *testing.T) {
	l := newLake(t, billing.Config{PerGiBMonth: "0.1"})
	l.write("orders", "", 300)
	l.on("04-06").write("orders", "", 1)
	l.sweep()
	l.on("04-27").sweep()
	got := shares(l.on("05-03").month("04").Quality)
	require.Equal(t, "6.00 0.200 1", got[statements.Reconstructed])
	require.Equal(t, "3.01 0.100 1", got[statements.Stale])
}

func TestAMissingManifestListMakesTheMonthIncomplete(t *testing.T) {
	l, sales, growth, _ := twoTeams(t)
	l.on("04-16").write("orders", "ingest", 300)
	require.NoError(t, os.Remove(l.tables["orders"].Current().ManifestList.Path))
	l.on("05-01").sweep()
	require.Equal(t, "3.00 0.500 1", shares(l.statement("04", sales).Quality)[statements.Incomplete])
	require.NotContains(t, shares(l.statement("04", growth).Quality), statements.Incomplete)
}
