package warehouse

import (
	"errors"
	"slices"
	"strings"

	"gorm.io/gorm"
	"gorm.io/gorm/clause"

	"lakehouse/common/fault"
	"lakehouse/common/storage"
	"lakehouse/common/survey"
)

// scanRow is a row of warehouse_scans: a catalog's last one.
type scanRow struct {
	Catalog               string `gorm:"primaryKey"`
	StartedMs, FinishedMs int64
	Warehouses            []string `gorm:"serializer:json"`
	Folders               int64
	// Listed has the layers of which at least one root could be listed.
	Listed []survey.Layer `gorm:"serializer:json"`
	Gaps   []ListingGap   `gorm:"serializer:json"`
}

func (scanRow) TableName() string { return "warehouse_scans" }

const maxGapPaths = 20

func (s *scan) storeScan(tx *gorm.DB, gaps []survey.Gap, finishedMs int64) error {
	row := scanRow{
		Catalog: s.catalog, StartedMs: s.startedMs, FinishedMs: finishedMs, Folders: int64(len(s.Roots)),
		Warehouses: append([]string{}, s.warehouses...), Listed: []survey.Layer{}, Gaps: summarize(gaps),
	}
	failedRoots := map[survey.Layer]int{}
	for _, gap := range gaps {
		if _, isRoot := s.Roots[gap.Path]; isRoot {
			failedRoots[gap.Layer]++
		}
	}
	for _, layer := range []survey.Layer{survey.Files, survey.OldVersions.Layer(), survey.Uploads.Layer(), survey.Trash.Layer()} {
		if failedRoots[layer] < len(s.Roots) {
			row.Listed = append(row.Listed, layer)
		}
	}
	return tx.Clauses(clause.OnConflict{UpdateAll: true}).Create(&row).Error
}

// summarize makes one entry of each layer and reason, as a refusal can repeat for thousands of folders.
func summarize(gaps []survey.Gap) []ListingGap {
	summary := []ListingGap{}
	for _, gap := range gaps {
		reason := "failed"
		if kind := fault.KindOf(gap.Err); errors.Is(gap.Err, storage.ErrCannotList) {
			reason = "unsupported"
		} else if kind == fault.Denied || kind == fault.Unauthenticated {
			reason = "refused"
		}
		at := slices.IndexFunc(summary, func(known ListingGap) bool { return known.Listing == gap.Layer && known.Reason == reason })
		if at < 0 {
			at, summary = len(summary), append(summary, ListingGap{Listing: gap.Layer, Reason: reason, Message: strings.ToValidUTF8(gap.Err.Error(), "?")})
		}
		if summary[at].Folders++; len(summary[at].Paths) < maxGapPaths {
			summary[at].Paths = append(summary[at].Paths, gap.Path)
		}
	}
	return summary
}
