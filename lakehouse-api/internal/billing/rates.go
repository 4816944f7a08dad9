package billing

import (
	"slices"

	"gorm.io/gorm"

	"lakehouse/api/internal/usage"
	"lakehouse/common/cost"
)

type frozenRow struct {
	UntilDay cost.Day
	Sheet    *cost.Sheet `gorm:"serializer:json"`
}

func (frozenRow) TableName() string { return "frozen_prices" }

// frozen returns the editions that price the closed days from a day on, up to the first that reaches to.
func frozen(tx *gorm.DB, from, to cost.Day) (editions []cost.Edition, err error) {
	var rows []frozenRow
	err = tx.Where("until_day > ? AND until_day <= COALESCE((SELECT MIN(until_day) FROM frozen_prices WHERE until_day >= ?), ?)", from, to, cost.Dusk).
		Order("until_day").Find(&rows).Error
	for _, row := range rows {
		editions = append(editions, cost.Edition{Until: row.UntilDay, Sheet: row.Sheet})
	}
	return editions, err
}

// currentSheet returns today's prices, as yet without volumes.
func (s *Service) currentSheet(tx *gorm.DB) (*cost.Sheet, cost.Calendar, error) {
	terms, err := s.Terms(tx)
	if err != nil {
		return nil, nil, err
	}
	books, err := loadBooks(tx)
	return &cost.Sheet{Default: terms.Price.Decimal(), Books: books}, terms.Calendar, err
}

// weighedSheet returns today's prices, with the volumes of the months that some days touch.
func (s *Service) weighedSheet(tx *gorm.DB, from, to cost.Day, nowMs int64) (*cost.Sheet, error) {
	sheet, calendar, err := s.currentSheet(tx)
	if err != nil || !sheet.Blended() || from >= to {
		return sheet, err
	}
	if from == cost.Dawn {
		if err := tx.Raw("SELECT COALESCE(MIN(first_day), ?) FROM tables", to-1).Row().Scan(&from); err != nil {
			return nil, err
		}
	}
	from, to = from.Month(), (to - 1).NextMonth()
	all, err := usage.Everything(tx, from, to)
	sheet.Weigh(cost.NewPeriod(calendar, from, to, cost.Monthly, nowMs), all)
	return sheet, err
}

// Rates returns the prices of the months that some days touch. Those of closed months are as they were frozen.
func (s *Service) Rates(tx *gorm.DB, from, to cost.Day) (cost.Rates, error) {
	return s.ratesAt(tx, from, to, s.Now().UnixMilli())
}

func (s *Service) ratesAt(tx *gorm.DB, from, to cost.Day, nowMs int64) (cost.Rates, error) {
	editions, err := frozen(tx, from, to)
	if err != nil {
		return cost.Rates{}, err
	}
	if len(editions) > 0 {
		from = editions[len(editions)-1].Until
	}
	open, err := s.weighedSheet(tx, from, to, nowMs)
	return cost.NewRates(append(editions, cost.Edition{Until: cost.Dusk, Sheet: open})...), err
}

// CorrectedRates is Rates with closed months priced by today's books and volumes.
// The default price has no dates, so a closed month keeps the one that it had.
func (s *Service) CorrectedRates(tx *gorm.DB, from, to cost.Day) (cost.Rates, error) {
	editions, err := frozen(tx, from, to)
	if err != nil {
		return cost.Rates{}, err
	}
	open, err := s.weighedSheet(tx, from, to, s.Now().UnixMilli())
	if err != nil {
		return cost.Rates{}, err
	}
	for _, edition := range editions {
		edition.Sheet.Books, edition.Sheet.Volumes = open.Books, open.Volumes
	}
	return cost.NewRates(append(editions, cost.Edition{Until: cost.Dusk, Sheet: open})...), nil
}

// FreezeRates keeps the prices of the days before until as they are now. Call usage.LockCalendar first.
func (s *Service) FreezeRates(tx *gorm.DB, until cost.Day) error {
	var from cost.Day
	if err := tx.Raw("SELECT COALESCE(MAX(until_day), ?) FROM frozen_prices", cost.Dawn).Row().Scan(&from); err != nil || from >= until {
		return err
	}
	sheet, err := s.weighedSheet(tx, from, until, s.Now().UnixMilli())
	if err != nil {
		return err
	}
	return tx.Create(&frozenRow{UntilDay: until, Sheet: sheet}).Error
}

// RunRates returns a day's prices at the volumes with which it ended or, from today on, at those of now.
func (s *Service) RunRates(tx *gorm.DB, day cost.Day) (cost.RunRates, error) {
	sheet, calendar, err := s.currentSheet(tx)
	if err != nil {
		return cost.RunRates{}, err
	}
	editions, err := frozen(tx, day, day+1)
	if err != nil {
		return cost.RunRates{}, err
	}
	if len(editions) > 0 {
		sheet = editions[0].Sheet
	}
	var all cost.Stock
	switch {
	case !sheet.Blended():
	case day >= calendar.DayAt(s.Now().UnixMilli()):
		all, err = usage.EverythingNow(tx)
	default:
		var holding cost.Holding
		holding, err = usage.Everything(tx, day, day+1)
		all = holding.Closing()
	}
	return sheet.RunRates(day, all), err
}

// Unpadded returns, by table, the minimum object sizes that a price needs and the ledger has not yet booked.
func (s *Service) Unpadded(tx *gorm.DB) (map[int64][]int64, error) {
	books, err := loadBooks(tx)
	if err != nil || !slices.ContainsFunc(books, cost.Book.HasMinimum) {
		return nil, err
	}
	known := map[cost.Tariff][]int64{}
	return usage.Unpadded(tx, func(tariff cost.Tariff) []int64 {
		if _, found := known[tariff]; !found {
			known[tariff] = cost.Minimums(books, tariff)
		}
		return known[tariff]
	})
}

// Unsettled reports whether figures are still to change because of a new minimum object size.
func (s *Service) Unsettled(tx *gorm.DB) (bool, error) {
	missing, err := s.Unpadded(tx)
	return len(missing) > 0, err
}
