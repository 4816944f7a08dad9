package warehouse

import (
	"gorm.io/gorm"

	"lakehouse/api/internal/database"
	"lakehouse/common/cost"
)

type cell struct {
	pileID       int64
	storageClass string
	day          cost.Day
}

// book writes piles' bytes over time within a transaction.
type book struct {
	tx        *gorm.DB
	calendar  cost.Calendar
	firstOpen cost.Day
	changes   map[cell]cost.DayChange
}

// add puts a change that falls in a closed month at the start of the first open one.
func (b *book) add(pileID int64, storageClass string, atMs, bytes int64) {
	day := b.calendar.DayAt(atMs)
	intoDayMs := atMs - b.calendar.Start(day)
	if day < b.firstOpen {
		day, intoDayMs = b.firstOpen, 0
	}
	at := cell{pileID, storageClass, day}
	b.changes[at] = b.changes[at].Add(cost.Change(bytes, intoDayMs))
}

func (b *book) flush() error {
	defer clear(b.changes)
	return database.Load(b.tx, database.Insert{
		Table: "usage_by_pile", Columns: "pile_id, storage_class, day, bytes, late_days, late_ms",
		OnConflict: `ON CONFLICT (pile_id, storage_class, day) DO UPDATE SET bytes = usage_by_pile.bytes + excluded.bytes,
			late_days = usage_by_pile.late_days + excluded.late_days, late_ms = usage_by_pile.late_ms + excluded.late_ms`,
	}, func(add func(...any)) {
		for at, change := range b.changes {
			if change != (cost.DayChange{}) {
				add(at.pileID, at.storageClass, int64(at.day), change.Bytes, change.Late.Days, change.Late.Ms)
			}
		}
	})
}

// balances returns what some piles hold, or all if none is named, by storage class.
func (b *book) balances(pileIDs ...int64) (map[int64]map[string]int64, error) {
	query := b.tx.Table("usage_by_pile").Select("pile_id, storage_class, SUM(bytes)").Group("pile_id, storage_class").Having("SUM(bytes) <> 0")
	if len(pileIDs) > 0 {
		query = query.Where("pile_id IN ?", pileIDs)
	}
	balances := map[int64]map[string]int64{}
	var id, bytes int64
	var class string
	return balances, database.EachRow(query, []any{&id, &class, &bytes}, func() error {
		if balances[id] == nil {
			balances[id] = map[string]int64{}
		}
		balances[id][class] = bytes
		return nil
	})
}

// end empties a pile at a time.
func (b *book) end(pileID, atMs int64) error {
	balances, err := b.balances(pileID)
	if err != nil {
		return err
	}
	for class, bytes := range balances[pileID] {
		b.add(pileID, class, atMs, -bytes)
	}
	return b.tx.Model(&pileRow{ID: pileID}).Updates(map[string]any{"bytes": 0, "files": 0, "ended_ms": atMs}).Error
}
