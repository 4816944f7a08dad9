package hive_test

import (
	"encoding/base64"
	"fmt"
	"slices"
	"sync"
	"testing"

	hms "github.com/beltran/gohive/hive_metastore"
	"github.com/stretchr/testify/assert"
	"github.com/stretchr/testify/require"

	"lakehouse/common/catalog"
	"lakehouse/common/catalog/catalogtest"
	"lakehouse/common/catalog/hive"
	"lakehouse/common/catalog/hive/internal/fakestore"
	"lakehouse/common/fault"
	"lakehouse/common/storage/local"
)

func start(t *testing.T, dotted ...string) (*fakestore.Server, catalog.Catalog) {
	t.Setenv("HIVE_CONF_DIR", "")
	t.Setenv("HADOOP_CONF_DIR", "")
	fake := fakestore.Start(t)
	for _, name := range dotted {
		fake.Put(iceberg(name))
	}
	opened, err := hive.Open(t.Context(), "test", map[string]string{"uri": fake.Address, "max-concurrent-requests": "1"}, local.New())
	require.NoError(t, err)
	t.Cleanup(func() { _ = opened.Close() })
	return fake, opened
}

func iceberg(dotted string) *hms.Table {
	name := catalogtest.Name(dotted)
	return fakestore.IcebergTable(name.Namespace[0], name.Table, "/"+dotted, "/"+dotted+"/1.json")
}

func TestListingTakesNoCallPerTable(t *testing.T) {
	var names []string
	for i := range 450 {
		names = append(names, fmt.Sprintf("db%d.t%d", i%2, i))
	}
	fake, opened := start(t, names...)
	catalogtest.ExpectTables(t, opened, names...)
	assert.Equal(t, []int{6, 0}, []int{fake.Calls("batch"), fake.Calls("single")})
}

func TestTableLeftOutOfABatch(t *testing.T) {
	fake, opened := start(t, "sales.orders")
	hidden := iceberg("sales.shy")
	hidden.Parameters["hidden"] = "yes"
	fake.Put(hidden)
	catalogtest.ExpectTables(t, opened, "sales.orders", "sales.shy")

	fake.Intercept(func(method, _ string, _ []string) error {
		if method == "single" {
			return &hms.MetaException{Message: "java.security.AccessControlException: Permission denied: user=ann"}
		}
		return nil
	})
	listing, err := opened.List(t.Context())
	assert.ErrorContains(t, err, "sales.shy")
	assert.Equal(t, fault.Denied, fault.KindOf(err))
	assert.Len(t, listing.Tables, 1)
}

func TestBadTableOrDatabaseSpoilsOnlyItself(t *testing.T) {
	fake, opened := start(t, "sales.bad", "sales.orders", "locked.t", "other.t")
	fake.Intercept(func(_, database string, tables []string) error {
		if database == "locked" || slices.Contains(tables, "bad") {
			return &hms.MetaException{Message: "java.lang.NullPointerException"}
		}
		return nil
	})
	listing, err := opened.List(t.Context())
	assert.ErrorContains(t, err, "the database locked and at least 1 more")
	assert.False(t, fault.IsOutage(err))
	assert.Len(t, listing.Tables, 2)
	catalogtest.ExpectTablesExcluding(t, opened, []string{"locked.*", "sales.bad"}, "sales.orders", "other.t")
}

// Whichever call the rename comes before, the table is listed under exactly one of its names.
func TestRenameDuringListing(t *testing.T) {
	for _, target := range []string{"a.new", "b.new", "c.new"} {
		for moment := 1; moment <= 9; moment++ {
			fake, opened := start(t, "a.t", "b.old", "c.t")
			var mutex sync.Mutex
			calls := 0
			fake.Intercept(func(string, string, []string) error {
				mutex.Lock()
				defer mutex.Unlock()
				if calls++; calls == moment {
					fake.Drop("b", "old")
					fake.Put(iceberg(target))
				}
				return nil
			})
			catalogtest.ExpectTables(t, opened, "a.t", "c.t", target)
		}
	}
}

func TestEndlessRenamesAreNoCompleteListing(t *testing.T) {
	fake, opened := start(t, "sales.t")
	fake.Intercept(func(method, _ string, tables []string) error {
		if method == "batch" {
			fake.Drop("sales", tables[0])
			fake.Put(iceberg("sales." + tables[0] + "x"))
		}
		return nil
	})
	_, err := opened.List(t.Context())
	assert.ErrorContains(t, err, "kept being renamed")
}

