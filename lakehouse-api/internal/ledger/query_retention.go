package ledger

import (
	"slices"

	"gorm.io/gorm"

	"lakehouse/api/internal/namespace"
	"lakehouse/api/internal/server"
	"lakehouse/common/cost"
)

const maxKeptDays = 36500

// Keeping is the expiries that a what-if compares.
type Keeping struct {
	Days       []int64 `query:"days,explode" maxItems:"12" doc:"Days of snapshots to keep, one for each scenario. 1, 3, 7 and 30 unless given."`
	RetainLast int64   `query:"retain_last" minimum:"1" doc:"Snapshots that each branch keeps however old. The table's own setting unless given."`
}

// scenarios starts with nil, for the table's own settings.
func (k Keeping) scenarios() ([]*int64, error) {
	days := []int64{1, 3, 7, 30}
	if len(k.Days) > 0 {
		days = slices.Compact(slices.Sorted(slices.Values(k.Days)))
	}
	scenarios := []*int64{nil}
	for _, count := range days {
		if count < 0 || count > maxKeptDays {
			return nil, server.Invalid("query.days", "%d days cannot be kept; give a whole number from 0 to %d", count, maxKeptDays)
		}
		scenarios = append(scenarios, &count)
	}
	return scenarios, nil
}

type retentionInput struct {
	ByID
	Keeping
}

func getRetention(r reading, in *retentionInput) (retention Retention, err error) {
	scenarios, err := in.scenarios()
	if err != nil {
		return retention, err
	}
	table, err := r.table(in.ID)
	if err != nil {
		return retention, err
	}
	rates, err := r.runRates()
	if err != nil {
		return retention, err
	}
	retention, _, err = r.retention(table, scenarios, in.RetainLast, rates)
	return retention, err
}

func (r reading) retention(table tableRow, scenarios []*int64, retainLast int64, rates cost.RunRates) (Retention, []cost.Stock, error) {
	w, err := r.openWhatIf(table, retainLast)
	if err != nil {
		return Retention{}, nil, err
	}
	if w.Blocked != "" {
		return w.Retention, nil, nil
	}
	var stocks []cost.Stock
	for _, days := range scenarios {
		scenario, stock, err := w.scenario(days)
		if err != nil {
			return Retention{}, nil, err
		}
		scenario.RunRate = rates.Of(stock).String()
		w.Scenarios, stocks = append(w.Scenarios, scenario), append(stocks, stock)
	}
	return w.Retention, stocks, nil
}

type retentionsInput struct {
	namespace.Filter
	Keeping
	server.PageParams
}

// listRetention works a page at a time, as each table's files have to be read.
func listRetention(r reading, in *retentionsInput) (page RetentionPage, err error) {
	scenarios, err := in.scenarios()
	if err != nil {
		return page, err
	}
	rates, err := r.runRates()
	if err != nil {
		return page, err
	}
	// Pages go by id, so that a table that comes or goes between two of them is not skipped or added twice.
	afterID, err := in.Position()
	if err != nil {
		return page, err
	}
	tracked := r.tables().Scopes(in.Apply).Where("state = ?", stateActive).Session(&gorm.Session{})
	if err := tracked.Count(&page.Total).Error; err != nil {
		return page, err
	}
	var tables []tableRow
	if err := tracked.Where("id > ?", afterID).Order("id").Limit(in.Limit + 1).Find(&tables).Error; err != nil {
		return page, err
	}
	if len(tables) > in.Limit {
		tables, page.NextCursor = tables[:in.Limit], server.CursorAt(tables[in.Limit-1].ID)
	}

	page.Examined, page.Savings = int64(len(tables)), make([]Saving, len(scenarios))
	sums := make([]cost.Stock, len(scenarios))
	for i, days := range scenarios {
		page.Savings[i].Days, sums[i] = days, cost.Stock{}
	}
	for _, table := range tables {
		if table.Snapshots == 0 {
			continue
		}
		retention, stocks, err := r.retention(table, scenarios, in.RetainLast, rates)
		if err != nil {
			return page, err
		}
		for i, scenario := range retention.Scenarios {
			page.Savings[i].add(scenario.Saving)
			sums[i].Add(stocks[i], 1)
		}
		if retention.Blocked != "" || slices.ContainsFunc(retention.Scenarios, func(s RetentionScenario) bool { return s.ExpiredSnapshots > 0 }) {
			page.Items = append(page.Items, retention)
		}
	}
	for i, sum := range sums {
		page.Savings[i].RunRate = rates.Of(sum).String()
	}
	return page, nil
}

func (s *Saving) add(other Saving) {
	s.ExpiredSnapshots += other.ExpiredSnapshots
	s.Files += other.Files
	s.Bytes += other.Bytes
	s.MetadataBytes += other.MetadataBytes
	s.SharedBytes += other.SharedBytes
}
