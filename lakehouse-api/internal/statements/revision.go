package statements

import (
	"github.com/shopspring/decimal"

	"lakehouse/api/internal/database"
	"lakehouse/api/internal/usage"
	"lakehouse/common/cost"
)

// change is one cause's effect on what a team owes for a table in a closed month.
type change struct {
	subject
	cause Cause
}

// revision compares a closed month as it comes to today with all that has been
// billed for it. It is shared between requests, and must not be changed.
type revision struct {
	month cost.Day
	// unbilled has the exact differences.
	unbilled map[change]decimal.Decimal
	// cost is today's, and exact. billed is the sum of amounts, corrections included.
	cost, billed decimal.Decimal
	stores       stores
}

// revise prices a month three times, with today's usage, then prices, then owners.
// Each step is a cause, and the steps add up to the whole difference.
func (d *desk) revise(month cost.Day, basis revisionBasis) (revision, error) {
	r := revision{month: month, unbilled: map[change]decimal.Decimal{}, stores: stores{}}
	series, err := d.series(month, usage.ByTeam, usage.ByTable)
	if err != nil {
		return r, err
	}
	frozen, corrected := d.meter(month, basis.frozen), d.meter(month, basis.corrected)
	for key, holding := range series {
		of := subject{key.Team, key.Table}
		asFrozen, repriced := frozen.costOf(holding, allDays), corrected.costOf(holding, allDays)
		r.cost = r.cost.Add(repriced)
		r.owe(change{of, LateUsage}, asFrozen)
		r.owe(change{of, PriceChange}, repriced.Sub(asFrozen))
		for team, days := range basis.ownersOf(of, month) {
			for _, found := range corrected.read(holding, days) {
				exact := corrected.cost(found)
				r.stores.of(found.storeID, found.storeName).hold(team, corrected.gibMonths(found), exact)
				if team != of.team {
					r.owe(change{of, OwnerChange}, exact.Neg())
					r.owe(change{subject{team, of.table}, OwnerChange}, exact)
				}
			}
		}
	}
	return r, d.deductBilled(&r)
}

func (r revision) owe(what change, exact decimal.Decimal) {
	if !exact.IsZero() {
		r.unbilled[what] = r.unbilled[what].Add(exact)
	}
}

func (d *desk) deductBilled(r *revision) error {
	var l line
	query := d.tx.Table("statement_lines").Where("for_month = ? AND kind IN ('storage', 'padding', 'correction')", r.month).
		Select("team_id, table_id, kind, cause, store_id, store_name, exact, amount")
	amounts, gaps := tally[int64]{}, tally[int64]{}
	err := database.EachRow(query, []any{&l.TeamID, &l.TableID, &l.Kind, &l.Cause, &l.StoreID, &l.StoreName, &l.Exact, &l.Amount}, func() error {
		if l.metered() {
			l.Cause = LateUsage
			r.stores.of(l.StoreID, l.StoreName)
			amounts.add(l.StoreID, l.Amount)
			gaps.add(l.StoreID, l.Exact.Neg())
		}
		r.owe(change{subject{l.TeamID, l.TableID}, l.Cause}, l.Exact.Neg())
		r.billed = r.billed.Add(l.Amount)
		return nil
	})
	// A new map, as one keeps its size when emptied and nearly every difference is nothing.
	differences := map[change]decimal.Decimal{}
	for what, exact := range r.unbilled {
		if !negligible(exact) {
			differences[what] = exact
		}
	}
	r.unbilled = differences
	// A store's amount stays as billed, to the unit, until its cost changes.
	for id, store := range r.stores {
		if gaps.add(id, store.costs.sum()); negligible(gaps[id]) {
			delete(gaps, id)
		}
	}
	rounded := gaps.roundedTo(d.unit.round(r.cost).Sub(amounts.sum()), d.unit)
	for id, store := range r.stores {
		store.iceberg = amounts[id].Add(rounded[id])
	}
	return err
}
