package warehouse_test

import (
	"fmt"
	"net/http"
	"os"
	"testing"
	"time"

	"github.com/stretchr/testify/require"

	"lakehouse/api/internal/catalogs"
	"lakehouse/api/internal/server/servertest"
	"lakehouse/api/internal/warehouse"
	"lakehouse/common/catalog"
	"lakehouse/common/fault"
	"lakehouse/common/survey"
	"lakehouse/common/tablegen"
)

func TestPilesAreChargedWhileTheyAreKnownToBeThere(t *testing.T) {
	l := newLake(t)
	require.Nil(t, l.summary().Bytes, "nothing is known before a scan")
	const size = 30 << 30
	path := l.put("exports/2025/dump", size)
	l.later(10 * day)
	l.scan("prod", "")
	require.Equal(t, "0.69", l.summary().RunRate)
	require.Equal(t, "0.23", l.summary().Total, "30 GiB for a third of April")
	require.Equal(t, new(int64(0)), l.kind(survey.OldVersions).Bytes)

	l.later(5 * day)
	l.scan("prod", "")
	l.scan("prod", "")
	require.NoError(t, os.Remove(path))
	l.later(5 * day)
	l.scan("prod", "")
	require.Empty(t, l.present())
	pile := servertest.Get[warehouse.PileDetail](l.api, fmt.Sprint("/other-bytes/piles/", l.list("state=ended&q=EXPORTS")[0].ID))
	require.Equal(t, "0.345", pile.Total, "up to the last scan that saw it")

	require.Equal(t, http.StatusNotFound, l.api.Do(http.MethodGet, "/other-bytes/piles/99", nil).Status)
	require.Equal(t, http.StatusUnprocessableEntity, l.api.Do(http.MethodGet, "/other-bytes?from=2026-05-01&to=2026-04-01", nil).Status)
}

func TestADroppedTableBecomesAPileAndGivesItBackIfItReturns(t *testing.T) {
	l := newLake(t)
	table, bytes := l.table("db/orders")
	l.tracked["prod.db.orders"] = table
	l.sweep("prod")
	l.scan("prod", "")
	require.Empty(t, l.present())

	l.later(2 * day)
	delete(l.tracked, "prod.db.orders")
	l.sweep("prod")
	l.later(2 * day)
	l.scan("prod", "")
	require.Equal(t, map[string]int64{"dropped_table ./db/orders": bytes}, l.present())
	require.Equal(t, "orders", l.list("")[0].Table.Name)
	require.Equal(t, []int64{0, 0, bytes, bytes, bytes}, l.daily())

	// The ledger now charges the table for the time between.
	l.tracked["prod.db.orders"] = table
	l.sweep("prod")
	require.Empty(t, l.present())
	require.Equal(t, "0", l.summary().Total)
}

func TestAClosedMonthGainsNoPileAndGivesUpWhatBecomesATable(t *testing.T) {
	l := newLake(t)
	table, bytes := l.table("db/orders")
	l.later(day)
	l.scan("prod", "")
	require.Equal(t, map[string]int64{"untracked_table ./db/orders": bytes}, l.present())
	l.put("late/f", 7)
	l.later(31 * day)
	april := func() string {
		return servertest.Get[warehouse.OtherBytes](l.api, "/other-bytes?from=2026-04-01&to=2026-05-01").Total
	}
	billed := april()
	l.closeMonth("2026-04-01")

	l.scan("prod", "")
	require.Equal(t, billed, april())
	require.Equal(t, []int64{bytes, bytes + 7}, l.daily()[29:31])

	l.tracked["prod.db.orders"] = table
	l.sweep("prod")
	require.Equal(t, "0", april(), "the ledger now charges the table for April")
	require.Equal(t, []int64{0, 7, 7, 7}, l.daily()[29:])
}

