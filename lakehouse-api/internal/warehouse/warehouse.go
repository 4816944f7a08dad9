// Package warehouse keeps the bytes that are billed beside the Iceberg tables, as piles over time.
package warehouse

import (
	"context"
	"time"

	"gorm.io/gorm"

	"lakehouse/api/internal/database"
	"lakehouse/api/internal/usage"
	"lakehouse/common/cost"
	"lakehouse/common/survey"
)

// Billing gives the calendar and the prices as a transaction sees them.
type Billing interface {
	Terms(tx *gorm.DB) (cost.Terms, error)
	Rates(tx *gorm.DB, from, to cost.Day) (cost.Rates, error)
	RunRates(tx *gorm.DB, day cost.Day) (cost.RunRates, error)
}

// Ledger knows the files that tables have outside their locations.
type Ledger interface {
	// OutsideFiles returns the folders of such files, present or past, and a test for those
	// that are still charged. The test covers only the folders that are wanted.
	OutsideFiles(ctx context.Context, wanted func(folder string) bool) (folders []string, charged func(path string) bool, err error)
}

// Service scans warehouses and answers for their piles.
type Service struct {
	Now     func() time.Time
	db      *database.DB
	billing Billing
	ledger  Ledger
}

// New returns the service on db.
func New(db *database.DB, billing Billing, ledger Ledger) *Service {
	return &Service{Now: time.Now, db: db, billing: billing, ledger: ledger}
}

// pileRow is a row of other_piles. A pile is its kind and its path, whichever catalog finds it.
type pileRow struct {
	ID           int64
	Kind         survey.Kind
	Path         string
	SearchName   string
	Prefix       string
	Shallow      bool
	Catalog      string
	TableID      *int64
	Name, Format string
	Bytes, Files int64
	NewestMs     int64
	// SeenMs is the last scan that listed its folder, and EndedMs is set while it holds nothing.
	SeenMs  int64
	EndedMs *int64
	// CededDay is the day from which a tracked table has taken over its folder.
	CededDay *cost.Day
}

func (pileRow) TableName() string { return "other_piles" }

// write runs with the piles locked, and a book that reaches no closed month.
func (s *Service) write(ctx context.Context, change func(b *book) error) error {
	return s.db.Write(ctx, func(tx *gorm.DB) error {
		if err := usage.HoldCalendar(tx); err != nil {
			return err
		}
		if err := database.Lock(tx, "other piles"); err != nil {
			return err
		}
		terms, err := s.billing.Terms(tx)
		if err != nil {
			return err
		}
		open, err := usage.FirstOpenDay(tx)
		if err != nil {
			return err
		}
		b := &book{tx: tx, calendar: terms.Calendar, firstOpen: open, changes: map[cell]cost.DayChange{}}
		if err := change(b); err != nil {
			return err
		}
		return b.flush()
	})
}
