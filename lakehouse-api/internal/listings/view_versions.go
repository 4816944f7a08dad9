package listings

import (
	"gorm.io/gorm"

	"lakehouse/api/internal/secrets"
)

type versionRow struct {
	ViewID     int64
	Number     int64
	VersionID  *int64
	Digest     string
	CreatedMs  int64
	Expired    bool
	Definition Definition `gorm:"serializer:json"`
}

func (versionRow) TableName() string { return "view_versions" }

// storeView adds the versions that are new, and marks those that the catalog no longer has.
func storeView(tx *gorm.DB, row viewRow, loaded loadedView) error {
	row.UUID, row.Problem, row.Properties = loaded.uuid, "", secrets.Masked(loaded.properties)
	if row.CurrentDigest != loaded.currentDigest || row.Format == icebergFormat {
		row.CurrentDigest, row.ChangedMs = loaded.currentDigest, &loaded.changedMs
	}
	if err := tx.Save(&row).Error; err != nil {
		return err
	}
	var stored []versionRow
	if err := tx.Select("number, digest, expired").Where("view_id = ?", row.ID).Order("number").Find(&stored).Error; err != nil {
		return err
	}
	// An engine's view that returns to earlier SQL does so as a new version, as it has no other record of when.
	numbers := map[string]int64{}
	for _, version := range stored {
		if row.Format == icebergFormat || !version.Expired {
			numbers[version.Digest] = version.Number
		}
	}
	var retained []int64
	last := int64(len(stored))
	for _, version := range loaded.versions {
		if numbers[version.Digest] == 0 {
			last++
			version.ViewID, version.Number, numbers[version.Digest] = row.ID, last, last
			if err := tx.Create(&version).Error; err != nil {
				return err
			}
		}
		retained = append(retained, numbers[version.Digest])
	}
	if err := tx.Exec("UPDATE view_versions SET expired = number NOT IN ? WHERE view_id = ?", retained, row.ID).Error; err != nil {
		return err
	}
	return tx.Model(&row).Update("current_number", numbers[loaded.currentDigest]).Error
}
