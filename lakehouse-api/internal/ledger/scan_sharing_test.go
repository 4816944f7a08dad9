package ledger_test

import (
	"fmt"
	"slices"
	"sync"
	"testing"

	"github.com/stretchr/testify/assert"
	"github.com/stretchr/testify/require"

	"lakehouse/api/internal/collector"
	"lakehouse/api/internal/jobs"
	"lakehouse/api/internal/listings"
	"lakehouse/common/catalog"
	"lakehouse/common/tablegen"
)

func located(folder string) func(*tablegen.Options) {
	return func(o *tablegen.Options) { o.Location = folder }
}

func TestTablesNestedInALocationAreNotItsOrphans(t *testing.T) {
	s, outer := scanLake(t)
	root := outer.Location()
	s.load(s.create("prod.db.inner", located(root+"/inner")), nil, file("a", 1000))
	s.load(s.create("prod.db.dropped", located(root+"/dropped")), nil, file("a", 1000))
	s.load(s.create("prod.db.unknown", located(root+"/unknown")), nil, file("a", 1000))
	s.drop("prod.db.unknown")
	s.plant(root+"/delta/_delta_log/0.json", 10, s.now)
	s.plant(root+"/delta/part-0.parquet", 1000, s.now)
	s.plant(root+"/inner/data/loose.parquet", 70, s.now)
	s.plant(root+"/inner2/loose.parquet", 5, s.now)
	s.sweep()
	s.drop("prod.db.dropped")
	s.sweep()
	s.plant(root+"/hive/000000_0", 1000, s.now)
	hive := catalog.OtherTable{Name: catalog.Name{Namespace: []string{"db"}, Table: "hive"}, Format: "hive", Location: "file:" + root + "/hive/"}
	require.NoError(t, listings.New(s.db).Record(t.Context(), listings.Sighting{
		Catalog: "prod", Listing: catalog.Listing{Others: []catalog.OtherTable{hive}}, Whole: true, Includes: func(catalog.Name) bool { return true },
	}))
	s.scanAll()
	require.Equal(t, map[string]int64{"prod.db.t": 5, "prod.db.inner": 70}, s.held("group_by=table&class=orphan"))
	var all int64
	for _, info := range s.onDisk(root) {
		all += info.Size()
	}
	scan := s.lastScan(scanned)
	require.Equal(t, all, scan.ListedBytes+scan.OtherTables.Bytes)
}

func TestATwinThatIsAheadInAnotherCatalogMakesNoOrphans(t *testing.T) {
	s, table := scanLake(t)
	s.point(scanned, table.Version().Path)
	s.names["other.db.t"] = table
	s.sweepCatalog("other")
	s.load(table, nil, file("a", 1000))
	s.plant(table.Location()+"/data/loose.parquet", 70, s.now)

	s.down = "other"
	require.Zero(t, s.scan(scanned).Bytes.Orphan)
	s.down = ""
	require.EqualValues(t, 70, s.scan(scanned).Bytes.Orphan)
	require.Zero(t, s.scan("other.db.t").Bytes.Orphan)
	require.Equal(t, map[string]int64{"live": 1000}, s.held("group_by=class&class=live"))
	require.EqualValues(t, 70, s.orphanBytes())
}

func TestATableThatMovesToAnotherCatalogPaysForAnOrphanOnce(t *testing.T) {
	s, table := scanLake(t)
	s.plant(table.Location()+"/data/loose.parquet", gib, s.now)
	s.later(5 * day)
	s.scan(scanned)
	s.names["other.db.t"] = table
	s.sweepCatalog("other")
	s.later(5 * day)
	s.drop(scanned)
	s.sweep()
	s.later(5 * day)
	require.EqualValues(t, gib, s.scan("other.db.t").Bytes.Orphan)
	s.at("2026-05-02T00:00:00Z")
	require.Equal(t, "0.023", s.orphanCost())
}

