package ledger

import (
	"strings"

	"gorm.io/gorm"

	"lakehouse/api/internal/attribution"
	"lakehouse/common/catalog"
	"lakehouse/common/writer"
)

// judgeRuns returns who is behind each run of the update's commits.
func (u *tableUpdate) judgeRuns() (map[uint32]attribution.Verdict, error) {
	table := attribution.Table{ID: u.before.ID, Lineage: u.before.lineage(), Name: u.sighting.Name.String()}
	return attribution.Collected(u.tx, table, u.change.Commits, u.book.Calendar)
}

func (u *tableUpdate) storePools() error {
	return attribution.StorePools(u.tx, u.before.ID, u.change.Pooled.ToArray())
}

// renameEngineWriters keeps "Flink job on db.orders" one writer when its table is renamed.
func renameEngineWriters(tx *gorm.DB, tableID int64, table catalog.Name) error {
	var writers []WriterRef
	if err := tx.Table("writers").Where("table_id = ?", tableID).Order("id").Find(&writers).Error; err != nil {
		return err
	}
	for _, row := range writers {
		name := writer.Trace{Engine: row.Engine}.WriterName(table.String())
		if err := tx.Exec("UPDATE writers SET name = ?, search_name = ? WHERE id = ?", name, strings.ToLower(name), row.ID).Error; err != nil {
			return err
		}
	}
	return nil
}
