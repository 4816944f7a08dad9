package warehouse

import (
	"context"
	"net/http"

	"gorm.io/gorm"

	"lakehouse/api/internal/server"
	"lakehouse/api/internal/usage"
	"lakehouse/common/cost"
)

// Register adds the routes that read the piles.
func (s *Service) Register(api *server.API) {
	get(api, s, "get-other-bytes", "/other-bytes", "Add up what is billed beside the Iceberg tables", otherBytes)
	get(api, s, "list-piles", "/other-bytes/piles", "List the piles of other bytes", listPiles)
	get(api, s, "get-pile", "/other-bytes/piles/{id}", "Get a pile and its history", getPile)
}

// reading is one request's consistent view of the piles.
type reading struct {
	tx       *gorm.DB
	billing  Billing
	terms    cost.Terms
	nowMs    int64
	today    cost.Day
	runRates cost.RunRates
}

func get[In, Out any](api *server.API, s *Service, id, path, summary string, answer func(reading, *In) (Out, error)) {
	route := server.Route{ID: id, Method: http.MethodGet, Path: path, Tag: "Other bytes", Summary: summary, Permission: server.ReadCosts}
	server.JSON(api, route, func(ctx context.Context, input *In) (output Out, err error) {
		err = s.db.Snapshot(ctx, func(tx *gorm.DB) (err error) {
			r := reading{tx: tx, billing: s.billing, nowMs: s.Now().UnixMilli()}
			if r.terms, err = s.billing.Terms(tx); err != nil {
				return err
			}
			r.today = r.terms.Calendar.DayAt(r.nowMs)
			if r.runRates, err = s.billing.RunRates(tx, r.today); err == nil {
				output, err = answer(r, input)
			}
			return err
		})
		return output, err
	})
}

// PeriodParams is embedded in the input of the routes that give a history.
type PeriodParams struct {
	From string `query:"from" format:"date" doc:"30 days before to, unless given."`
	To   string `query:"to" format:"date" doc:"Exclusive. Tomorrow, unless given."`
	Step string `query:"step" enum:"day,month" default:"day"`
}

// billed is a period, and the bill that prices it.
type billed struct {
	from, to cost.Day
	bill     *cost.Bill
}

func (r reading) period(in PeriodParams) (p billed, err error) {
	if p.from, p.to, err = usage.ParseDays("", in.From, in.To, r.today+1, usage.DefaultDays, r.today); err != nil {
		return p, err
	}
	step := cost.Daily
	if in.Step == "month" {
		step = cost.Monthly
	}
	rates, err := r.billing.Rates(r.tx, p.from, p.to)
	p.bill = cost.NewBill(cost.NewPeriod(r.terms.Calendar, p.from, p.to, step, r.nowMs), rates)
	return p, err
}

func (p billed) add(holding cost.Holding) (points []PilePoint, total string) {
	priced, sum := p.bill.Add(holding)
	for _, point := range priced {
		points = append(points, PilePoint{Date: point.First.String(), Bytes: point.Bytes, Cost: point.Cost.String()})
	}
	return points, sum.String()
}
