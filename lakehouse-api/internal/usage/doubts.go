package usage

import (
	"slices"

	"gorm.io/gorm"

	"lakehouse/api/internal/database"
	"lakehouse/common/cost"
	"lakehouse/common/inventory"
)

// HoldsOrphans is the doubt of a table whose figures include estimated orphans.
const HoldsOrphans inventory.DoubtKind = "orphans"

// Doubt is a run of days, both ends included, whose figures are not exact.
type Doubt struct {
	Kind     inventory.DoubtKind
	From, To cost.Day
}

// Doubts returns the doubts of the tables behind each group. Those of a
// partition are its table's, and are under a Key with no Partition.
func (q Query) Doubts(tx *gorm.DB) (map[Key][]Doubt, error) {
	q.By = slices.DeleteFunc(slices.Clone(q.By), func(by Dimension) bool { return by == ByPartition })
	var key Key
	var doubt Doubt
	selected, within := q.keys(&key)
	selected.add("0", new(int64)) // A select list cannot be empty.
	query := tx.Raw(`
		SELECT DISTINCT `+selected.names()+`, kind, from_day, to_day
		FROM (@members) AS members JOIN (
			SELECT table_id, kind, from_day, to_day FROM usage_doubts
			UNION ALL
			SELECT id, @open, incomplete_since_day, @to FROM tables WHERE incomplete_since_day IS NOT NULL AND ended_ms IS NULL
			UNION ALL
			SELECT id, @open, stale_since_day, @to FROM tables WHERE stale_since_day IS NOT NULL AND ended_ms IS NULL
			UNION ALL
			SELECT id, @orphans, estimated_since_day, @to FROM tables WHERE estimated_since_day IS NOT NULL AND ended_ms IS NULL
		) AS doubts ON doubts.table_id = members.table_id
		WHERE from_day < @to AND to_day >= @from`,
		map[string]any{
			"members": q.rows(tx).Select("DISTINCT " + selected.list() + ", u.table_id"),
			"open":    string(inventory.Incomplete), "orphans": string(HoldsOrphans), "from": q.From, "to": q.To,
		})
	doubts := map[Key][]Doubt{}
	return doubts, database.EachRow(query, append(selected.targets, &doubt.Kind, &doubt.From, &doubt.To), func() error {
		held := within.common()
		if doubt.From, doubt.To = max(doubt.From, held.from), min(doubt.To, held.to-1); doubt.From <= doubt.To {
			doubts[key] = append(doubts[key], doubt)
		}
		return nil
	})
}

// CutShort returns the tables whose usage from the From day on lacks a past
// that had expired before their first sweep. Such a table seems to appear from
// nothing, so a comparison with those days overstates its growth.
func (q Query) CutShort(tx *gorm.DB) (tableIDs []int64, err error) {
	q.To = Dusk
	err = tx.Table("usage_doubts").Joins("JOIN tables ON tables.id = table_id").Scopes(q.tables).
		Where("kind = ? AND from_day <= 0 AND to_day >= ?", string(inventory.Reconstructed), q.From).Pluck("table_id", &tableIDs).Error
	return tableIDs, err
}
