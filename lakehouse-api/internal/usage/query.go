package usage

import (
	"fmt"
	"slices"
	"strings"

	"gorm.io/gorm"

	"lakehouse/api/internal/database"
	"lakehouse/api/internal/namespace"
	"lakehouse/api/internal/server"
	"lakehouse/common/cost"
)

// Dimension is what usage is grouped by.
type Dimension string

// The dimensions. ByTeam is the table's owner, and ByWriterTeam the team whose job wrote the bytes.
const (
	ByCatalog    Dimension = "catalog"
	ByNamespace  Dimension = "namespace"
	ByTable      Dimension = "table"
	ByClass      Dimension = "class"
	ByWriter     Dimension = "writer"
	ByPartition  Dimension = "partition"
	ByTeam       Dimension = "team"
	ByWriterTeam Dimension = "writer_team"
	// ByRun needs ByTable too, as runs are numbered within a table.
	ByRun Dimension = "run"
)

// Query selects the usage of the tables that the caller may see, for the days
// from From up to but not including To. Writers and partitions are stored
// apart, so a query may involve only one of the two.
type Query struct {
	From, To cost.Day
	By       []Dimension
	namespace.Filter
	Tables                      []int64
	Classes                     []string
	Writer                      int64
	Partition, Team, WriterTeam *int64
	// AsOn, if set, gives every day the owners and the writers of this one.
	AsOn *cost.Day
}

// Key names a group. Only the fields of the query's dimensions are set; a namespace also sets Catalog.
type Key struct {
	Catalog, Namespace, Class                  string
	Table, Writer, Partition, Team, WriterTeam int64
	Run                                        int64
}

// These need the joins that rows makes.
const (
	writerColumn     = "COALESCE(run_writers.writer_id, commits.writer_id, 1)"
	teamColumn       = "COALESCE(table_owners.team_id, 0)"
	writerTeamColumn = "CASE WHEN " + writerColumn + " = 1 THEN -1 ELSE COALESCE(writer_teams.team_id, 0) END"
)

// selection is a select list with the places that it is scanned into.
type selection struct {
	columns []string
	targets []any
}

func (s *selection) add(column string, target any) {
	s.columns, s.targets = append(s.columns, fmt.Sprintf("%s AS c%d", column, len(s.columns))), append(s.targets, target)
}

func (s *selection) list() string { return strings.Join(s.columns, ", ") }

func (s *selection) names() string {
	names := make([]string, len(s.columns))
	for i := range names {
		names[i] = fmt.Sprint("c", i)
	}
	return strings.Join(names, ", ")
}

func (s *selection) addTariff(tariff *cost.Tariff) {
	s.add("table_roots.prefix", &tariff.Prefix)
	s.add("u.storage_class", &tariff.StorageClass)
	s.add("u.padded_to", &tariff.PaddedTo)
}

// keys selects a group's key, and the spans of days for which a row is in that group.
func (q Query) keys(key *Key) (selected *selection, within spans) {
	selected = &selection{}
	for _, dimension := range q.By {
		switch dimension {
		case ByCatalog:
			selected.add("tables.catalog", &key.Catalog)
		case ByNamespace:
			selected.add("tables.catalog", &key.Catalog)
			selected.add("tables.namespace", &key.Namespace)
		case ByTable:
			selected.add("tables.id", &key.Table)
		case ByClass:
			selected.add("u.class", &key.Class)
		case ByWriter:
			selected.add(writerColumn, &key.Writer)
		case ByRun:
			selected.add("u.run", &key.Run)
		case ByPartition:
			selected.add("u.partition_id", &key.Partition)
		case ByTeam:
			selected.add(teamColumn, &key.Team)
		case ByWriterTeam:
			selected.add(writerTeamColumn, &key.WriterTeam)
		}
	}
	if q.AsOn != nil {
		return selected, nil
	}
	return selected, selectSpans(selected, q.spanTables())
}

// attributed returns the days whose owners and writers count.
func (q Query) attributed() (from, to cost.Day) {
	if q.AsOn != nil {
		return *q.AsOn, *q.AsOn + 1
	}
	return q.From, q.To
}

func (q Query) has(dimension Dimension) bool { return slices.Contains(q.By, dimension) }

// InvolvesWriters reports whether the query groups or filters by writers, or by their teams.
func (q Query) InvolvesWriters() bool {
	return q.has(ByWriter) || q.has(ByRun) || q.Writer != 0 || q.has(ByWriterTeam) || q.WriterTeam != nil
}

func (q Query) involvesPartitions() bool { return q.has(ByPartition) || q.Partition != nil }

