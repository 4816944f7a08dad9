package warehouse

import (
	"encoding/json"
	"errors"
	"regexp"
	"slices"
	"strings"

	"gorm.io/gorm"

	"lakehouse/api/internal/namespace"
	"lakehouse/common/cost"
	"lakehouse/common/storage"
	"lakehouse/common/survey"
)

// knownTable is a table in the ledger, of any catalog and in any state.
type knownTable struct {
	ID                       int64
	Catalog, Namespace, Name string
	State                    string
	// Location is resolved once loaded.
	Location, PathMap string
	// WritePath is a folder beside the location whose files are all left to the table's own scan, or "".
	WritePath string
	EndedMs   *int64
	FirstDay  *cost.Day
}

// folders leaves out a write path above the location, which would hide the rest of a warehouse.
func (t knownTable) folders() []string {
	if t.WritePath == "" || storage.Holds(t.Location, t.WritePath) || storage.Holds(t.WritePath, t.Location) {
		return []string{t.Location}
	}
	return []string{t.Location, t.WritePath}
}

// loadTables puts tracked tables last, and before them the ended ones in the order that they ended.
// A table with several write paths comes once for each.
func loadTables(query *gorm.DB) (tables []knownTable, err error) {
	err = query.Table("tables").Select("id, catalog, namespace, name, state, location, path_map, ended_ms, first_day, COALESCE(folder, '') AS write_path").
		Joins("LEFT JOIN table_places ON table_places.table_id = tables.id AND NOT is_location AND marker = ''").
		Where("location <> ''").Order("ended_ms IS NULL, ended_ms, id DESC").Find(&tables).Error
	maps := pathMaps{}
	for i := range tables {
		tables[i].Location = survey.Folder(maps.of(tables[i].PathMap).Resolve(tables[i].Location))
		tables[i].WritePath = survey.Folder(tables[i].WritePath)
	}
	return tables, err
}

// pathMaps decodes each of the few different values of tables.path_map once.
type pathMaps map[string]storage.PathMap

func (p pathMaps) of(column string) storage.PathMap {
	pathMap, decoded := p[column]
	if !decoded {
		var prefixes map[string]string
		_ = json.Unmarshal([]byte(column), &prefixes) // Empty for a table that was never read.
		pathMap = storage.NewPathMap(prefixes)
		p[column] = pathMap
	}
	return pathMap
}

type otherTable struct{ Catalog, Namespace, Name, Format, Location string }

// loadOthers returns the tables of other formats, and the Iceberg views, whose folders would pass for untracked tables.
func loadOthers(tx *gorm.DB, pathMap storage.PathMap) (others []otherTable, err error) {
	var views []otherTable
	err = errors.Join(
		tx.Table("other_tables").Where("location <> ''").Order("id DESC").Find(&others).Error,
		tx.Table("views").Select("catalog, namespace, name, 'view' AS format, metadata_location AS location").Where("state = 'active'").Order("id DESC").Find(&views).Error,
	)
	for _, view := range views {
		if folder, isUsual := strings.CutSuffix(survey.Parent(view.Location), "/metadata"); isUsual {
			view.Location = folder
			others = append(others, view)
		}
	}
	for i := range others {
		others[i].Location = survey.Folder(pathMap.Resolve(others[i].Location))
	}
	return others, err
}

// placesOf gives each folder to its best claim: a tracked table, then a table of another format, then the one that ended last.
func placesOf(tables []knownTable, others []otherTable) map[string]survey.Place {
	places := make(map[string]survey.Place, len(tables)+len(others))
	for _, table := range tables {
		kind := map[string]survey.Kind{"dropped": survey.DroppedTable, "untracked": survey.UntrackedTable}[table.State]
		for _, folder := range table.folders() {
			places[folder] = survey.Place{Kind: kind, TableID: table.ID}
		}
	}
	for _, other := range others {
		if claimed, found := places[other.Location]; !found || claimed.Kind != "" {
			name := strings.Join(slices.Concat([]string{other.Catalog}, namespace.Decode(other.Namespace), []string{other.Name}), ".")
			places[other.Location] = survey.Place{Kind: survey.OtherTable, Name: name, Format: other.Format}
		}
	}
	delete(places, "")
	return places
}

// Trino and some REST catalogs add a uuid to a table's folder.
var uniqueSuffix = regexp.MustCompile(`[-_][0-9a-f-]{32,36}$`)

// warehouseOf returns the folder above a table that lies where engines put one by default, or "".
func warehouseOf(table knownTable) string {
	levels := namespace.Decode(table.Namespace)
	location := uniqueSuffix.ReplaceAllString(table.Location, "")
	for _, folder := range []string{strings.Join(levels, "/"), strings.Join(levels, ".") + ".db", strings.Join(levels, ".")} {
		if above, found := strings.CutSuffix(location, "/"+folder+"/"+table.Name); found && len(levels) > 0 && !strings.HasSuffix(above, "/") {
			return above
		}
	}
	return ""
}