func TestOtherTables(t *testing.T) {
	fake, opened := start(t)
	const provider, handler = "spark.sql.sources.provider", "storage_handler"
	put := func(name string, parameters map[string]string) *hms.Table {
		table := fakestore.Table("db", name, "/"+name, parameters)
		defer fake.Put(table)
		return table
	}
	put("plain", nil).Sd.SerdeInfo.Parameters = map[string]string{"path": "/left-by-someone"}
	put("delta", map[string]string{provider: "DELTA"}).Sd.SerdeInfo.Parameters = map[string]string{"path": "/real"}
	put("delta_hive", map[string]string{handler: "io.delta.hive.DeltaStorageHandler"})
	put("hudi", nil).Sd.InputFormat = "org.apache.hudi.hadoop.HoodieParquetInputFormat"
	put("paimon", map[string]string{handler: "org.apache.paimon.hive.PaimonStorageHandler"})
	put("elsewhere", map[string]string{"table_type": "ICEBERG", "iceberg.catalog": "another"})
	put("bare", nil).Sd = nil
	listing, err := opened.List(t.Context())
	require.NoError(t, err)
	got := map[string]string{}
	for _, other := range listing.Others {
		got[other.Name.Table] = other.Format + " " + other.Location
	}
	assert.Equal(t, map[string]string{
		"plain": "hive /plain", "delta": "delta /real", "delta_hive": "delta /delta_hive", "hudi": "hudi /hudi",
		"paimon": "paimon /paimon", "elsewhere": "iceberg /elsewhere", "bare": "hive ",
	}, got)
}

func TestTablesOfHivesStorageHandler(t *testing.T) {
	fake, opened := start(t)
	const handler = "org.apache.iceberg.mr.hive.HiveIcebergStorageHandler"
	folder := t.TempDir()
	catalogtest.Write(t, folder+"/metadata/v2.metadata.json", "{}")
	fake.Put(fakestore.Table("db", "own", "/own", map[string]string{"storage_handler": handler, "metadata_location": "/own/1.json"}))
	fake.Put(fakestore.Table("db", "overlay", folder, map[string]string{"storage_handler": handler, "iceberg.catalog": "location_based_table"}))
	fake.Put(fakestore.Table("db", "broken", "/broken", map[string]string{"table_type": "iceberg"}))
	catalogtest.ExpectTables(t, opened, "db.own", "db.overlay", "db.broken")
	for name, want := range map[string]string{"db.own": "/own/1.json", "db.overlay": folder + "/metadata/v2.metadata.json"} {
		pointer, err := opened.Current(t.Context(), catalogtest.Name(name), catalog.Pointer{})
		require.NoError(t, err)
		assert.Equal(t, want, pointer.Location)
	}
	_, err := opened.Current(t.Context(), catalogtest.Name("db.broken"), catalog.Pointer{})
	catalogtest.ExpectFailure(t, err, "no metadata_location")
}

func TestEnginesViews(t *testing.T) {
	fake, opened := start(t)
	encoded := base64.StdEncoding.EncodeToString([]byte(`{"originalSql":"SELECT '区域'\nFROM t","catalog":"hive","columns":[]}`))
	for name, text := range map[string]string{
		"hive": "select 1", "spark": "SELECT 2", "trino": "/* Presto View: " + encoded + " */",
		"materialized": "/* Presto Materialized View: " + encoded + " */", "damaged": "/* Presto View: e30 */",
	} {
		view := fakestore.Table("db", name, "", nil)
		view.TableType, view.ViewOriginalText = "VIRTUAL_VIEW", text
		if name == "spark" {
			view.Parameters["spark.sql.create.version"] = "3.5.1"
		}
		fake.Put(view)
	}
	listing, err := opened.List(t.Context())
	require.NoError(t, err)
	got := map[string]string{}
	for _, view := range listing.Views {
		got[view.Name.Table] = view.Dialect + ": " + view.SQL
		assert.Equal(t, view.Name.Table == "damaged", view.Err != nil, view.Name)
	}
	assert.Equal(t, map[string]string{
		"hive": "hive: select 1", "spark": "spark: SELECT 2", "trino": "trino: SELECT '区域'\nFROM t",
		"materialized": "trino: SELECT '区域'\nFROM t", "damaged": "trino: ",
	}, got)
}
