package ledger

import (
	"context"
	"maps"
	"slices"
	"strings"

	"gorm.io/gorm"

	"lakehouse/api/internal/database"
	"lakehouse/common/inventory"
	"lakehouse/common/storage"
)

// OutsideFiles returns the folders in which tables have, or had, files outside their locations, and a test
// for the files there that tracked tables are charged for. The test covers only the wanted folders.
func (l *Ledger) OutsideFiles(ctx context.Context, wanted func(folder string) bool) (folders []string, charged func(path string) bool, err error) {
	paths := inventory.PathSet{}
	err = l.db.Snapshot(ctx, func(tx *gorm.DB) error {
		var table, last tableRow
		var folder, home string
		holders := map[int64]bool{}
		query := tx.Raw("SELECT id, location, path_map, ended_ms, folder FROM table_folders JOIN tables ON tables.id = table_id ORDER BY id")
		err := database.EachRow(query, []any{&table.ID, &table.Location, &table.PathMap, &table.EndedMs, &folder}, func() error {
			if table.ID != last.ID {
				last, home = table, strings.TrimRight(table.resolve(table.Location), "/")
			}
			// The star stands for hashed folders, so only what comes before it is a path.
			if folder, _, _ = strings.Cut(folder, "/*/"); folder != home && !storage.Holds(home, folder) && wanted(folder) {
				folders = append(folders, folder)
				if table.EndedMs == nil {
					holders[table.ID] = true
				}
			}
			return nil
		})
		if err != nil {
			return err
		}
		for _, id := range slices.Sorted(maps.Keys(holders)) {
			holder, err := presentHolder(tx, id)
			if err == nil {
				err = paths.AddOutside(ctx, holder)
			}
			if err != nil {
				return err
			}
		}
		return nil
	})
	return folders, paths.Has, err
}

// presentHolder is a table as it is now, without its timeline.
func presentHolder(tx *gorm.DB, tableID int64) (holder inventory.Holder, err error) {
	archive := storedArchive{tx, tableID}
	holder = inventory.Holder{Age: tableID, Archive: archive}
	holder.State, err = archive.state()
	return holder, err
}
