package billing

import (
	"cmp"
	"context"
	"maps"
	"slices"

	"gorm.io/gorm"

	"lakehouse/api/internal/namespace"
	"lakehouse/api/internal/usage"
	"lakehouse/common/cost"
	"lakehouse/common/inventory"
)

const (
	highlights = 5
	trendDays  = 30
	moverDays  = 7
	// minCrowdedFiles is where Iceberg's own compaction begins to bother with a partition.
	minCrowdedFiles = 5
	// smallFileBytes is three quarters of a 128 MiB target.
	smallFileBytes = 96 << 20
)

// overviewReading is one request's consistent view.
type overviewReading struct {
	tx       *gorm.DB
	terms    cost.Terms
	nowMs    int64
	today    cost.Day
	held     map[usage.Key]int64
	overview Overview
}

func (s *Service) getOverview(ctx context.Context, _ *struct{}) (Overview, error) {
	r := overviewReading{nowMs: s.Now().UnixMilli()}
	err := s.db.Snapshot(ctx, func(tx *gorm.DB) (err error) {
		if r.terms, err = s.Terms(tx); err != nil {
			return err
		}
		r.tx, r.today = tx, r.terms.Calendar.DayAt(r.nowMs)
		if r.held, err = (usage.Query{GroupBy: usage.ByTable}).Held(tx); err != nil {
			return err
		}
		for _, step := range []func() error{r.counts, r.totals, r.doubts, r.movers, r.reclaimable, r.smallFiles} {
			if err := step(); err != nil {
				return err
			}
		}
		return nil
	})
	return r.overview, err
}

func (r *overviewReading) runRate(bytes int64) string { return r.terms.Price.RunRate(bytes).String() }

func (r *overviewReading) counts() error {
	o := &r.overview
	var firstDay *cost.Day
	err := visibleTables(r.tx).Select(`MIN(first_day), COUNT(CASE WHEN ended_ms IS NULL THEN 1 END),
		COALESCE(SUM(CASE WHEN ended_ms IS NULL THEN data_files END), 0),
		COUNT(CASE WHEN ended_ms IS NULL AND (problem <> '' OR incomplete_since_day IS NOT NULL) THEN 1 END)`).
		Row().Scan(&firstDay, &o.Tables, &o.DataFiles, &o.Troubled)
	if firstDay != nil {
		o.FirstDay = new(firstDay.String())
	}
	return err
}

func (r *overviewReading) totals() error {
	o := &r.overview
	byClass, err := usage.Query{GroupBy: usage.ByClass}.Held(r.tx)
	if err != nil {
		return err
	}
	of := func(class inventory.Class) int64 { return byClass[usage.Key{Name: class.String()}] }
	o.Bytes = inventory.Bytes{Live: of(inventory.Live), Pinned: of(inventory.Pinned), History: of(inventory.History), Metadata: of(inventory.Metadata)}
	o.EstimatedOrphanBytes = of(inventory.Orphan)
	o.ReclaimableBytes = o.Bytes.Pinned + o.Bytes.History + o.EstimatedOrphanBytes
	o.ChargedBytes = o.Bytes.Live + o.Bytes.Metadata + o.ReclaimableBytes
	o.Currency, o.RunRate, o.ReclaimableRunRate = r.terms.Currency, r.runRate(o.ChargedBytes), r.runRate(o.ReclaimableBytes)

	before, err := usage.Query{}.HeldAfter(r.tx, r.today-trendDays)
	if err != nil {
		return err
	}
	o.RunRateBefore = r.runRate(before[usage.Key{}])

	month, err := usage.Query{From: r.today.Month(), To: r.today + 1}.Series(r.tx)
	bill := cost.NewBill(cost.NewPeriod(r.terms.Calendar, r.today.Month(), r.today+1, cost.Monthly, r.nowMs), r.terms.Price)
	for _, series := range month {
		bill.Add(*series)
	}
	o.MonthToDate = bill.Total().String()
	return err
}

func (r *overviewReading) doubts() error {
	inTrend, err := usage.Query{From: r.today - trendDays + 1}.CutShort(r.tx)
	if err != nil {
		return err
	}
	inMonth, err := usage.Query{From: r.today.Month()}.CutShort(r.tx)
	r.overview.RunRateBeforeCutShort, r.overview.MonthToDateCutShort = len(inTrend) > 0, len(inMonth) > 0
	return err
}

func (r *overviewReading) movers() error {
	before, err := usage.Query{GroupBy: usage.ByTable}.HeldAfter(r.tx, r.today-moverDays)
	if err != nil {
		return err
	}
	changes := maps.Clone(r.held)
	for key, bytes := range before {
		changes[key] -= bytes
	}
	cutShort, err := usage.Query{From: r.today - moverDays + 1}.CutShort(r.tx)
	if err != nil {
		return err
	}
	for _, id := range cutShort {
		delete(changes, usage.Key{ID: id})
	}
	r.overview.Movers, err = r.highlight(largest(changes), changes)
	return err
}

func (r *overviewReading) reclaimable() error {
	classes := []string{inventory.Pinned.String(), inventory.History.String(), inventory.Orphan.String()}
	bytes, err := usage.Query{GroupBy: usage.ByTable, Classes: classes}.Held(r.tx)
	if err == nil {
		r.overview.Reclaimable, err = r.highlight(largest(bytes), bytes)
	}
	return err
}

func (r *overviewReading) smallFiles() error {
	var rows []struct{ ID, LiveBytes int64 }
	err := visibleTables(r.tx).Select("id, live_bytes").
		Where("ended_ms IS NULL AND partitions > 0 AND data_files >= partitions * ? AND live_bytes < data_files * ?", minCrowdedFiles, smallFileBytes).
		Order("data_files / partitions DESC, id").Limit(highlights).Scan(&rows).Error
	if err != nil {
		return err
	}
	ids, bytes := []int64{}, map[usage.Key]int64{}
	for _, row := range rows {
		ids, bytes[usage.Key{ID: row.ID}] = append(ids, row.ID), row.LiveBytes
	}
	r.overview.SmallFiles, err = r.highlight(ids, bytes)
	return err
}

// largest returns the ids of the few tables whose figures are furthest from zero.
func largest(figures map[usage.Key]int64) (ids []int64) {
	size := func(key usage.Key) int64 { return max(figures[key], -figures[key]) }
	for _, key := range slices.SortedFunc(maps.Keys(figures), func(a, b usage.Key) int {
		return cmp.Or(cmp.Compare(size(b), size(a)), cmp.Compare(a.ID, b.ID))
	}) {
		if len(ids) == highlights || size(key) == 0 {
			break
		}
		ids = append(ids, key.ID)
	}
	return ids
}

func (r *overviewReading) highlight(ids []int64, bytes map[usage.Key]int64) ([]Highlight, error) {
	rows, err := rowsByID(visibleTables(r.tx).Select(tableNameColumns), ids)
	list := make([]Highlight, len(ids))
	for i, id := range ids {
		row, key := rows[id], usage.Key{ID: id}
		list[i] = Highlight{
			ID: id, Catalog: row.Catalog, Namespace: namespace.Decode(row.Namespace), Name: row.Name,
			Bytes: bytes[key], RunRate: r.runRate(bytes[key]), ChargedBytes: r.held[key], DataFiles: row.DataFiles, Partitions: row.Partitions,
		}
	}
	return list, err
}
