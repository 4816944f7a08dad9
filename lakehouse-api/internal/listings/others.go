package listings

import (
	"context"
	"maps"
	"slices"

	"gorm.io/gorm"
)

// rowsPerStatement keeps a statement under the databases' limits on parameters.
const rowsPerStatement = 500

type otherRow struct {
	ID int64
	Named
	Format   string
	Location string
}

func (otherRow) TableName() string { return "other_tables" }

// recordOthers writes only the difference, so that an unchanged catalog writes nothing.
func (s *Store) recordOthers(ctx context.Context, sighting Sighting) error {
	var stored []otherRow
	if err := s.db.Read(ctx).Where("catalog = ?", sighting.Catalog).Find(&stored).Error; err != nil {
		return err
	}
	added := map[Named]otherRow{}
	for _, other := range sighting.Listing.Others {
		if named := nameOf(sighting.Catalog, other.Name); sighting.Includes(other.Name) {
			added[named] = otherRow{Named: named, Format: other.Format, Location: other.Location}
		}
	}
	var removed []int64
	for _, row := range stored {
		listed, isListed := added[row.Named]
		switch {
		case isListed && listed.Format == row.Format && listed.Location == row.Location:
			delete(added, row.Named)
		case isListed || sighting.Whole:
			removed = append(removed, row.ID)
		}
	}
	if len(added)+len(removed) == 0 {
		return nil
	}
	return s.db.Write(ctx, func(tx *gorm.DB) error {
		for ids := range slices.Chunk(removed, rowsPerStatement) {
			if err := tx.Delete(&otherRow{}, ids).Error; err != nil {
				return err
			}
		}
		for rows := range slices.Chunk(slices.Collect(maps.Values(added)), rowsPerStatement) {
			if err := tx.Create(&rows).Error; err != nil {
				return err
			}
		}
		return nil
	})
}
