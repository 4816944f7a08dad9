package tables

import (
	"fmt"
	"path"
	"path/filepath"
	"regexp"
	"slices"
	"strings"

	"lakehouse/common/catalog"
	"lakehouse/common/catalog/internal/versions"
	"lakehouse/common/storage"
)

type listedTable struct {
	name     catalog.Name
	location string
}

// locationItem is the text between two commas or line ends; "\," is a comma in a path.
var locationItem = regexp.MustCompile(`(?:\\,|[^,\n])+`)

// parseLocations returns the tables in order of name.
func parseLocations(text string) ([]listedTable, error) {
	var tables []listedTable
	for _, item := range locationItem.FindAllString(text, -1) {
		item = strings.ReplaceAll(strings.TrimSpace(item), `\,`, ",")
		if item == "" {
			continue
		}
		table, err := parseLocation(item)
		if err != nil {
			return nil, err
		}
		tables = append(tables, table)
	}
	slices.SortStableFunc(tables, func(a, b listedTable) int { return a.name.Compare(b.name) })
	for i := 1; i < len(tables); i++ {
		if a, b := tables[i-1], tables[i]; a.name.Compare(b.name) == 0 {
			return nil, nameClash(a.name, a.location, b.location)
		}
	}
	return tables, nil
}

func parseLocation(item string) (listedTable, error) {
	// An "=" after a slash belongs to the path, as in s3://lake/env=prod/orders.
	if name, location, named := strings.Cut(item, "="); named && !strings.Contains(name, "/") {
		levels := strings.Split(strings.TrimSpace(name), ".")
		if location = strings.TrimSpace(location); location == "" || slices.Contains(levels, "") {
			return listedTable{}, fmt.Errorf("locations has %q; write it as namespace.name=LOCATION", item)
		}
		return listedTable{nameOf(levels), location}, nil
	}
	folder := tableFolder(item)
	if storage.Scheme(folder) != "file" {
		_, folder, _ = strings.Cut(folder, ":")
	} else if absolute, err := filepath.Abs(storage.Identity(item)); err == nil {
		folder = tableFolder(filepath.ToSlash(absolute))
	}
	levels := strings.FieldsFunc(folder, func(r rune) bool { return r == '/' })
	if len(levels) == 0 {
		return listedTable{}, fmt.Errorf("locations has %q, which gives no name; write it as namespace.name=LOCATION", item)
	}
	name := nameOf(levels[max(0, len(levels)-2):])
	if len(name.Namespace) == 1 && name.Namespace[0] != ".db" {
		// Metastores keep the namespace sales in the folder sales.db.
		name.Namespace[0] = strings.TrimSuffix(name.Namespace[0], ".db")
	}
	return listedTable{name, item}, nil
}

func nameOf(levels []string) catalog.Name {
	last := len(levels) - 1
	return catalog.Name{Namespace: levels[:last:last], Table: levels[last]}
}

// tableFolder returns the identity of the table's own folder, given that, its metadata folder or a metadata file.
func tableFolder(location string) string {
	folder := strings.TrimRight(storage.Identity(location), "/")
	if parent, name := path.Split(folder); versions.IsMetadataFile(name) {
		folder = strings.TrimRight(parent, "/")
	}
	return strings.TrimSuffix(folder, "/metadata")
}

func nameClash(name catalog.Name, first, second string) error {
	return fmt.Errorf("%s and %s would both be called %s; name one of them in locations, as namespace.name=LOCATION", first, second, name)
}
