package metastore_test

import (
	"encoding/base64"
	"fmt"
	"testing"

	"lakehouse/common/catalog"
	"lakehouse/common/catalog/internal/metastore"
)

type words = map[string]string

func TestDescribe(t *testing.T) {
	trino := "/* Presto View: " + base64.StdEncoding.EncodeToString([]byte(`{"originalSql": "SELECT 1"}`)) + " */"
	for want, entry := range map[string]metastore.Entry{
		"table m":               {Parameters: words{"table_type": "ICEBERG", "metadata_location": "m"}},
		"table ":                {Parameters: words{"table_type": "iceberg", "metadata_location": "stale", "iceberg.catalog": "location_based_table"}, Location: "l"},
		"other iceberg l":       {Parameters: words{"table_type": "ICEBERG", "iceberg.catalog": "elsewhere"}, Location: "l"},
		"view m   false":        {Type: "VIRTUAL_VIEW", Parameters: words{"table_type": "ICEBERG-VIEW", "metadata_location": "m"}},
		"view  hive SQL false":  {Type: "VIRTUAL_VIEW", ExpandedSQL: "SQL"},
		"view  spark SQL false": {Type: "VIRTUAL_VIEW", OriginalSQL: "SQL", Parameters: words{"spark.sql.create.version": "3.5"}},
		"view  trino  true":     {Type: "VIRTUAL_VIEW", OriginalSQL: "/* Presto View: ?? */"},
		"other hive l":          {Location: "l", SerDeParameters: words{"path": "ignored"}},
		"other delta p":         {Location: "l-__PLACEHOLDER__", SerDeParameters: words{"path": "p"}, Parameters: words{"spark.sql.sources.provider": "DELTA"}},
		"other hudi l":          {Location: "l", InputFormat: "org.apache.hudi.hadoop.HoodieParquetInputFormat"},

		"view  trino SELECT 1 false": {Type: "VIRTUAL_VIEW", OriginalSQL: trino, ExpandedSQL: "/* Presto View */"},
	} {
		var listing catalog.Listing
		entry.Describe().AddTo(&listing)
		got := ""
		for _, table := range listing.Tables {
			got += "table " + table.Pointer.Location
		}
		for _, view := range listing.Views {
			got += fmt.Sprintf("view %s %s %s %t", view.Pointer.Location, view.Dialect, view.SQL, view.Err != nil)
		}
		for _, other := range listing.Others {
			got += "other " + other.Format + " " + other.Location
		}
		if got != want {
			t.Errorf("got %q; want %q", got, want)
		}
	}
}