func TestAFileThatAnotherTableReachesIsNoOrphan(t *testing.T) {
	s, table := scanLake(t)
	path := s.plant(table.Location()+"/data/lent.parquet", 3*gib, s.now)
	s.scan(scanned)
	s.at("2026-04-06T00:00:00Z")
	borrower := s.create("prod.db.borrower")
	s.load(borrower, nil, fileAt(path, 3*gib))
	s.sweep()
	require.Equal(t, map[string]int64{"prod.db.borrower": 3 * gib}, s.held("group_by=table&class=live"))
	require.Zero(t, s.orphanBytes(), "even before the next scan")
	s.later(day)
	require.EqualValues(t, 3*gib, s.scan(scanned).OtherTables.Bytes)

	s.at("2026-04-26T00:00:00Z")
	s.overwrite(borrower, tablegen.Delete, nil)
	s.expireAll(borrower)
	s.sweep()
	s.at("2026-05-02T00:00:00Z")
	require.EqualValues(t, 3*gib, s.scan(scanned).Bytes.Orphan)
	require.Equal(t, "0.023", s.orphanCost(), "five days before it was lent, and five after")
}

func TestASharedWritePathIsListedOnceAndEachOrphanHasOneTable(t *testing.T) {
	s := &scanning{lake: utcLake(t)}
	shared := s.folder + "/shared"
	var tables []*tablegen.Table
	for i, key := range []string{"write.data.path", "write.folder-storage.path", "write.object-storage.path"} {
		tables = append(tables, s.create(fmt.Sprint("prod.db.t", i), withProperties(map[string]string{key: "file://" + shared + "/"})))
		s.load(tables[i], nil, fileAt(fmt.Sprint(shared, "/", i, ".parquet"), 1000))
		s.sweep()
	}
	s.create("prod.db.hashed", located(s.folder+"/db/hashed"),
		withProperties(map[string]string{"write.data.path": shared, "write.object-storage.enabled": "true", "write.metadata.path": s.folder + "/meta"}))
	s.tick()
	s.overwrite(tables[2], tablegen.Delete, nil)
	s.expireAll(tables[2])
	s.sweep()
	s.plant(shared+"/nobodys.parquet", 70, s.now)
	s.plant(shared+"/0101/1100/db/hashed/0.parquet", 5, s.now)
	s.plant(s.folder+"/meta/stale.avro", 1, s.now)
	s.load(tables[1], nil, fileAt(shared+"/unswept.parquet", 1000))
	s.tick()

	want := map[string]int64{"prod.db.t0": 70, "prod.db.t2": 1000, "prod.db.hashed": 6}
	s.scanAll()
	require.Equal(t, []string{shared}, slices.DeleteFunc(s.store.Lists(), func(folder string) bool { return folder != shared }))
	require.Equal(t, want, s.held("group_by=table&class=orphan"))
	for name := range s.names {
		require.Equal(t, want[name], s.scan(name).DiscrepantBytes, name)
	}
}

func TestScansAndSweepsAtOnceAgreeWithStorage(t *testing.T) {
	s, table := scanLake(t)
	s.names["prod.db.twin"] = table
	s.sweep()
	for round := range int64(5) {
		s.tick()
		s.load(table, nil, file("a", 1000))
		s.plant(fmt.Sprint(table.Location(), "/data/loose", round), 7, s.now)
		source := s.source("prod")
		var both sync.WaitGroup
		s.sweeping.Store(true)
		both.Go(func() {
			defer s.sweeping.Store(false)
			progress, err := s.sweeper().Sweep(t.Context(), source, collector.Options{}, nil)
			assert.NoError(t, err)
			assert.Empty(t, progress.Failures)
		})
		progress, err := s.run(t.Context(), jobs.Job{Catalog: "prod"})
		both.Wait()
		require.NoError(t, err)
		require.Empty(t, progress.Failures)
		require.NoError(t, source.Catalog.Close())
		held := s.held("group_by=class")
		require.Equal(t, []int64{1000 * (round + 1), 7 * (round + 1)}, []int64{held["live"], held["orphan"]})
	}
}
