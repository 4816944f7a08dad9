package ledger_test

import (
	"testing"

	"github.com/stretchr/testify/require"

	"lakehouse/api/internal/billing"
	"lakehouse/common/storage"
	"lakehouse/common/tablegen"
)

// seeDataIn has listings show the data files in a storage class, which a disk does not have.
func (s *scanning) seeDataIn(storageClass string) {
	s.walk = func(_ string, visit storage.Visitor, list func(storage.Visitor) error) error {
		return list(func(page []storage.Object) error {
			for i := range page {
				if isData(page[i].Path) {
					page[i].StorageClass = storageClass
				}
			}
			return visit(page)
		})
	}
}

func (l *lake) priceInfrequentAccess() {
	l.addBook("s3", l.folder, period{PerGiBMonth: "12", Classes: []billing.ClassPrice{{StorageClass: "standard_ia", PerGiBMonth: "1.2", MinObjectBytes: gib}}})
}

func TestAStorageClassThatAScanSeesGetsItsPriceAndItsMinimumSize(t *testing.T) {
	for _, priced := range []string{"before the scans", "after them"} {
		t.Run(priced, func(t *testing.T) {
			s, table := scanLake(t)
			s.load(table, spark("loader", "1"), file("a", gib/4), file("a", 10*gib/4))
			s.plant(table.Location()+"/data/loose.parquet", gib/2, s.now)
			s.sweep()
			if priced == "before the scans" {
				s.priceInfrequentAccess()
			}
			s.at("2026-04-11T00:00:00Z")
			s.seeDataIn("STANDARD_IA")
			require.EqualValues(t, 13*gib/4, s.scan(scanned).StorageClasses["STANDARD_IA"])
			s.at("2026-04-21T00:00:00Z")
			s.seeDataIn("")
			s.scan(scanned)
			if priced == "after them" {
				s.priceInfrequentAccess()
			}
			s.at("2026-05-02T00:00:00Z")

			require.Equal(t, "23.4", s.costs(liveInApril).Total, "2.75 GiB for 20 days at 12, and 1 + 2.5 for 10 days at 1.20")
			require.Equal(t, "4.4", s.orphanCost(), "0.5 GiB for 20 days at 12, and 1 for 10 days at 1.20")
			require.Equal(t, map[string]string{"loader": "23.4"}, totalsOf(s.costs("from=2026-04-01&to=2026-05-01&class=live&group_by=writer")))
			require.Equal(t, map[string]int64{"loader": 11 * gib / 4}, s.liveByWriter(), "padding is in no byte figure")
		})
	}
}

func TestAReleasedFileThatStaysKeepsItsStorageClass(t *testing.T) {
	s, table := scanLake(t)
	s.priceInfrequentAccess()
	s.load(table, nil, file("a", 30*gib))
	s.seeDataIn("STANDARD_IA")
	s.scan(scanned)
	s.tick()
	s.overwrite(table, tablegen.Delete, nil)
	s.at("2026-04-11T00:00:00Z")
	s.expireKeepingFiles(table, isData, table.OlderThan(s.now)...)
	s.sweep()
	s.at("2026-04-21T00:00:00Z")
	s.scan(scanned)
	s.at("2026-05-02T00:00:00Z")
	require.Equal(t, "24", s.orphanCost(), "30 GiB for 20 days at 1.20")
}
