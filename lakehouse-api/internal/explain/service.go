// Package explain says why one period cost more or less than another.
package explain

import (
	"context"
	"net/http"
	"time"

	"gorm.io/gorm"

	"lakehouse/api/internal/database"
	"lakehouse/api/internal/server"
	"lakehouse/api/internal/usage"
	"lakehouse/common/cost"
)

// Billing gives the calendar and the prices as a transaction sees them.
type Billing interface {
	Terms(tx *gorm.DB) (cost.Terms, error)
	Rates(tx *gorm.DB, from, to cost.Day) (cost.Rates, error)
}

// Service compares periods.
type Service struct {
	// Now is the clock.
	Now     func() time.Time
	db      *database.DB
	billing Billing
}

// New returns the service for db.
func New(db *database.DB, billing Billing) *Service {
	return &Service{Now: time.Now, db: db, billing: billing}
}

// Register adds the route.
func (s *Service) Register(api *server.API) {
	server.JSON(api, server.Route{
		ID: "explain-cost-change", Method: http.MethodGet, Path: "/costs/changes", Tag: "Costs", Permission: server.ReadCosts,
		Summary:     "Split the difference between two periods' costs by its reasons",
		Description: "The parts add up exactly to the difference of the two totals of /costs. The filters are those of /costs.",
	}, func(ctx context.Context, in *changesInput) (change CostChange, err error) {
		err = s.db.Snapshot(ctx, func(tx *gorm.DB) (err error) {
			change, err = s.explain(tx, in)
			return err
		})
		return change, err
	})
}

type changesInput struct {
	From     string `query:"from" format:"date" doc:"30 days before to, unless given."`
	To       string `query:"to" format:"date" doc:"Exclusive. Tomorrow, unless given."`
	BaseFrom string `query:"base_from" format:"date" doc:"The period to compare with. Unless given, it has as many days as the other."`
	BaseTo   string `query:"base_to" format:"date" doc:"Exclusive. The same as from, unless given."`
	By       string `query:"by" enum:"table,writer,run" default:"table" doc:"What the causes are. Run needs table."`
	Part     string `query:"part" enum:"length,price,owner,new_tables,dropped_tables,unrecorded,growth,pinned,history,metadata,orphan" doc:"List the causes of this part, by their share of it."`
	usage.Filters
	server.PageParams
}

// days are those from from up to but not including to.
type days struct{ from, to cost.Day }

// selection returns the query that both periods share.
func (in *changesInput) selection() (usage.Query, error) {
	if by := usage.Dimension(in.By); by != usage.ByTable {
		return in.Query(usage.ByTable, usage.ByClass, by)
	}
	return in.Query(usage.ByTable, usage.ByClass)
}

// causeOf returns the cause that a cell belongs to.
func (in *changesInput) causeOf(key usage.Key) usage.Key {
	if in.By == string(usage.ByWriter) {
		return usage.Key{Writer: key.Writer}
	}
	return usage.Key{Table: key.Table, Run: key.Run}
}
