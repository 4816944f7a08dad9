package usage

import (
	"gorm.io/gorm"

	"lakehouse/api/internal/database"
)

// MarkOwnersStale has the tables' owners worked out again. Whatever changes a
// table's name, its properties or its commits' writers calls it.
func MarkOwnersStale(tx *gorm.DB, tableIDs ...int64) error {
	return database.Repeat(tx, "INSERT INTO stale_owners (table_id) VALUES (?)", func(exec func(...any)) {
		for _, id := range tableIDs {
			exec(id)
		}
	})
}