func TestFilesThatATableHoldsOutsideItsLocationAreNoPile(t *testing.T) {
	l := newLake(t)
	imported := l.put("hive/sales/part-0", 500)
	l.put("hive/sales/part-1", 70)
	l.others = []catalog.OtherTable{{Name: catalog.Name{Namespace: []string{"db"}, Table: "sales"}, Format: "hive", Location: "file:" + l.root + "/hive/sales/"}}
	table, _ := l.table("db/orders")
	l.tracked["prod.db.orders"] = table
	l.sweep("prod")
	l.later(day)
	l.scan("prod", "/db")
	require.Equal(t, map[string]int64{"other_table ./hive/sales": 570}, l.present(), "it is outside the warehouse, but in the catalog")
	require.Equal(t, "prod.db.sales", l.list("")[0].Name)

	l.later(day)
	_, err := table.Commit(tablegen.Commit{At: l.now, Add: []tablegen.File{{Path: imported, Size: 500}}})
	require.NoError(t, err)
	l.sweep("prod")
	l.later(day)
	l.scan("prod", "/db")
	require.Equal(t, []int64{570, 70, 70, 70}, l.daily())
}

func TestCatalogsOnOneWarehouseCountNothingTwice(t *testing.T) {
	for _, order := range [][]string{{"", ""}, {"", "/x/inner"}, {"/x/inner", ""}} {
		t.Run(fmt.Sprint(order), func(t *testing.T) {
			l := newLake(t)
			l.put("x/a", 1)
			l.put("x/inner/b", 20)
			l.put("x/inner/junk/c", 300)
			l.put("d", 4000)
			l.tracked["second.db.t"], _ = l.table("y/t")
			l.sweep("second")
			l.later(time.Hour)
			l.scan("first", order[0])
			for _, turn := range []int{1, 0, 1} {
				l.later(time.Hour)
				l.scan([]string{"first", "second"}[turn], order[turn])
				require.Equal(t, []int64{4321}, l.daily())
			}
			require.NoError(t, l.piles.Untrack(t.Context(), map[bool]string{true: "first", false: "second"}[order[0] != ""]))
			require.Equal(t, []int64{4321}, l.daily(), "the catalog that is left lists all of it")
			require.NoError(t, l.piles.Untrack(t.Context(), l.summary().Scans[0].Catalog))
			require.Empty(t, l.present())
		})
	}
}

func TestWhatCannotBeListedIsSaidAndStaysAsItWas(t *testing.T) {
	l := newLake(t)
	l.put("open/f", 1)
	l.put("closed/f", 20)
	refusal := fault.New(fault.Denied, "allow it", "access denied")
	l.store.Fail(l.root, refusal)
	l.scan("prod", "")
	require.Nil(t, l.summary().Bytes)
	require.Nil(t, l.kind(survey.Uploads).Bytes)

	l.store.Fail(l.root, nil)
	l.later(day)
	l.scan("prod", "")
	l.store.Fail(l.root+"/closed", refusal)
	l.put("open/g", 300)
	l.later(day)
	l.scan("prod", "")
	require.Equal(t, map[string]int64{"unclaimed ./open": 301, "unclaimed ./closed": 20}, l.present())
	require.True(t, l.kind(survey.Unclaimed).Partial)
	require.Equal(t,
		[]warehouse.ListingGap{{Listing: survey.Files, Reason: "refused", Message: "access denied; allow it", Folders: 1, Paths: []string{l.root + "/closed"}}},
		l.summary().Scans[0].Gaps)
}

func TestAWarehouseIsInferredFromTablesInTheirDefaultPlaces(t *testing.T) {
	l := newLake(t)
	l.tracked["prod.db.orders"], _ = l.table("hive/db.db/orders-0123456789abcdef0123456789abcdef")
	l.tracked["prod.db.odd"], _ = l.table("elsewhere/some/folder")
	l.put("hive/junk", 5)
	l.put("elsewhere/junk", 60)
	l.sweep("prod")
	require.NoError(t, l.piles.Scan(t.Context(), "prod", catalogs.Connection{Store: l.store, InfersWarehouses: true}))
	require.Equal(t, map[string]int64{"unclaimed ./hive": 5}, l.present())
	require.Equal(t, []string{l.root + "/hive"}, l.summary().Scans[0].Warehouses)
}
