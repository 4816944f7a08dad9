package statements

import (
	"cmp"
	"slices"

	"github.com/shopspring/decimal"

	"lakehouse/api/internal/database"
	"lakehouse/common/cost"
	"lakehouse/common/inventory"
)

// doubt is the part of a table's cost that is not certain for one reason.
type doubt struct {
	Kind     DoubtKind
	TeamID   int64
	TeamName string
	TableID  int64
	Table    string `gorm:"column:table_name"`
	Days     int
	Exact    decimal.Decimal
}

func doubtKinds() []DoubtKind {
	return []DoubtKind{Stale, Incomplete, Unscanned, Reconstructed, Estimated}
}

// doubtfulDays are one table's.
type doubtfulDays struct {
	stale, incomplete, unscanned, reconstructed, estimated daySet
	// estimatedRetention leaves live bytes in no doubt.
	estimatedRetention daySet
}

func (t doubtfulDays) of(kind DoubtKind, class string) daySet {
	switch {
	case kind == Stale:
		return t.stale
	case kind == Incomplete:
		return t.incomplete
	case kind == Unscanned:
		return t.unscanned
	case kind == Reconstructed:
		return t.reconstructed
	case class == inventory.Live.String():
		return t.estimated
	case class == inventory.Orphan.String():
		// Only a scan can say that orphans are still there.
		return t.estimated | t.estimatedRetention | t.unscanned
	}
	return t.estimated | t.estimatedRetention
}

// presentDoubts are those that last until the table is next read or scanned.
func (dr *draft) presentDoubts() (map[int64]*doubtfulDays, error) {
	var table struct {
		id                          int64
		ended                       bool
		staleSince, incompleteSince *cost.Day
		collectedMs, listedMs       int64
		scannedMs                   *int64
	}
	query := dr.visibleTables().Joins("LEFT JOIN catalog_listings USING (catalog)").Select(
		"id, ended_ms IS NOT NULL, stale_since_day, incomplete_since_day, COALESCE(collected_ms, 0), COALESCE(listed_ms, 0), scanned_ms")
	targets := []any{&table.id, &table.ended, &table.staleSince, &table.incompleteSince, &table.collectedMs, &table.listedMs, &table.scannedMs}
	since := func(day cost.Day) daySet { return daysOf(dr.month, day, dr.month.NextMonth()) }
	found := map[int64]*doubtfulDays{}
	return found, database.EachRow(query, targets, func() error {
		days := &doubtfulDays{unscanned: allDays}
		if found[table.id] = days; table.scannedMs != nil {
			days.unscanned = since(dr.terms.Calendar.DayAt(*table.scannedMs) + 1)
		}
		// One that ended while it was stale was never corrected.
		if table.staleSince != nil {
			days.stale = since(*table.staleSince)
		}
		if table.ended {
			return nil
		}
		// A table that no sweep has looked at is as stale as one that sweeps cannot read.
		days.stale |= since(dr.terms.Calendar.DayAt(max(table.collectedMs, table.listedMs)) + 1)
		if table.incompleteSince != nil {
			days.incomplete = since(*table.incompleteSince)
		}
		return nil
	})
}

func (dr *draft) doubtfulDays() (map[int64]*doubtfulDays, error) {
	found, err := dr.presentDoubts()
	if err != nil {
		return nil, err
	}
	var table int64
	var kind inventory.DoubtKind
	var from, to cost.Day
	query := dr.tx.Table("usage_doubts").Select("table_id, kind, from_day, to_day").Where("from_day < ? AND to_day >= ?", dr.month.NextMonth(), dr.month)
	return found, database.EachRow(query, []any{&table, &kind, &from, &to}, func() error {
		days, these := found[table], daysOf(dr.month, from, to+1)
		switch {
		case days == nil:
		case kind == inventory.Incomplete:
			days.incomplete |= these
		case kind == inventory.Reconstructed:
			days.reconstructed |= these
		case kind == inventory.Estimated:
			days.estimated |= these
		case kind == inventory.EstimatedRetention:
			days.estimatedRetention |= these
		}
		return nil
	})
}

// doubts returns the cost of each table's doubtful days, dearest first.
func (dr *draft) doubts() (doubts []doubt, err error) {
	doubtful, err := dr.doubtfulDays()
	if err != nil {
		return nil, err
	}
	for of, classes := range dr.held {
		for _, kind := range doubtKinds() {
			var found readings
			var days daySet
			for class, holding := range classes {
				if these := doubtful[of.table].of(kind, class); these != 0 {
					for _, more := range dr.meter.read(holding, these) {
						found.add(more)
						days |= more.days
					}
				}
			}
			if days != 0 {
				doubts = append(doubts, doubt{kind, of.team, dr.teams[of.team], of.table, dr.tables[of.table], days.count(), dr.meter.cost(found...)})
			}
		}
	}
	slices.SortFunc(doubts, func(a, b doubt) int {
		return cmp.Or(b.Exact.Cmp(a.Exact), cmp.Compare(a.TableID, b.TableID), cmp.Compare(a.TeamID, b.TeamID), cmp.Compare(a.Kind, b.Kind))
	})
	return doubts, nil
}

// quality compares doubts with the exact cost of storage, by team.
type quality struct {
	unit            minorUnit
	storage, billed tally[int64]
	doubts          map[int64][]doubt
}

func (dr *draft) quality(doubts []doubt) quality {
	q := quality{dr.unit, tally[int64]{}, tally[int64]{}, map[int64][]doubt{}}
	for _, line := range dr.lines {
		if line.metered() {
			q.storage.add(line.TeamID, line.Exact)
			q.billed.add(line.TeamID, line.Amount)
		}
	}
	for _, doubt := range doubts {
		q.doubts[doubt.TeamID] = append(q.doubts[doubt.TeamID], doubt)
	}
	return q
}

func (q quality) ofMonth() []StatementQuality { return q.of(q.storage.keys()) }

func (q quality) ofTeam(team int64) []StatementQuality { return q.of([]int64{team}) }

func (q quality) of(teams []int64) (shares []StatementQuality) {
	const sharePlaces = 6
	for _, kind := range doubtKinds() {
		var part, whole, billed, share, amount decimal.Decimal
		tables := map[int64]bool{}
		for _, team := range teams {
			whole, billed = whole.Add(q.storage[team]), billed.Add(q.billed[team])
			for _, doubt := range q.doubts[team] {
				if doubt.Kind == kind {
					part, tables[doubt.TableID] = part.Add(doubt.Exact), true
				}
			}
		}
		if whole.IsPositive() && part.IsPositive() {
			// A small doubt must not read as none.
			share = decimal.Max(part.DivRound(whole, sharePlaces), decimal.New(1, -sharePlaces))
			// A part of what is billed, so that all of it is the storage amount to the unit.
			amount = billed.Mul(part).DivRound(whole, int32(q.unit))
		}
		shares = append(shares, StatementQuality{Kind: kind, Amount: q.unit.text(amount), Share: share.InexactFloat64(), Tables: len(tables)})
	}
	return shares
}
