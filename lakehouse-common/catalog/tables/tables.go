// Package tables reads tables by their paths, with no catalog.
package tables

import (
	"cmp"
	"context"
	"errors"
	"fmt"
	"slices"

	"lakehouse/common/catalog"
	"lakehouse/common/catalog/internal/versions"
	"lakehouse/common/catalog/internal/warehouse"
	"lakehouse/common/fault"
	"lakehouse/common/internal/settings"
	"lakehouse/common/storage"
)

type tablesCatalog struct {
	store  storage.Store
	listed []listedTable
	// warehouse has no Root if the property is not set.
	warehouse warehouse.Warehouse
}

// Open returns the tables in the property locations, and those found under the
// property warehouse. It reads nothing yet.
func Open(_ context.Context, _ string, properties map[string]string, store storage.Store) (catalog.Catalog, error) {
	read := settings.NewReader(properties)
	listed, err := parseLocations(read.String("locations"))
	if err != nil {
		return nil, err
	}
	root := read.String("warehouse")
	if len(listed) == 0 && root == "" {
		return nil, errors.New("a tables catalog needs the property locations (table folders or metadata files, one a line) " +
			"or warehouse (a folder to search)")
	}
	return tablesCatalog{store, listed, warehouse.Warehouse{Store: store, Root: root}}, nil
}

// Probe is content with the first location that can be read.
func (c tablesCatalog) Probe(ctx context.Context) (catalog.Contact, error) {
	if c.warehouse.Root != "" {
		return c.warehouse.Probe(ctx)
	}
	var first error
	for _, table := range c.listed {
		_, err := catalog.LatestPointer(ctx, c.store, table.location)
		if err == nil {
			return catalog.Contact{Server: "the table " + table.location}, nil
		}
		if first = cmp.Or(first, err); fault.IsOutage(err) {
			break
		}
	}
	return catalog.Contact{}, first
}

// List names every table in locations, readable or not, so that a missing one
// fails by itself and is never taken for dropped.
func (c tablesCatalog) List(ctx context.Context) (catalog.Listing, error) {
	if err := ctx.Err(); err != nil {
		return catalog.Listing{}, err
	}
	var entries []catalog.Entry
	listedFolders := map[string]bool{}
	for _, table := range c.listed {
		entries = append(entries, catalog.Entry{Name: table.name})
		listedFolders[tableFolder(table.location)] = true
	}
	if c.warehouse.Root == "" {
		return catalog.Listing{Tables: entries}, nil
	}
	found, err := c.warehouse.Tables(ctx)
	for _, name := range found {
		folder := storage.Identity(c.warehouse.Folder(name))
		if listedFolders[folder] {
			continue
		}
		if table, taken := c.find(name); taken {
			err = errors.Join(err, nameClash(name, table.location, folder))
			continue
		}
		entries = append(entries, catalog.Entry{Name: name})
	}
	return catalog.Listing{Tables: entries}, err
}

func (c tablesCatalog) Current(ctx context.Context, name catalog.Name, _ catalog.Pointer) (catalog.Pointer, error) {
	if table, ok := c.find(name); ok {
		return catalog.LatestPointer(ctx, c.store, table.location)
	}
	if c.warehouse.Root == "" {
		return catalog.Pointer{}, fmt.Errorf("%s: %w", name, catalog.ErrNoSuchTable)
	}
	file, err := versions.Latest(ctx, c.store, storage.Join(c.warehouse.Folder(name), "metadata"))
	if errors.Is(err, versions.ErrNone) {
		err = c.warehouse.Missing(ctx, name)
	}
	return catalog.Pointer{Location: file.Path, ETag: file.ETag}, err
}

func (tablesCatalog) Close() error { return nil }

func (c tablesCatalog) find(name catalog.Name) (listedTable, bool) {
	i, found := slices.BinarySearchFunc(c.listed, name, func(table listedTable, name catalog.Name) int {
		return table.name.Compare(name)
	})
	if !found {
		return listedTable{}, false
	}
	return c.listed[i], true
}
