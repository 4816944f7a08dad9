// Package metastore tells what an entry of a Hive Metastore or of Glue is: an
// Iceberg table, a view, or another kind of table. Both keep Hive's model.
package metastore

import (
	"cmp"
	"encoding/base64"
	"encoding/json"
	"regexp"
	"strings"

	"lakehouse/common/catalog"
	"lakehouse/common/fault"
)

var trinoView = regexp.MustCompile(`^\s*/\* Presto (?:Materialized )?View: (\S*) \*/\s*$`)

// Entry is a table or a view, as the metastore has it.
type Entry struct {
	Name catalog.Name
	// Type is Hive's, such as EXTERNAL_TABLE or VIRTUAL_VIEW.
	Type                     string
	Parameters               map[string]string
	Location, InputFormat    string
	SerDeParameters          map[string]string
	OriginalSQL, ExpandedSQL string
}

// Description says what an entry is. Exactly one field is set.
type Description struct {
	// Table has no pointer if the metastore has none to trust.
	Table *catalog.Entry
	View  *catalog.View
	Other *catalog.OtherTable
}

// AddTo puts what is described in a listing.
func (d Description) AddTo(listing *catalog.Listing) {
	switch {
	case d.Table != nil:
		listing.Tables = append(listing.Tables, *d.Table)
	case d.View != nil:
		listing.Views = append(listing.Views, *d.View)
	case d.Other != nil:
		listing.Others = append(listing.Others, *d.Other)
	}
}

// Describe says what the entry is.
func (e Entry) Describe() Description {
	kind := strings.ToLower(e.Parameters["table_type"])
	pointer := catalog.Pointer{Location: e.Parameters["metadata_location"]}
	switch {
	case kind == "iceberg-view":
		view := catalog.View{Name: e.Name, Pointer: pointer}
		if pointer.Location == "" {
			view.Err = fault.New(fault.Other, "create it again", "the view has no metadata_location in the metastore")
		}
		return Description{View: &view}
	case e.Type == "VIRTUAL_VIEW":
		return Description{View: e.describeView()}
	case kind == "iceberg" || e.Parameters["storage_handler"] == "org.apache.iceberg.mr.hive.HiveIcebergStorageHandler":
		// In any other catalog than this one, the table moves on without the metastore's pointer.
		if e.IsFoundByFolder() {
			pointer = catalog.Pointer{}
		} else if pointer.Location == "" && e.Parameters["iceberg.catalog"] != "" {
			return Description{Other: &catalog.OtherTable{Name: e.Name, Format: "iceberg", Location: e.Folder()}}
		}
		return Description{Table: &catalog.Entry{Name: e.Name, Pointer: pointer}}
	}
	return Description{Other: &catalog.OtherTable{Name: e.Name, Format: e.format(), Location: e.Folder()}}
}

// IsFoundByFolder reports whether Hive only points at the folder of an Iceberg table that is in no catalog.
func (e Entry) IsFoundByFolder() bool {
	return e.Parameters["iceberg.catalog"] == "location_based_table" && e.Folder() != ""
}

// Folder is where the table's files are.
func (e Entry) Folder() string {
	// For a table that Hive cannot read, Spark puts a placeholder in the location.
	for key, path := range e.SerDeParameters {
		if strings.EqualFold(key, "path") && path != "" && e.Parameters["spark.sql.sources.provider"] != "" {
			return path
		}
	}
	return e.Location
}

func (e Entry) describeView() *catalog.View {
	view := &catalog.View{Name: e.Name, SQL: cmp.Or(e.OriginalSQL, e.ExpandedSQL), Dialect: "hive"}
	if encoded := trinoView.FindStringSubmatch(view.SQL); encoded != nil {
		var definition struct{ OriginalSQL string }
		text, err := base64.StdEncoding.DecodeString(encoded[1])
		if err != nil || json.Unmarshal(text, &definition) != nil || definition.OriginalSQL == "" {
			view.Err = fault.New(fault.Other, "create it again", "Trino's definition of the view is damaged")
		}
		view.SQL, view.Dialect = definition.OriginalSQL, "trino"
	} else if e.Parameters["spark.sql.create.version"] != "" || e.Parameters["view.query.out.numCols"] != "" {
		view.Dialect = "spark"
	}
	return view
}

func (e Entry) format() string {
	signs := []string{e.Parameters["spark.sql.sources.provider"], e.Parameters["storage_handler"], e.Parameters["table_type"], e.InputFormat}
	for _, format := range []string{"delta", "hudi", "paimon", "kudu", "hbase"} {
		for _, sign := range signs {
			if strings.Contains("."+strings.ToLower(sign)+".", "."+format+".") {
				return format
			}
		}
	}
	return "hive"
}
