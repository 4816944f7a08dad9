package billing

import (
	"context"
	"log/slog"
	"time"

	"gorm.io/gorm"

	"lakehouse/api/internal/database"
	"lakehouse/api/internal/usage"
	"lakehouse/common/cost"
)

// publishEvery is how far a blended rate in the SQL views may lag behind its volume.
const publishEvery = 15 * time.Minute

// Publish gives the SQL views the calendar and the rates, if a price has changed,
// usage has come that they have no rate for, or they have not had them for a while.
func (s *Service) Publish(ctx context.Context) error {
	s.publishing.Lock()
	defer s.publishing.Unlock()
	now := s.Now()
	var pending *publication
	err := s.db.Snapshot(ctx, func(tx *gorm.DB) (err error) {
		pending, err = s.publication(tx, now.Sub(s.publishedAt) >= publishEvery)
		return err
	})
	if err != nil || pending == nil {
		return err
	}
	if err := s.db.Write(ctx, pending.store); err != nil {
		return err
	}
	s.publishedAt = now
	return nil
}

// KeepPublishing calls Publish until ctx ends.
func (s *Service) KeepPublishing(ctx context.Context, logger *slog.Logger) {
	for ctx.Err() == nil {
		if err := s.Publish(ctx); err != nil && ctx.Err() == nil {
			logger.WarnContext(ctx, "the SQL views have not got the latest rates", "error", err)
		}
		select {
		case <-ctx.Done():
		case <-time.After(time.Minute):
		}
	}
}

func (s *Service) pricesChanged(ctx context.Context) {
	s.publishing.Lock()
	s.publishedAt = time.Time{}
	s.publishing.Unlock()
	s.AfterChange(ctx)
}

// publication is what the views need for the days from from up to but not including to.
type publication struct {
	from, to cost.Day
	calendar cost.Calendar
	tariffs  []cost.Tariff
	rates    cost.Rates
}

// publication returns nil if nothing is due.
func (s *Service) publication(tx *gorm.DB, due bool) (*publication, error) {
	terms, err := s.Terms(tx)
	if err != nil {
		return nil, err
	}
	today := terms.Calendar.DayAt(s.Now().UnixMilli())
	p := &publication{to: today.NextMonth(), calendar: terms.Calendar}
	if err := tx.Raw("SELECT COALESCE(MIN(first_day), ?) FROM tables", today).Row().Scan(&p.from); err != nil {
		return nil, err
	}
	if p.tariffs, err = usage.Tariffs(tx); err != nil {
		return nil, err
	}
	if !due {
		var published int
		if err := tx.Raw("SELECT COUNT(*) FROM published_rates WHERE day IN (?, ?)", p.from-1, p.to-1).Row().Scan(&published); err != nil || published == 2*len(p.tariffs) {
			return nil, err
		}
	}
	// With the day before, the first and the last day are never the same one.
	p.from--
	p.rates, err = s.Rates(tx, p.from, p.to)
	return p, err
}

func (p *publication) store(tx *gorm.DB) error {
	if err := database.Lock(tx, "published rates"); err != nil {
		return err
	}
	for _, table := range []string{"published_days", "published_rates"} {
		if err := tx.Exec("DELETE FROM " + table).Error; err != nil {
			return err
		}
	}
	start := p.calendar.Start
	err := database.Load(tx, database.Insert{Table: "published_days", Columns: "day, start_ms, length_ms, month_ms"}, func(add func(...any)) {
		for day := p.from; day < p.to; day++ {
			add(int64(day), start(day), start(day+1)-start(day), start(day.NextMonth())-start(day.Month()))
		}
	})
	if err != nil {
		return err
	}
	return database.Load(tx, database.Insert{Table: "published_rates", Columns: "prefix, storage_class, padded_to, day, per_gib_month"}, func(add func(...any)) {
		for _, tariff := range p.tariffs {
			for day := p.from; day < p.to; day++ {
				add(tariff.Prefix, tariff.StorageClass, tariff.PaddedTo, int64(day), p.rates.On(tariff, day).String())
			}
		}
	})
}
