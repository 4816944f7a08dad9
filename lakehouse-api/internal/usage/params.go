package usage

import (
	"lakehouse/api/internal/namespace"
	"lakehouse/api/internal/server"
	"lakehouse/common/cost"
)

// DefaultDays is the length of a period that has no first day.
const DefaultDays = 30

const maxDays = 3700

// Filters narrow a route to some of the usage. It is embedded in routes' inputs.
type Filters struct {
	namespace.Filter
	Table      int64  `query:"table" doc:"A table's id."`
	Class      string `query:"class" enum:"live,pinned,history,metadata,orphan"`
	Writer     int64  `query:"writer" doc:"A writer's id."`
	Partition  int64  `query:"partition" minimum:"-1" default:"-1" doc:"A partition's id, with table. Metadata files are partition 0."`
	Team       int64  `query:"team" minimum:"-1" default:"-1" doc:"The owner's id, or 0 for no owner."`
	WriterTeam int64  `query:"writer_team" minimum:"-2" default:"-2" doc:"The id of the writer's team, 0 for a writer with no team, or -1 for no known writer."`
}

// Query returns the filtered query for some dimensions, as yet without days.
func (f Filters) Query(by ...Dimension) (Query, error) {
	query := Query{By: by, Filter: f.Filter, Writer: f.Writer}
	if f.Table != 0 {
		query.Tables = []int64{f.Table}
	}
	if f.Class != "" {
		query.Classes = []string{f.Class}
	}
	if f.Partition >= 0 {
		query.Partition = &f.Partition
	}
	if f.Team >= NoTeam {
		query.Team = &f.Team
	}
	if f.WriterTeam >= UnknownWriterTeam {
		query.WriterTeam = &f.WriterTeam
	}
	switch {
	case f.Table == 0 && query.involvesPartitions():
		return query, server.Invalid("query.table", "partitions belong to one table; add table=ID")
	case f.Table == 0 && query.has(ByRun):
		return query, server.Invalid("query.table", "runs belong to one table; add table=ID")
	case query.involvesPartitions() && query.InvolvesWriters():
		return query, server.Invalid("query.writer", "cost is kept by writer and by partition, but not by both; leave one out")
	}
	return query, nil
}

// ParseDays reads the parameters from and to, whose names have a prefix. It
// takes the end and the number of days to assume for those that are left out.
func ParseDays(prefix, fromText, toText string, end, count, today cost.Day) (from, to cost.Day, err error) {
	if to = end; toText != "" {
		if to, err = cost.ParseDay(toText); err != nil {
			return from, to, server.Invalid("query."+prefix+"to", "%v", err)
		}
	}
	if from = to - count; fromText != "" {
		if from, err = cost.ParseDay(fromText); err != nil {
			return from, to, server.Invalid("query."+prefix+"from", "%v", err)
		}
	}
	switch {
	case from >= to:
		err = server.Invalid("query."+prefix+"to", "%[1]sto (%[2]s) must be after %[1]sfrom (%[3]s): it is the first day that is left out", prefix, to, from)
	case min(to, today+1)-from > maxDays:
		err = server.Invalid("query."+prefix+"from", "the period is over %d days; ask for a shorter one", maxDays)
	}
	return from, to, err
}
