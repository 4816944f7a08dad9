package statements

import (
	"cmp"
	"slices"

	"github.com/shopspring/decimal"

	"lakehouse/api/internal/database"
	"lakehouse/common/cost"
)

// corrections returns the lines that bring what is billed for a closed month to
// what it comes to today, less what is waived.
func (d *desk) corrections(revised revision) (lines []line, err error) {
	if len(revised.unbilled) == 0 {
		return nil, nil
	}
	waived, err := d.waived(revised.month)
	if err != nil {
		return nil, err
	}
	due := revised.cost
	for what, exact := range revised.unbilled {
		// A waiver only cancels a difference. If that goes away, nothing is refunded that was never paid.
		forgiven := between(exact, decimal.Zero, waived[what])
		if due, exact = due.Sub(forgiven), exact.Sub(forgiven); !negligible(exact) {
			lines = append(lines, line{Kind: Correction, ForMonth: revised.month, TeamID: what.team, TableID: what.table, Cause: what.cause, Exact: exact})
		}
	}
	slices.SortFunc(lines, func(a, b line) int {
		return cmp.Or(b.Exact.Abs().Cmp(a.Exact.Abs()), cmp.Compare(a.TableID, b.TableID), cmp.Compare(a.Cause, b.Cause), cmp.Compare(a.TeamID, b.TeamID))
	})
	d.unit.roundLines(d.unit.round(due).Sub(revised.billed), lines)
	return lines, nil
}

// between returns the nearest to value of the figures from one end to the other.
func between(value, end, otherEnd decimal.Decimal) decimal.Decimal {
	return decimal.Max(decimal.Min(end, otherEnd), decimal.Min(value, decimal.Max(end, otherEnd)))
}

func (d *desk) waived(month cost.Day) (map[change]decimal.Decimal, error) {
	waived := map[change]decimal.Decimal{}
	var what change
	var exact decimal.Decimal
	query := d.tx.Table("waived_corrections AS w").Joins("JOIN waivers ON waivers.id = waiver_id").Where("for_month = ?", month).
		Select("team_id, table_id, w.cause, exact")
	return waived, database.EachRow(query, []any{&what.team, &what.table, &what.cause, &exact}, func() error {
		waived[what] = waived[what].Add(exact)
		return nil
	})
}

// revisionOf returns a closed month's revision.
func (d *desk) revisionOf(month cost.Day) (revision, error) {
	revisions, err := d.revisions()
	for _, revised := range revisions {
		if revised.month == month {
			return revised, nil
		}
	}
	return revision{month: month}, err
}
