// Package explain says why one period cost more or less than another.
package explain

import (
	"context"
	"net/http"
	"time"

	"gorm.io/gorm"

	"lakehouse/api/internal/database"
	"lakehouse/api/internal/namespace"
	"lakehouse/api/internal/server"
	"lakehouse/api/internal/usage"
	"lakehouse/common/cost"
)

const (
	defaultDays = 30
	maxDays     = 3700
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
	namespace.Filter
	Table      int64  `query:"table" doc:"A table's id."`
	Class      string `query:"class" enum:"live,pinned,history,metadata,orphan"`
	Writer     int64  `query:"writer" doc:"A writer's id."`
	Partition  int64  `query:"partition" minimum:"-1" default:"-1" doc:"A partition's id, with table. Metadata files are partition 0."`
	Team       int64  `query:"team" minimum:"-1" default:"-1" doc:"The owner's id, or 0 for no owner."`
	WriterTeam int64  `query:"writer_team" minimum:"-2" default:"-2" doc:"The id of the writer's team, 0 for a writer with no team, or -1 for no known writer."`
	server.PageParams
}

// days are those from from up to but not including to.
type days struct{ from, to cost.Day }

// parseDays takes the fields' common prefix, and the end and the length to assume.
func parseDays(prefix, from, to string, end, count, today cost.Day) (span days, err error) {
	if span.to = end; to != "" {
		if span.to, err = cost.ParseDay(to); err != nil {
			return span, server.Invalid("query."+prefix+"to", "%v", err)
		}
	}
	if span.from = span.to - count; from != "" {
		if span.from, err = cost.ParseDay(from); err != nil {
			return span, server.Invalid("query."+prefix+"from", "%v", err)
		}
	}
	switch {
	case span.from >= span.to:
		err = server.Invalid("query."+prefix+"to", "%[1]sto (%[2]s) must be after %[1]sfrom (%[3]s): it is the first day that is left out", prefix, span.to, span.from)
	case min(span.to, today+1)-span.from > maxDays:
		err = server.Invalid("query."+prefix+"from", "the period is over %d days; ask for a shorter one", maxDays)
	}
	return span, err
}

// selection returns the query that both periods share.
func (in *changesInput) selection() (usage.Query, error) {
	query := usage.Query{By: []usage.Dimension{usage.ByTable, usage.ByClass}, Filter: in.Filter, Writer: in.Writer}
	if by := usage.Dimension(in.By); by != usage.ByTable {
		query.By = append(query.By, by)
	}
	if in.Table != 0 {
		query.Tables = []int64{in.Table}
	}
	if in.Class != "" {
		query.Classes = []string{in.Class}
	}
	if in.Partition >= 0 {
		query.Partition = &in.Partition
	}
	if in.Team >= usage.NoTeam {
		query.Team = &in.Team
	}
	if in.WriterTeam >= usage.UnknownWriterTeam {
		query.WriterTeam = &in.WriterTeam
	}
	switch {
	case in.Table == 0 && (query.Partition != nil || in.By == string(usage.ByRun)):
		return query, server.Invalid("query.table", "partitions and runs belong to one table; add table=ID")
	case query.Partition != nil && query.InvolvesWriters():
		return query, server.Invalid("query.partition", "cost is kept by writer and by partition, but not by both; leave one out")
	}
	return query, nil
}

// causeOf returns the cause that a cell belongs to.
func (in *changesInput) causeOf(key usage.Key) usage.Key {
	if in.By == string(usage.ByWriter) {
		return usage.Key{Writer: key.Writer}
	}
	return usage.Key{Table: key.Table, Run: key.Run}
}
