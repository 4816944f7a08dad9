package ledger_test

import (
	"os"
	"strings"
	"testing"

	"github.com/stretchr/testify/require"

	"lakehouse/api/internal/listings"
	"lakehouse/api/internal/server/servertest"
	"lakehouse/api/internal/warehouse"
	"lakehouse/common/catalog"
	"lakehouse/common/tablegen"
)

func TestAFileThatTheTableSpellsInAnotherWayIsNoOrphan(t *testing.T) {
	for name, respell := range map[string]func(s *scanning, path string) string{
		"a doubled slash": func(s *scanning, path string) string { return strings.Replace(path, s.folder, s.folder+"/", 1) },
		"a link": func(s *scanning, path string) string {
			require.NoError(s, os.Symlink(s.folder, s.folder+"/mount"))
			return strings.Replace(path, s.folder, s.folder+"/mount", 1)
		},
		"another name for the server": func(_ *scanning, path string) string { return "hdfs://standby" + path },
	} {
		t.Run(name, func(t *testing.T) {
			s, table := scanLake(t)
			path := s.plant(table.Location()+"/data/imported.parquet", 1000, s.now)
			s.plant(table.Location()+"/data/other/imported.parquet", 70, s.now)
			require.EqualValues(t, 1070, s.scan(scanned).Bytes.Orphan)
			s.tick()
			s.load(table, nil, fileAt(respell(s, path), 1000))
			for range 2 {
				s.tick()
				scan := s.scan(scanned)
				require.Equal(t, []int64{70, 1000, 1000}, []int64{scan.Bytes.Orphan, scan.Undecided.Bytes, scan.Outside.Bytes})
				require.EqualValues(t, 70, s.orphanBytes())
			}
		})
	}
}

// Delta's UniForm, XTable and Paimon keep Iceberg metadata in the folder of the table that it describes.
func TestWhatAnotherFormatInTheSameLocationMightReachIsNoOrphan(t *testing.T) {
	for _, sign := range []string{"_delta_log/0.json", ".hoodie/hoodie.properties", "schema/schema-0"} {
		t.Run(strings.Split(sign, "/")[0], func(t *testing.T) {
			s, table := scanLake(t)
			s.load(table, nil, file("a", 1000))
			s.sweep()
			s.tick()
			s.overwrite(table, tablegen.Overwrite, nil, file("a", 1))
			s.expireKeepingFiles(table, isData, table.OlderThan(s.now)...)
			s.plant(table.Location()+"/"+sign, 20, s.now)
			s.plant(table.Location()+"/not-yet-converted.parquet", 300, s.now)
			s.plant(table.Location()+"/metadata/stale.avro", 7, s.now)
			s.sweep()
			s.tick()
			scan := s.scan(scanned)
			require.Equal(t, []int64{7, 1320, 1}, []int64{scan.Bytes.Orphan, scan.OtherTables.Bytes, scan.Bytes.Live})
		})
	}
}

func TestATablesOwnScanTakesOverFromThePileThatWasThere(t *testing.T) {
	s, old := scanLake(t)
	piles := warehouse.New(s.db, s.prices, s.ledger)
	piles.Now, s.piles = s.ledger.Now, piles
	s.load(old, nil, file("a", 30*gib))
	s.create("prod.db.survivor")
	s.sweep()
	s.at("2026-04-11T00:00:00Z")
	s.drop(scanned)
	s.sweep()
	s.scanAll()
	s.at("2026-04-21T00:00:00Z")
	s.materialize(s.create(scanned, located(old.Location())))
	s.sweep()
	require.NoError(t, piles.Swept(t.Context(), "prod", 0))
	s.tick()
	require.Greater(t, s.scan(scanned).Bytes.Orphan, int64(30*gib))
	s.at("2026-05-02T00:00:00Z")
	require.InDelta(t, 0.46, number(t, s.orphanCost()), 1e-5, "from the drop")
	require.Equal(t, "0", servertest.Get[warehouse.OtherBytes](servertest.New(t, s.db, piles.Register), "/other-bytes?from=2026-04-01").Total)
}

func TestANestedTableThatAnotherCatalogListsIsNoOrphan(t *testing.T) {
	s, table := scanLake(t)
	s.plant(table.Location()+"/hive/000000_0", 1000, s.now)
	hive := catalog.OtherTable{Name: catalog.Name{Namespace: []string{"db"}, Table: "hive"}, Format: "hive", Location: table.Location() + "/hive"}
	require.NoError(t, listings.New(s.db).Record(t.Context(), listings.Sighting{
		Catalog: "other", Listing: catalog.Listing{Others: []catalog.OtherTable{hive}}, Whole: true, Includes: func(catalog.Name) bool { return true },
	}))
	scan := s.scan(scanned)
	require.Equal(t, []int64{0, 1000}, []int64{scan.Bytes.Orphan, scan.OtherTables.Bytes})
}
