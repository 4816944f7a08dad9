package usage

import (
	"fmt"
	"math"

	"gorm.io/gorm"

	"lakehouse/api/internal/database"
	"lakehouse/api/internal/namespace"
	"lakehouse/api/internal/server"
	"lakehouse/common/cost"
	"lakehouse/common/inventory"
)

// Dimension is what usage is grouped by.
type Dimension string

// The dimensions.
const (
	ByCatalog   Dimension = "catalog"
	ByNamespace Dimension = "namespace"
	ByTable     Dimension = "table"
	ByClass     Dimension = "class"
	ByWriter    Dimension = "writer"
	ByPartition Dimension = "partition"
)

// Query selects the usage of the tables that the caller may see, for the days
// from From up to but not including To. Writers and partitions are stored
// apart, so a query may involve only one of the two.
type Query struct {
	From, To cost.Day
	GroupBy  Dimension
	namespace.Filter
	Tables    []int64
	Classes   []string
	Writer    int64
	Partition *int64
}

// Key names a group: by ID for a table, a writer or a partition; by Name for a
// catalog or a class; by Name and Namespace for a namespace.
type Key struct {
	ID        int64
	Name      string
	Namespace string
}

// writerOfRun needs commits joined as in rows.
func writerOfRun() string { return fmt.Sprintf("COALESCE(commits.writer_id, %d)", UnknownWriter) }

func tablesOfWriter(column string) string {
	return column + " IN (SELECT table_id FROM commits WHERE writer_id = ?)"
}

// key returns the select list that makes a Key.
func (q Query) key() string {
	id, name, levels := "0", "''", "''"
	switch q.GroupBy {
	case ByCatalog:
		name = "tables.catalog"
	case ByNamespace:
		name, levels = "tables.catalog", "tables.namespace"
	case ByTable:
		id = "tables.id"
	case ByClass:
		name = "u.class"
	case ByWriter:
		id = writerOfRun()
	case ByPartition:
		id = "u.partition_id"
	}
	return id + " AS key_id, " + name + " AS key_name, " + levels + " AS key_namespace"
}

func (q Query) rows(tx *gorm.DB) *gorm.DB {
	var query *gorm.DB
	switch {
	case q.GroupBy == ByWriter || q.Writer != 0:
		query = tx.Table("usage_by_run AS u").Joins("LEFT JOIN commits ON commits.table_id = u.table_id AND commits.number = u.run")
	case q.GroupBy == ByPartition || q.Partition != nil:
		query = tx.Table("usage_by_partition AS u")
	default:
		query = tx.Table("usage_by_table AS u")
	}
	query = query.Joins("JOIN tables ON tables.id = u.table_id").
		Scopes(server.VisibleTables(tx.Statement.Context), q.Apply).Where("u.day < ?", q.To)
	if q.Tables != nil {
		query = query.Where("u.table_id IN ?", q.Tables)
	}
	if len(q.Classes) > 0 {
		query = query.Where("u.class IN ?", q.Classes)
	}
	if q.Writer != 0 {
		query = query.Where(writerOfRun()+" = ?", q.Writer)
	}
	if q.Writer > UnknownWriter {
		query = query.Where(tablesOfWriter("u.table_id"), q.Writer)
	}
	if q.Partition != nil {
		query = query.Where("u.partition_id = ?", *q.Partition)
	}
	return query
}

// Series returns each group's bytes over the query's days.
func (q Query) Series(tx *gorm.DB) (map[Key]*cost.Series, error) {
	// All earlier days fall into one row, which is the opening balance.
	query := q.rows(tx).Select(
		q.key()+", CASE WHEN u.day < ? THEN ? ELSE u.day END AS step, SUM(u.bytes), SUM(u.late_days), SUM(u.late_ms)", q.From, q.From-1,
	).Group("key_id, key_name, key_namespace, step")
	groups := map[Key]*cost.Series{}
	var key Key
	var day cost.Day
	var change cost.DayChange
	targets := []any{&key.ID, &key.Name, &key.Namespace, &day, &change.Bytes, &change.Late.Days, &change.Late.Ms}
	return groups, database.EachRow(query, targets, func() error {
		if groups[key] == nil {
			groups[key] = &cost.Series{}
		}
		if day < q.From {
			groups[key].Opening = change.Bytes
		} else {
			groups[key].Record(day, change)
		}
		return nil
	})
}

