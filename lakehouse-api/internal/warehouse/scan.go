package warehouse

import (
	"context"
	"maps"
	"slices"
	"time"

	"gorm.io/gorm"

	"lakehouse/api/internal/catalogs"
	"lakehouse/common/survey"
)

// lookBack is how far a first scan dates files back by their modification times.
const lookBack = 366 * 24 * time.Hour

// scan is one catalog's survey, from its plan to its record.
type scan struct {
	survey.Plan
	catalog    string
	startedMs  int64
	lastScanMs int64
	warehouses []string
	// countedMs is the last time that any part of each root was counted, by whichever catalog.
	countedMs map[string]int64
	// endedMs is when a table last stopped being charged for each folder, so that piles there take over from then.
	endedMs map[string]int64
	// nearTableFiles finds the folders in which a table may have been charged for some files.
	nearTableFiles func(folder string) bool
}

// Scan lists a catalog's warehouse, and the places of its tables outside it, and brings the piles there up to date.
// Call it after the tables' own scans. What a store refuses is recorded with the scan, and is no error.
func (s *Service) Scan(ctx context.Context, catalog string, connection catalogs.Connection) error {
	planned := &scan{catalog: catalog, startedMs: s.Now().UnixMilli(), endedMs: map[string]int64{}}
	if err := s.db.Snapshot(ctx, func(tx *gorm.DB) error { return planned.plan(tx, connection) }); err != nil {
		return err
	}
	outside, charged, err := s.ledger.OutsideFiles(ctx, survey.Overlapping(slices.Collect(maps.Keys(planned.Roots))))
	if err != nil {
		return err
	}
	planned.Store, planned.Charged, planned.nearTableFiles = connection.Store, charged, survey.Overlapping(outside)
	result, err := survey.Run(ctx, planned.Plan)
	if err != nil {
		return err
	}
	return s.write(ctx, func(b *book) error { return planned.record(b, result, s.Now().UnixMilli()) })
}

func (s *scan) plan(tx *gorm.DB, connection catalogs.Connection) error {
	tables, err := loadTables(tx)
	if err != nil {
		return err
	}
	others, err := loadOthers(tx, connection.PathMap)
	if err != nil {
		return err
	}
	var earlier []scanRow
	if err := tx.Find(&earlier).Error; err != nil {
		return err
	}
	var piles []pileRow
	if err := tx.Find(&piles).Error; err != nil {
		return err
	}

	s.Places = placesOf(tables, others)
	s.lastScanMs = s.startedMs - lookBack.Milliseconds()
	for _, last := range earlier {
		if last.Catalog == s.catalog {
			s.lastScanMs = last.StartedMs
		} else {
			s.Boundaries = append(s.Boundaries, last.Warehouses...)
		}
	}
	s.warehouses = warehousesOf(connection, s.catalog, tables)
	s.Boundaries = append(s.Boundaries, s.warehouses...)
	roots := survey.NewFolders(s.warehouses...)
	var tracked []string
	for _, table := range tables {
		if table.EndedMs == nil {
			tracked = append(tracked, table.Location)
		}
		for _, folder := range table.folders() {
			if table.EndedMs != nil {
				s.endedMs[folder] = max(s.endedMs[folder], *table.EndedMs)
			}
			if table.Catalog == s.catalog {
				roots[folder] = true
			}
		}
	}
	s.Occupied = survey.Above(tracked)
	for _, other := range others {
		if other.Catalog == s.catalog {
			roots[other.Location] = true
		}
	}
	delete(roots, "")
	s.setRoots(roots, piles)
	return nil
}

func warehousesOf(connection catalogs.Connection, catalog string, tables []knownTable) []string {
	var folders []string
	for _, named := range connection.Warehouses {
		folders = append(folders, survey.Folder(connection.PathMap.Resolve(named)))
	}
	for _, table := range tables {
		if connection.InfersWarehouses && table.Catalog == catalog {
			folders = append(folders, warehouseOf(table))
		}
	}
	return survey.NewFolders(folders...).Outermost()
}

// setRoots widens a root that lies inside a pile to that pile, which would otherwise go on counting the same files.
func (s *scan) setRoots(roots survey.Folders, piles []pileRow) {
	above := survey.Above(slices.Collect(maps.Keys(roots)))
	for _, pile := range piles {
		if pile.EndedMs == nil && !pile.Shallow && above[pile.Path] {
			roots[pile.Path] = true
		}
	}
	s.Roots, s.countedMs = map[string]int64{}, map[string]int64{}
	for _, root := range roots.Outermost() {
		s.Roots[root], s.countedMs[root] = s.lastScanMs, s.lastScanMs
	}
	s.noteSeen(piles)
}

func (s *scan) rootFolders() survey.Folders {
	return survey.NewFolders(slices.Collect(maps.Keys(s.Roots))...)
}

// noteSeen brings in the times at which the piles were last seen, which differ where catalogs overlap or a listing failed.
func (s *scan) noteSeen(piles []pileRow) {
	roots := s.rootFolders()
	for _, pile := range piles {
		root := roots.Covering(pile.Path)
		if root == "" {
			continue
		}
		s.countedMs[root] = max(s.countedMs[root], pile.SeenMs)
		if pile.EndedMs == nil && pile.Kind.Layer() == survey.Files {
			s.Roots[root] = min(s.Roots[root], pile.SeenMs)
		}
	}
}
