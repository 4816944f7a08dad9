package statements

import (
	"cmp"
	"slices"

	"lakehouse/common/cost"
)

// corrections returns the lines that bring what is billed for a closed month to
// what it comes to today, less what is waived.
func (d *desk) corrections(revised revision) (lines []line, err error) {
	waived, err := d.waived(revised.month)
	if err != nil {
		return nil, err
	}
	owed, withheld := waived.apply(revised.unbilled)
	due := revised.cost
	for what, exact := range owed {
		if due = due.Add(exact).Sub(revised.unbilled[what]); !negligible(exact) {
			lines = append(lines, line{
				Kind: Correction, ForMonth: revised.month, TeamID: what.team, TableID: what.table, Cause: what.cause, Exact: exact, withheld: withheld[what],
			})
		}
	}
	slices.SortFunc(lines, func(a, b line) int {
		return cmp.Or(b.Exact.Abs().Cmp(a.Exact.Abs()), cmp.Compare(a.TableID, b.TableID), cmp.Compare(a.Cause, b.Cause), cmp.Compare(a.TeamID, b.TeamID))
	})
	d.unit.roundLines(d.unit.round(due).Sub(revised.billed), lines)
	return lines, nil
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
