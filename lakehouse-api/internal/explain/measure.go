package explain

import (
	"math/big"
	"slices"

	"lakehouse/api/internal/usage"
	"lakehouse/common/cost"
	"lakehouse/common/inventory"
)

// measure fills one side of the cells. The total is rounded, and the months are fine.
func (c *comparison) measure(span days, side func(*cell) *measure) (view ComparedPeriod, total, months *big.Int, err error) {
	rates, err := c.billing.Rates(c.tx, span.from, min(span.to, c.today+1))
	if err != nil {
		return view, nil, nil, err
	}
	query := c.selection
	query.From, query.To = span.from, span.to
	charged, err := query.Series(c.tx)
	if err != nil {
		return view, nil, nil, err
	}
	view = ComparedPeriod{From: span.from.String(), To: span.to.String()}
	if err := c.mark(&view, query); err != nil {
		return view, nil, nil, err
	}
	steady, canChangeHands := charged, query.Team != nil || query.InvolvesWriters()
	if canChangeHands {
		query.AsOn = &c.lastDay
		if steady, err = query.Series(c.tx); err != nil {
			return view, nil, nil, err
		}
	}
	at := func(key usage.Key) *measure {
		if c.cells[key] == nil {
			c.cells[key] = &cell{}
		}
		return side(c.cells[key])
	}
	period := cost.NewPeriod(c.calendar, span.from, span.to, cost.Monthly, c.nowMs)
	// At a price of one, cost is volume.
	one, _ := cost.ParsePrice("1")
	bill, volumes, all := cost.NewBill(period, rates), cost.NewBill(period, cost.Flat(one)), cost.Holding{}
	for key, holding := range steady {
		at(key).cost, at(key).volume = *bill.Fine(holding), *volumes.Fine(holding)
	}
	for key, holding := range charged {
		if all.Merge(holding); canChangeHands {
			at(key).charged = *bill.Fine(holding)
		} else {
			at(key).charged.Set(&at(key).cost)
		}
	}
	_, sum := bill.Add(all)
	months = volumes.Fine(cost.Holding{{}: {Opening: 1 << 30}})
	view.Total, view.Months = sum.String(), money(round(months))
	return view, sum.Shift(cost.Places).BigInt(), months, nil
}

// mark says in which ways a period's total is not exact.
func (c *comparison) mark(view *ComparedPeriod, query usage.Query) error {
	query.By, query.To = nil, min(query.To, c.today+1)
	doubts, err := query.Doubts(c.tx)
	if err != nil {
		return err
	}
	onlyLive := slices.Equal(query.Classes, []string{inventory.Live.String()})
	withOrphans := len(query.Classes) == 0 || slices.Contains(query.Classes, inventory.Orphan.String())
	for _, doubt := range doubts[usage.Key{}] {
		view.Reconstructed = view.Reconstructed || doubt.Kind == inventory.Reconstructed
		view.Incomplete = view.Incomplete || doubt.Kind == inventory.Incomplete
		view.Estimated = view.Estimated || doubt.Kind == inventory.Estimated || doubt.Kind == inventory.EstimatedRetention && !onlyLive ||
			doubt.Kind == usage.HoldsOrphans && withOrphans
	}
	tables, err := query.CutShort(c.tx)
	for _, id := range tables {
		c.cutShort[id], view.CutShort = true, true
	}
	return err
}
