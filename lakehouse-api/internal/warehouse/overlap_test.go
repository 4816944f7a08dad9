package warehouse_test

import (
	"os"
	"testing"

	"github.com/stretchr/testify/require"

	"lakehouse/common/catalog"
	"lakehouse/common/survey"
	"lakehouse/common/tablegen"
)

func TestAnotherTableInADroppedOnesLocationCountsFromTheDrop(t *testing.T) {
	l := newLake(t)
	table, bytes := l.table("db/orders")
	l.tracked["prod.db.orders"] = table
	l.sweep("prod")
	l.scan("prod", "")
	l.later(2 * day)
	delete(l.tracked, "prod.db.orders")
	l.others = []catalog.OtherTable{{Name: catalog.Name{Namespace: []string{"db"}, Table: "backup"}, Format: "hive", Location: table.Location()}}
	l.sweep("prod")
	l.later(day)
	l.scan("prod", "")
	require.Equal(t, map[string]int64{"other_table ./db/orders": bytes}, l.present())
	require.Equal(t, []int64{0, 0, bytes, bytes}, l.daily())
}

func TestAWritePathIsTheTablesAsItsLocationIs(t *testing.T) {
	l := newLake(t)
	table, err := tablegen.Create(l.now, tablegen.Options{Location: t.TempDir(), Properties: map[string]string{"write.data.path": l.root + "/data/orders"}})
	require.NoError(t, err)
	write := func(name string, size int64) {
		_, err := table.Commit(tablegen.Commit{At: l.now, Add: []tablegen.File{{Path: l.put("data/orders/"+name, size), Size: size}}})
		require.NoError(t, err)
	}
	write("first", 1000)
	l.put("data/junk", 5)
	l.tracked["prod.db.orders"] = table
	l.sweep("prod")
	l.later(day)
	write("unswept", 200)
	l.scan("prod", "")
	require.Equal(t, map[string]int64{"unclaimed ./data": 5}, l.present())

	l.sweep("prod")
	l.later(day)
	delete(l.tracked, "prod.db.orders")
	l.sweep("prod")
	l.scan("prod", "")
	require.EqualValues(t, 1200, l.present()["dropped_table ./data/orders"])

	l.later(day)
	l.scan("prod", "")
	l.tracked["prod.db.orders"] = table
	l.sweep("prod")
	require.Equal(t, map[string]int64{"unclaimed ./data": 5}, l.present())
	require.Equal(t, "0", l.kind(survey.DroppedTable).Total, "the ledger now charges the table for the time between")
}

func TestAWarehouseThatIsNotMountedKeepsItsPiles(t *testing.T) {
	l := newLake(t)
	l.tracked["prod.db.orders"], _ = l.table("volume/db/orders")
	l.put("volume/junk/f", 5)
	l.sweep("prod")
	l.scan("prod", "/volume")
	require.NoError(t, os.Rename(l.root+"/volume", l.root+"/unmounted"))
	l.later(day)
	l.scan("prod", "/volume")
	require.Equal(t, map[string]int64{"unclaimed ./volume/junk": 5}, l.present())
	require.Contains(t, l.summary().Scans[0].Gaps[0].Message, "mounted")
}

func TestALinkOutOfTheWarehouseIsNotFollowed(t *testing.T) {
	l := newLake(t)
	l.put("warehouse/junk/deep/f", 5)
	l.put("beyond/f", 70)
	require.NoError(t, os.Symlink(l.root+"/beyond", l.root+"/warehouse/junk/deep/out"))
	// Whoever follows that link meets this one, and fails.
	require.NoError(t, os.Symlink(l.root+"/nowhere", l.root+"/beyond/broken"))
	l.scan("prod", "/warehouse")
	require.Empty(t, l.summary().Scans[0].Gaps)
	require.Equal(t, map[string]int64{"unclaimed ./warehouse/junk": 5}, l.present())
}
