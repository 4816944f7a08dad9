package billing

import (
	"gorm.io/gorm"

	"lakehouse/api/internal/usage"
	"lakehouse/common/cost"
)

// ForecastRates returns an open month's prices as they will be at its end, if the
// stores gain growth. Tiers and fixed costs make prices depend on that.
func (s *Service) ForecastRates(tx *gorm.DB, month cost.Day, growth cost.Holding) (cost.Rates, error) {
	sheet, calendar, err := s.currentSheet(tx)
	if err != nil {
		return cost.Rates{}, err
	}
	if end := month.NextMonth(); sheet.Blended() {
		all, err := usage.Everything(tx, month, end)
		if err != nil {
			return cost.Rates{}, err
		}
		all.Merge(growth)
		sheet.Weigh(cost.NewPeriod(calendar, month, end, cost.Monthly, calendar.Start(end)), all)
	}
	return cost.NewRates(cost.Edition{Until: cost.Dusk, Sheet: sheet}), nil
}
