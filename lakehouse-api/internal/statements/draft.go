package statements

import (
	"cmp"
	"slices"

	"github.com/shopspring/decimal"

	"lakehouse/api/internal/usage"
	"lakehouse/common/cost"
)

// subject is a table while one team owns it.
type subject struct{ team, table int64 }

// draft is a month as it stands in one transaction.
type draft struct {
	*desk
	month cost.Day
	meter *meter
	// held is each subject's bytes by class.
	held  map[subject]map[string]cost.Holding
	lines []line
	// name sets these.
	teams, tables names
}

// storageDraft has only the month's own storage, with no names.
func (d *desk) storageDraft(month cost.Day) (*draft, error) {
	rates, err := d.prices.Rates(d.tx, month, month.NextMonth())
	if err != nil {
		return nil, err
	}
	series, err := d.series(month, usage.ByTeam, usage.ByTable, usage.ByClass)
	if err != nil {
		return nil, err
	}
	dr := &draft{desk: d, month: month, meter: d.meter(month, rates), held: map[subject]map[string]cost.Holding{}}
	for key, holding := range series {
		of := subject{key.Team, key.Table}
		if dr.held[of] == nil {
			dr.held[of] = map[string]cost.Holding{}
		}
		dr.held[of][key.Class] = holding
	}
	dr.priceStorage()
	return dr, nil
}

func (d *desk) series(month cost.Day, by ...usage.Dimension) (map[usage.Key]cost.Holding, error) {
	return usage.Query{From: month, To: month.NextMonth(), By: by}.Series(d.tx)
}

// priceStorage puts each team's dearest table first.
func (dr *draft) priceStorage() {
	type priced struct {
		subject
		lines []line
		exact decimal.Decimal
	}
	var total decimal.Decimal
	all := make([]priced, 0, len(dr.held))
	for of := range dr.held {
		if lines := dr.storageLines(of); len(lines) > 0 {
			exact := lines[0].Exact
			for _, line := range lines[1:] {
				exact = exact.Add(line.Exact)
			}
			all, total = append(all, priced{of, lines, exact}), total.Add(exact)
		}
	}
	slices.SortFunc(all, func(a, b priced) int {
		return cmp.Or(cmp.Compare(a.team, b.team), b.exact.Cmp(a.exact), cmp.Compare(a.table, b.table))
	})
	dr.lines = make([]line, 0, len(all))
	for _, table := range all {
		dr.lines = append(dr.lines, table.lines...)
	}
	dr.unit.roundLines(dr.unit.round(total), dr.lines)
}

// storageLines returns one for each price, in order of time, with no amounts yet.
func (dr *draft) storageLines(of subject) (lines []line) {
	var all readings
	for _, holding := range dr.held[of] {
		for _, found := range dr.meter.read(holding, allDays) {
			all.add(found)
		}
	}
	for _, found := range all {
		priced := line{
			TeamID: of.team, TableID: of.table, Kind: Storage, ForMonth: dr.month,
			StoreID: found.storeID, StoreName: storeName(found.storeID, found.storeName), StorageClass: found.storageClass,
			FirstDay: found.days.first(dr.month), LastDay: found.days.last(dr.month), Days: found.days.count(),
			Quantity: dr.meter.gibMonths(found), Rate: found.rate.Round(cost.Places), Exact: dr.meter.cost(found),
		}
		if found.padding {
			priced.Kind = Padding
		}
		lines = append(lines, priced)
	}
	slices.SortFunc(lines, func(a, b line) int {
		return cmp.Or(cmp.Compare(a.FirstDay, b.FirstDay), cmp.Compare(a.StoreID, b.StoreID), cmp.Compare(a.StorageClass, b.StorageClass),
			cmp.Compare(b.Kind, a.Kind), a.Rate.Cmp(b.Rate))
	})
	return lines
}

// draft returns all the lines of a month that is not closed.
func (d *desk) draft(month cost.Day) (*draft, error) {
	dr, err := d.storageDraft(month)
	if err != nil {
		return nil, err
	}
	return dr, dr.adjust()
}

// adjustmentsDraft prices the month's storage only if an invoice is shared by it.
func (d *desk) adjustmentsDraft(month cost.Day) (*draft, error) {
	switch shared, err := d.sharedStores(month); {
	case err != nil:
		return nil, err
	case len(shared) > 0:
		return d.draft(month)
	}
	dr := &draft{desk: d, month: month}
	return dr, dr.adjust()
}

// adjust adds the lines that are not storage, and names them all.
func (dr *draft) adjust() error {
	for _, more := range []func() ([]line, error){dr.ownShares, dr.carried, dr.manualLines} {
		lines, err := more()
		if err != nil {
			return err
		}
		dr.lines = append(dr.lines, lines...)
	}
	return dr.name()
}

func (dr *draft) name() (err error) {
	if dr.teams, err = dr.teamNames(); err != nil {
		return err
	}
	if dr.tables, err = dr.tableNames(); err != nil {
		return err
	}
	for i := range dr.lines {
		dr.lines[i].TeamName, dr.lines[i].Table = dr.teams[dr.lines[i].TeamID], dr.tables[dr.lines[i].TableID]
	}
	return nil
}

// carried returns what closed months leave for the first open one to bill.
func (dr *draft) carried() (lines []line, err error) {
	if dr.month != dr.firstOpen {
		return nil, nil
	}
	revisions, err := dr.revisions()
	if err != nil {
		return nil, err
	}
	for _, revised := range revisions {
		corrections, err := dr.corrections(revised)
		if err != nil {
			return nil, err
		}
		shares, err := dr.lateShares(revised)
		if err != nil {
			return nil, err
		}
		lines = slices.Concat(lines, corrections, shares)
	}
	return lines, nil
}
