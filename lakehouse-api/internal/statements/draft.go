package statements

import (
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

func (dr *draft) priceStorage() {
	var total decimal.Decimal
	costs := make(map[subject]decimal.Decimal, len(dr.held))
	for of, classes := range dr.held {
		var all readings
		for _, holding := range classes {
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
			dr.lines = append(dr.lines, priced)
			costs[of], total = costs[of].Add(priced.Exact), total.Add(priced.Exact)
		}
	}
	sortStorage(dr.lines, costs)
	dr.unit.roundLines(dr.unit.round(total), dr.lines)
}

// draft returns all the lines of a month that is not closed.
func (d *desk) draft(month cost.Day) (*draft, error) {
	dr, err := d.storageDraft(month)
	if err != nil {
		return nil, err
	}
	for _, more := range []func() ([]line, error){dr.ownShares, dr.carried, dr.manualLines} {
		lines, err := more()
		if err != nil {
			return nil, err
		}
		dr.lines = append(dr.lines, lines...)
	}
	return dr, dr.name()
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
