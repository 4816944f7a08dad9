package warehouse

import (
	"context"
	"slices"

	"gorm.io/gorm"

	"lakehouse/common/cost"
	"lakehouse/common/survey"
)

func kindsOfFiles() []survey.Kind {
	return slices.DeleteFunc(survey.Kinds(), func(kind survey.Kind) bool { return kind.Layer() != survey.Files })
}

// Swept ends the piles in the locations of the tables that a catalog's sweep has collected since a time.
// The ledger charges such a table for its past too, so the piles give those days back.
func (s *Service) Swept(ctx context.Context, catalog string, sinceMs int64) error {
	collected := func(tx *gorm.DB) *gorm.DB { return tx.Where("catalog = ? AND collected_ms >= ?", catalog, sinceMs) }
	// Nearly every sweep finds none, and then takes no lock.
	tx := s.db.Read(ctx)
	if due, err := overlaps(tx, collected(tx)); err != nil || len(due) == 0 {
		return err
	}
	return s.write(ctx, func(b *book) error { return cede(b, collected(b.tx)) })
}

// TablesScanned does the same after scans of a catalog's tables, whose orphans can date from before a table's first day.
func (s *Service) TablesScanned(ctx context.Context, catalog string) error {
	return s.Swept(ctx, catalog, 0)
}

// overlaps returns the piles that lie in one of the tracked tables, each with that table's first day.
func overlaps(tx, tables *gorm.DB) (map[int64]cost.Day, error) {
	tracked, err := loadTables(tables.Where("ended_ms IS NULL AND first_day IS NOT NULL"))
	if err != nil || len(tracked) == 0 {
		return nil, err
	}
	var piles []pileRow
	if err := tx.Select("id, path, ceded_day").Where("kind IN ?", kindsOfFiles()).Find(&piles).Error; err != nil {
		return nil, err
	}
	locations, firstDays := survey.Folders{}, map[string]cost.Day{}
	for _, table := range tracked {
		for _, folder := range table.folders() {
			if !locations[folder] || *table.FirstDay < firstDays[folder] {
				locations[folder], firstDays[folder] = true, *table.FirstDay
			}
		}
	}
	due := map[int64]cost.Day{}
	for _, pile := range piles {
		if location := locations.Covering(pile.Path); location != "" && (pile.CededDay == nil || *pile.CededDay > firstDays[location]) {
			due[pile.ID] = firstDays[location]
		}
	}
	return due, nil
}

func cede(b *book, tables *gorm.DB) error {
	due, err := overlaps(b.tx, tables)
	if err != nil {
		return err
	}
	// The table's closed days are billed as corrections, and would be in an invoice's sum twice if the pile kept them.
	closedToo := *b
	closedToo.firstOpen = cost.Dawn
	for id, firstDay := range due {
		if err := b.tx.Exec("DELETE FROM usage_by_pile WHERE pile_id = ? AND day >= ?", id, firstDay).Error; err != nil {
			return err
		}
		if err := closedToo.end(id, b.calendar.Start(firstDay)); err != nil {
			return err
		}
		if err := b.tx.Model(&pileRow{ID: id}).Update("ceded_day", firstDay).Error; err != nil {
			return err
		}
	}
	return nil
}

// Untrack ends the piles of a catalog that is being removed, but for those in another catalog's warehouse.
func (s *Service) Untrack(ctx context.Context, catalog string) error {
	return s.write(ctx, func(b *book) error {
		if err := b.tx.Where("catalog = ?", catalog).Delete(&scanRow{}).Error; err != nil {
			return err
		}
		var others []scanRow
		if err := b.tx.Order("catalog").Find(&others).Error; err != nil {
			return err
		}
		warehouses, heirs := survey.Folders{}, map[string]string{}
		for _, other := range others {
			for _, folder := range other.Warehouses {
				warehouses[folder], heirs[folder] = true, other.Catalog
			}
		}
		var piles []pileRow
		err := b.tx.Where("catalog = ? AND ended_ms IS NULL", catalog).Find(&piles).Error
		for _, pile := range piles {
			if heir := heirs[warehouses.Covering(pile.Path)]; heir != "" {
				err = b.tx.Model(&pile).Update("catalog", heir).Error
			} else if err = b.end(pile.ID, s.Now().UnixMilli()); err == nil {
				// It was counted up to now, so a later scan must not date it back.
				err = b.tx.Model(&pile).Update("seen_ms", s.Now().UnixMilli()).Error
			}
			if err != nil {
				break
			}
		}
		return err
	})
}