// Held returns the bytes of each group that are charged now. It ignores From and To.
func (q Query) Held(tx *gorm.DB) (map[Key]int64, error) {
	return q.HeldAfter(tx, math.MaxInt32-1)
}

// HeldAfter returns the bytes of each group at the end of a day. It ignores From and To.
func (q Query) HeldAfter(tx *gorm.DB, day cost.Day) (map[Key]int64, error) {
	q.From, q.To = day+1, day+1
	groups, err := q.Series(tx)
	held := make(map[Key]int64, len(groups))
	for key, series := range groups {
		held[key] = series.Opening
	}
	return held, err
}

// HoldsOrphans is the doubt of a table whose figures include estimated orphans.
const HoldsOrphans inventory.DoubtKind = "orphans"

// Doubt is a run of days, both ends included, whose figures are not exact.
type Doubt struct {
	Kind     inventory.DoubtKind
	From, To cost.Day
}

// Doubts returns the doubts of the tables behind each group. Those of a
// partition are its table's, and are under the zero Key.
func (q Query) Doubts(tx *gorm.DB) (map[Key][]Doubt, error) {
	if q.GroupBy == ByPartition {
		q.GroupBy = ""
	}
	query := tx.Raw(`
		SELECT DISTINCT key_id, key_name, key_namespace, kind, from_day, to_day
		FROM (@members) AS members JOIN (
			SELECT table_id, kind, from_day, to_day FROM usage_doubts
			UNION ALL
			SELECT id, @open, incomplete_since_day, @to FROM tables WHERE incomplete_since_day IS NOT NULL AND ended_ms IS NULL
			UNION ALL
			SELECT id, @open, stale_since_day, @to FROM tables WHERE stale_since_day IS NOT NULL AND ended_ms IS NULL
			UNION ALL
			SELECT id, @orphans, first_orphan_day, @to FROM tables WHERE first_orphan_day IS NOT NULL
		) AS doubts ON doubts.table_id = members.table_id
		WHERE from_day < @to AND to_day >= @from`,
		map[string]any{
			"members": q.rows(tx).Select("DISTINCT " + q.key() + ", u.table_id"),
			"open":    string(inventory.Incomplete), "orphans": string(HoldsOrphans), "from": q.From, "to": q.To,
		})
	doubts := map[Key][]Doubt{}
	var key Key
	var doubt Doubt
	return doubts, database.EachRow(query, []any{&key.ID, &key.Name, &key.Namespace, &doubt.Kind, &doubt.From, &doubt.To}, func() error {
		doubts[key] = append(doubts[key], doubt)
		return nil
	})
}

// CutShort returns the tables whose usage from the From day on lacks a past
// that had expired before their first sweep. Such a table seems to appear from
// nothing, so a comparison with those days overstates its growth.
func (q Query) CutShort(tx *gorm.DB) (tableIDs []int64, err error) {
	query := tx.Table("usage_doubts").Joins("JOIN tables ON tables.id = table_id").Scopes(server.VisibleTables(tx.Statement.Context), q.Apply).
		Where("kind = ? AND from_day <= 0 AND to_day >= ?", string(inventory.Reconstructed), q.From)
	if q.Tables != nil {
		query = query.Where("table_id IN ?", q.Tables)
	}
	if q.Writer > UnknownWriter {
		query = query.Where(tablesOfWriter("table_id"), q.Writer)
	}
	err = query.Pluck("table_id", &tableIDs).Error
	return tableIDs, err
}
