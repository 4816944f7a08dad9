package catalogs

import (
	"strings"

	"lakehouse/api/internal/server"
	"lakehouse/common/storage"
)

// scanLocations names the folders that a scan lists around the tables, in place of the warehouse.
const scanLocations = "scan.locations"

// warehouses returns the folders that the definition names, or else whether they may be inferred from its tables' locations.
func (d Definition) warehouses() (folders []string, infer bool) {
	if listed, set := d.Properties[scanLocations]; set {
		for _, folder := range strings.FieldsFunc(listed, func(r rune) bool { return r == ',' || r == '\n' }) {
			if folder = strings.TrimSpace(folder); folder != "" && folder != "none" {
				folders = append(folders, folder)
			}
		}
		return folders, false
	}
	// A REST catalog's warehouse is often only a name.
	if folder := strings.TrimSpace(d.Properties["warehouse"]); isPath(folder) || folder != "" && (d.Type == "hadoop" || d.Type == "tables") {
		return []string{folder}, false
	}
	// Tables that are listed by path are named after it, so their names say nothing of a warehouse.
	return nil, d.Type != "tables"
}

func (d Definition) checkScanLocations() error {
	folders, _ := Definition{Properties: map[string]string{scanLocations: d.Properties[scanLocations]}}.warehouses()
	for place, folder := range folders {
		if !isPath(folder) || strings.Trim(storage.Identity(folder), "/") == "" {
			return server.Invalid(propertyLocation(scanLocations),
				"entry %d of %s is not a folder's full path; write such as s3://lake/warehouse or /srv/warehouse, or none", place+1, scanLocations)
		}
	}
	return nil
}

func isPath(text string) bool {
	return strings.HasPrefix(storage.Identity(text), "/") || storage.Scheme(text) != "file"
}
