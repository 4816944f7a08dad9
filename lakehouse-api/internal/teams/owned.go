package teams

import (
	"slices"

	"github.com/shopspring/decimal"

	"lakehouse/api/internal/database"
	"lakehouse/api/internal/server"
	"lakehouse/common/cost"
)

type ownedInput struct {
	ID    int64  `path:"id" doc:"A team's id, or 0 for what has no owner."`
	Month string `query:"month" doc:"Such as 2026-01. This month, unless given."`
	Text  string `query:"q" maxLength:"200" doc:"Words that the name holds, in any letter case."`
	server.PageParams
}

// ParseMonth reads a month such as 2026-01, and returns its first day.
func ParseMonth(location, text string) (cost.Day, error) {
	day, err := cost.ParseDay(text + "-01")
	if err != nil || !isPlausible(day) {
		return 0, server.Invalid(location, "%q is not a month such as 2026-01", text)
	}
	return day, nil
}

type charged struct {
	entry
	cost decimal.Decimal
}

// listOwned lists what a team pays for in a month, dearest first. For team 0 that is the work list.
func (w *session) listOwned(of subject, in *ownedInput) (page server.Page[Owned], err error) {
	if in.ID != nobody {
		if err := w.teams.require(in.ID); err != nil {
			return page, err
		}
	}
	month := w.today.Month()
	if in.Month != "" {
		if month, err = ParseMonth("query.month", in.Month); err != nil {
			return page, err
		}
	}
	all, err := w.charges(of, in, month)
	if err != nil {
		return page, err
	}
	rows, err := server.PageOf(all, in.PageParams)
	if err != nil {
		return page, err
	}
	ids := make([]int64, len(rows.Items))
	for i, row := range rows.Items {
		ids[i] = row.ID
	}
	owners, err := of.owners(w.tx, ids)
	if err != nil {
		return page, err
	}
	query := of.usage()
	if of == tables {
		query.Tables = ids
	}
	stock, err := query.Stock(w.tx, w.today)
	if err != nil {
		return page, err
	}
	rates, err := w.billing.RunRates(w.tx, w.today)
	if err != nil {
		return page, err
	}
	page = server.MapPage(rows, func(row charged) Owned {
		held := stock[of.key(row.ID)]
		return Owned{OwnedRef: row.OwnedRef, Cost: row.cost.String(), Bytes: held.Bytes(), RunRate: rates.Of(held).String()}
	})
	for i, row := range rows.Items {
		if page.Items[i].Owner, err = w.describeSpan(owners[row.ID].at(min(w.today, row.to-1))); err != nil {
			return page, err
		}
	}
	return page, nil
}

func (w *session) charges(of subject, in *ownedInput, month cost.Day) ([]charged, error) {
	query := of.usage()
	if query.From, query.To = month, month.NextMonth(); of == tables {
		query.Team = &in.ID
	} else {
		query.WriterTeam = &in.ID
	}
	holdings, err := query.Series(w.tx)
	if err != nil {
		return nil, err
	}
	rates, err := w.billing.Rates(w.tx, query.From, query.To)
	if err != nil {
		return nil, err
	}
	entries, err := w.entries(w.selectAll(of).Scopes(database.Containing("search_name", in.Text)))
	if err != nil {
		return nil, err
	}
	bill := cost.NewBill(cost.NewPeriod(w.calendar, query.From, query.To, cost.Monthly, w.nowMs), rates)
	var all []charged
	for _, entry := range entries {
		if holding, found := holdings[of.key(entry.ID)]; found {
			if points, total := bill.Add(holding); len(points) > 0 && points[0].Used {
				all = append(all, charged{entry, total})
			}
		}
	}
	slices.SortStableFunc(all, func(a, b charged) int { return b.cost.Cmp(a.cost) })
	return all, nil
}
