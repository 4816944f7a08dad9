package billing

import (
	"fmt"
	"time"

	"github.com/shopspring/decimal"

	"lakehouse/api/internal/focus"
	"lakehouse/api/internal/usage"
	"lakehouse/common/cost"
)

// focusExport writes a FOCUS row for each group and step that held anything.
type focusExport struct {
	*focus.File
	by       usage.Dimension
	calendar cost.Calendar
	// gibMonths measures stored bytes, by pricing them at 1.
	gibMonths *cost.Bill
}

func newFocusExport(terms cost.Terms, period cost.Period, groupBy string) (*focusExport, error) {
	one, err := cost.ParsePrice("1")
	return &focusExport{
		File: focus.NewFile(terms.Currency, "GroupBy", "GroupName", "Bytes", "Quality"),
		by:   usage.Dimension(groupBy), calendar: terms.Calendar, gibMonths: cost.NewBill(period, cost.Flat(one)),
	}, err
}

func (e *focusExport) add(group CostGroup, holding cost.Holding, points []cost.Point) {
	// A row can span several prices, so its unit price is their average.
	const unitPricePlaces = 12
	quantities, _ := e.gibMonths.Add(holding)
	for i, point := range points {
		stored := quantities[i].Cost
		if stored.IsZero() && point.Cost.IsZero() {
			continue
		}
		charge := focus.Charge{
			Billing: e.period(point.First.Month(), point.First.NextMonth()), Period: e.period(point.First, point.Last+1),
			Description: fmt.Sprintf("Storage by %s: %s", e.by, group.Name), Cost: point.Cost,
			Quantity: &focus.Quantity{Priced: stored, Consumed: stored, UnitPrice: decimal.Zero},
			Own:      []any{string(e.by), group.Name, point.Bytes, quality(group.Points[i])},
		}
		if !stored.IsZero() {
			charge.Quantity.UnitPrice = point.Cost.DivRound(stored, unitPricePlaces)
		}
		switch {
		case group.ID == nil:
		case e.by == usage.ByTable:
			charge.Table = focus.Table(*group.ID, group.Name)
		case e.by == usage.ByTeam:
			charge.Team = focus.Team(*group.ID, group.Name)
		}
		e.Add(charge)
	}
}

func (e *focusExport) period(from, to cost.Day) focus.Period {
	return focus.Period{Start: time.UnixMilli(e.calendar.Start(from)), End: time.UnixMilli(e.calendar.Start(to))}
}
