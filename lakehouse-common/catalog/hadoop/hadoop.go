// Package hadoop reads a Hadoop catalog: a warehouse whose folders are the
// namespaces and tables, and whose file names are the version numbers.
package hadoop

import (
	"context"
	"errors"

	"lakehouse/common/catalog"
	"lakehouse/common/catalog/internal/versions"
	"lakehouse/common/catalog/internal/warehouse"
	"lakehouse/common/internal/settings"
	"lakehouse/common/storage"
)

type hadoopCatalog struct {
	warehouse warehouse.Warehouse
}

// Open returns the catalog at the property warehouse. It reads nothing yet.
func Open(_ context.Context, _ string, properties map[string]string, store storage.Store) (catalog.Catalog, error) {
	root := settings.NewReader(properties).String("warehouse")
	if root == "" {
		return nil, errors.New("a hadoop catalog needs the property warehouse, such as /srv/warehouse or s3://lake/warehouse")
	}
	return hadoopCatalog{warehouse.Warehouse{Store: store, Root: root}}, nil
}

func (c hadoopCatalog) Probe(ctx context.Context) (catalog.Contact, error) {
	return c.warehouse.Probe(ctx)
}

func (c hadoopCatalog) List(ctx context.Context) (catalog.Listing, error) {
	names, err := c.warehouse.Tables(ctx)
	entries := make([]catalog.Entry, len(names))
	for i, name := range names {
		entries[i].Name = name
	}
	return catalog.Listing{Tables: entries}, err
}

func (c hadoopCatalog) Current(ctx context.Context, name catalog.Name, known catalog.Pointer) (catalog.Pointer, error) {
	folder := storage.Join(c.warehouse.Folder(name), "metadata")
	file, err := versions.LatestHadoop(ctx, c.warehouse.Store, folder, known.Location)
	if errors.Is(err, versions.ErrNone) {
		err = c.warehouse.Missing(ctx, name)
	}
	return catalog.Pointer{Location: file.Path, ETag: file.ETag}, err
}

func (hadoopCatalog) Close() error { return nil }