func (q Query) spanTables() (tables []spanTable) {
	if q.has(ByTeam) || q.Team != nil {
		tables = append(tables, spanTable{"table_owners", "table_owners.table_id = u.table_id"})
	}
	if q.InvolvesWriters() {
		tables = append(tables, spanTable{"run_writers", "run_writers.table_id = u.table_id AND run_writers.run = u.run"})
	}
	if q.has(ByWriterTeam) || q.WriterTeam != nil {
		tables = append(tables, spanTable{"writer_teams", "writer_teams.writer_id = " + writerColumn})
	}
	return tables
}

const joinRoots = "JOIN table_roots ON table_roots.table_id = u.table_id AND table_roots.root = u.root"

func (q Query) rows(tx *gorm.DB) *gorm.DB {
	query := tx.Table("usage_by_table AS u")
	if q.InvolvesWriters() {
		query = tx.Table("usage_by_run AS u").Joins("LEFT JOIN commits ON commits.table_id = u.table_id AND commits.number = u.run")
	} else if q.involvesPartitions() {
		query = tx.Table("usage_by_partition AS u")
	}
	for _, table := range q.spanTables() {
		query = query.Joins(table.join(q.attributed()))
	}
	query = query.Joins("JOIN tables ON tables.id = u.table_id").Scopes(q.tables).Where("u.day < ?", q.To)
	if len(q.Classes) > 0 {
		query = query.Where("u.class IN ?", q.Classes)
	}
	if q.Writer != 0 {
		query = query.Where(writerColumn+" = ?", q.Writer)
	}
	if q.Partition != nil {
		query = query.Where("u.partition_id = ?", *q.Partition)
	}
	if q.Team != nil {
		query = query.Where(teamColumn+" = ?", *q.Team)
	}
	if q.WriterTeam != nil {
		query = query.Where(writerTeamColumn+" = ?", *q.WriterTeam)
	}
	return query
}

// tables narrows a query that joins tables to those that can have any of the usage.
func (q Query) tables(query *gorm.DB) *gorm.DB {
	query = q.Apply(server.VisibleTables(query.Statement.Context)(query))
	if q.Tables != nil {
		query = query.Where("tables.id IN ?", q.Tables)
	}
	if q.Writer > UnknownWriter {
		query = query.Where("tables.id IN (SELECT table_id FROM commits WHERE writer_id = ? UNION SELECT table_id FROM run_writers WHERE writer_id = ?)", q.Writer, q.Writer)
	}
	if q.Team != nil && *q.Team != NoTeam {
		from, to := q.attributed()
		query = query.Where("tables.id IN (SELECT table_id FROM table_owners WHERE team_id = ? AND from_day < ? AND to_day > ?)", *q.Team, to, from)
	}
	return query
}

// Series returns each group's bytes over the query's days.
func (q Query) Series(tx *gorm.DB) (map[Key]cost.Holding, error) {
	var key Key
	var tariff cost.Tariff
	selected, within := q.keys(&key)
	selected.addTariff(&tariff)
	groups := map[Key]cost.Holding{}
	return groups, eachChange(q.rows(tx).Joins(joinRoots), selected, q.From, func(day cost.Day, change cost.DayChange) {
		if held := within.common(); day < held.to && held.from < held.to {
			if groups[key] == nil {
				groups[key] = cost.Holding{}
			}
			held.record(groups[key].On(tariff), span{q.From, q.To}, day, change)
		}
	})
}

// eachChange sums the rows of usage u by day. All days before from fall into
// the one before it, which is the opening balance.
func eachChange(query *gorm.DB, selected *selection, from cost.Day, visit func(cost.Day, cost.DayChange)) error {
	var day cost.Day
	var change cost.DayChange
	selected.add(fmt.Sprintf("CASE WHEN u.day < %d THEN %d ELSE u.day END", from, from-1), &day)
	query = query.Select(selected.list() + ", SUM(u.bytes), SUM(u.late_days), SUM(u.late_ms)").Group(selected.names())
	return database.EachRow(query, append(selected.targets, &change.Bytes, &change.Late.Days, &change.Late.Ms), func() error {
		visit(day, change)
		return nil
	})
}

// Stock returns what each group holds at the end of a day. It ignores From and To.
func (q Query) Stock(tx *gorm.DB, day cost.Day) (map[Key]cost.Stock, error) {
	q.From, q.To = day, day+1
	return closing(q.Series(tx))
}

// Held returns what each group is charged for now. A query by team needs Stock, as owners can change on days to come.
func (q Query) Held(tx *gorm.DB) (map[Key]cost.Stock, error) { return q.Stock(tx, Dusk-1) }

func closing[K comparable](holdings map[K]cost.Holding, err error) (map[K]cost.Stock, error) {
	stocks := make(map[K]cost.Stock, len(holdings))
	for key, holding := range holdings {
		stocks[key] = holding.Closing()
	}
	return stocks, err
}
