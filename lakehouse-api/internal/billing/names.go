package billing

import (
	"slices"
	"strings"

	"gorm.io/gorm"

	"lakehouse/api/internal/namespace"
	"lakehouse/api/internal/usage"
)

// maxListInQuery keeps an IN list well under every database's limit on parameters.
const maxListInQuery = 500

// namedRow is a table, a writer or a partition, with the columns that each has.
type namedRow struct {
	ID         int64
	Name       string
	Catalog    string
	Namespace  string
	FullName   string
	State      string
	Engine     string
	DataFiles  int64
	Partitions int64
}

const tableNameColumns = "id, name, catalog, namespace, full_name, state, data_files, partitions"

func rowsByID(query *gorm.DB, ids []int64) (map[int64]namedRow, error) {
	query = query.Session(&gorm.Session{})
	named := map[int64]namedRow{}
	for chunk := range slices.Chunk(ids, maxListInQuery) {
		var rows []namedRow
		if err := query.Where("id IN ?", chunk).Scan(&rows).Error; err != nil {
			return nil, err
		}
		for _, row := range rows {
			named[row.ID] = row
		}
	}
	return named, nil
}

// nameGroups returns the rows of the answer, as yet without figures.
func nameGroups(tx *gorm.DB, query usage.Query, groups []group) (views []CostGroup, err error) {
	ids := make([]int64, len(groups))
	for i, group := range groups {
		ids[i] = group.key.ID
	}
	var rows map[int64]namedRow
	switch query.GroupBy {
	case usage.ByTable:
		rows, err = rowsByID(visibleTables(tx).Select(tableNameColumns), ids)
	case usage.ByWriter:
		rows, err = rowsByID(tx.Table("writers").Select("id, name, engine"), ids)
	case usage.ByPartition:
		rows, err = rowsByID(tx.Table("partitions").Select("id, name").Where("table_id IN ?", query.Tables), ids)
	default:
	}
	views = make([]CostGroup, len(groups))
	for i, group := range groups {
		if views[i] = nameGroup(query.GroupBy, group.key, rows[group.key.ID]); group.other {
			views[i] = CostGroup{Name: "(other)", Special: "other"}
		}
	}
	return views, err
}

func nameGroup(by usage.Dimension, key usage.Key, row namedRow) CostGroup {
	view := CostGroup{Name: row.Name, ID: &key.ID}
	switch by {
	case usage.ByCatalog:
		return CostGroup{Name: key.Name, Catalog: key.Name}
	case usage.ByNamespace:
		levels := namespace.Decode(key.Namespace)
		return CostGroup{Name: strings.Join(slices.Concat([]string{key.Name}, levels), "."), Catalog: key.Name, Namespace: levels}
	case usage.ByClass:
		return CostGroup{Name: key.Name}
	case usage.ByTable:
		view.Name, view.Catalog, view.Namespace = row.Catalog+"."+row.FullName, row.Catalog, namespace.Decode(row.Namespace)
		if row.State != "active" {
			view.State = row.State
		}
	case usage.ByWriter:
		if view.Engine = row.Engine; key.ID == usage.UnknownWriter {
			view.Special = "unknown"
		}
	case usage.ByPartition:
		if key.ID == 0 {
			view.Name, view.Special = "(metadata)", "metadata"
		} else if row.Name == "" {
			view.Name, view.Special = "(unpartitioned)", "unpartitioned"
		}
	}
	return view
}
