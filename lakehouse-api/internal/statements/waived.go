package statements

import (
	"maps"

	"github.com/shopspring/decimal"

	"lakehouse/api/internal/database"
	"lakehouse/common/cost"
)

// waivedPart is what one waiver covers of one change.
type waivedPart struct {
	month cost.Day
	exact decimal.Decimal
	// billedSince is the corrections of the same change that were billed after it.
	billedSince decimal.Decimal
}

// waived is the waivers of corrections to one closed month.
type waived struct {
	// parts are in the order in which they were granted.
	parts map[change][]waivedPart
	// paid is all that has been billed for each subject that has a waiver, exactly.
	paid map[subject]decimal.Decimal
}

func (d *desk) waived(month cost.Day) (waived, error) {
	w := waived{parts: map[change][]waivedPart{}, paid: map[subject]decimal.Decimal{}}
	const ofMonth = " FROM waived_corrections AS w JOIN waivers ON waivers.id = waiver_id WHERE waivers.for_month = ?"
	var what change
	var billedIn cost.Day
	var exact decimal.Decimal
	row := []any{&what.team, &what.table, &what.cause, &billedIn, &exact}
	err := database.EachRow(d.tx.Raw("SELECT team_id, table_id, w.cause, month, exact"+ofMonth+" ORDER BY waiver_id", month), row, func() error {
		w.parts[what], w.paid[what.subject] = append(w.parts[what], waivedPart{month: billedIn, exact: exact}), decimal.Zero
		return nil
	})
	if err != nil || len(w.parts) == 0 {
		return w, err
	}
	lines := d.tx.Raw(`
		SELECT team_id, table_id, cause, month, exact FROM statement_lines
		WHERE for_month = ? AND kind IN ('storage', 'padding', 'correction') AND table_id IN (SELECT w.table_id`+ofMonth+")", month, month)
	return w, database.EachRow(lines, row, func() error {
		if paid, found := w.paid[what.subject]; found {
			w.paid[what.subject] = paid.Add(exact)
		}
		for i, part := range w.parts[what] {
			if billedIn >= part.month {
				w.parts[what][i].billedSince = part.billedSince.Add(exact)
			}
		}
		return nil
	})
}

// apply returns what is owed of unbilled differences, and the parts of credits that it withheld.
func (w waived) apply(unbilled map[change]decimal.Decimal) (owed, withheld map[change]decimal.Decimal) {
	owed, withheld = map[change]decimal.Decimal{}, map[change]decimal.Decimal{}
	maps.Copy(owed, unbilled)
	// A waiver only cancels the difference from what had been billed when it was granted. If that goes away, nothing is refunded.
	for what, parts := range w.parts {
		for _, part := range parts {
			owed[what] = owed[what].Sub(between(owed[what].Add(part.billedSince), decimal.Zero, part.exact))
		}
	}
	// A credit for another cause is worked out from the full cost, waived or not.
	causes := []Cause{OwnerChange, PriceChange, LateUsage}
	for of, balance := range w.paid {
		for _, cause := range causes {
			balance = balance.Add(owed[change{of, cause}])
		}
		for _, cause := range causes {
			if what := (change{of, cause}); balance.IsNegative() && owed[what].IsNegative() {
				withheld[what] = decimal.Max(balance, owed[what]).Neg()
				owed[what], balance = owed[what].Add(withheld[what]), balance.Add(withheld[what])
			}
		}
	}
	return owed, withheld
}

// between returns the nearest to value of the figures from one end to the other.
func between(value, end, otherEnd decimal.Decimal) decimal.Decimal {
	return decimal.Max(decimal.Min(end, otherEnd), decimal.Min(value, decimal.Max(end, otherEnd)))
}
