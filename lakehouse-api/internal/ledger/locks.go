package ledger

import (
	"gorm.io/gorm"

	"lakehouse/api/internal/attribution"
	"lakehouse/api/internal/database"
	"lakehouse/api/internal/usage"
)

// Writes to unrelated tables run side by side. Those that could affect each
// other take these locks, always in this order, so that they cannot deadlock:
//
//  1. the calendar, shared, so that the time zone does not change under a booking,
//     and then the evidence of who wrote what, also shared;
//  2. the table's identity, for whatever reads or changes its other registrations;
//  3. its name, to make a pending row;
//  4. its row in tables, for all of its own rows elsewhere;
//  5. the writers that it has to make;
//  6. its folders, so that two tables that come to share one see each other;
//  7. its neighbours' rows in table_shares, by id.

func lockRegistrations(tx *gorm.DB, identities ...string) error {
	if err := usage.HoldCalendar(tx); err != nil {
		return err
	}
	if err := attribution.Hold(tx); err != nil {
		return err
	}
	var names []string
	for _, identity := range identities {
		if identity != "" {
			names = append(names, "table "+identity)
		}
	}
	return database.Lock(tx, names...)
}

// lockRow locks the selected row of tables, and reports whether there is one.
func lockRow(selected *gorm.DB) (found bool, err error) {
	result := selected.Table("tables").Update("update_token", gorm.Expr("update_token"))
	return result.RowsAffected > 0, result.Error
}
