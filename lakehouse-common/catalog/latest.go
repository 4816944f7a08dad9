package catalog

import (
	"context"
	"errors"
	"fmt"

	"lakehouse/common/catalog/internal/versions"
	"lakehouse/common/storage"
)

// LatestMetadata returns the current metadata file of the table at location: a
// table's folder, its metadata folder, or a metadata file, which is its own
// answer. If there is none, the error wraps storage.ErrNotFound.
func LatestMetadata(ctx context.Context, store storage.Store, location string) (string, error) {
	pointer, err := LatestPointer(ctx, store, location)
	return pointer.Location, err
}

// LatestPointer is LatestMetadata with the file's ETag.
func LatestPointer(ctx context.Context, store storage.Store, location string) (Pointer, error) {
	if !versions.IsMetadataFile(storage.Object{Path: location}.Name()) {
		for _, folder := range []string{storage.Join(location, "metadata"), location} {
			if file, err := versions.Latest(ctx, store, folder); !errors.Is(err, versions.ErrNone) {
				return Pointer{Location: file.Path, ETag: file.ETag}, err
			}
		}
	}
	file, err := store.Stat(ctx, location)
	switch {
	case errors.Is(err, storage.ErrNotFound), err == nil && file.IsFolder:
		return Pointer{}, fmt.Errorf("no Iceberg table at %s (metadata %w); give a *.metadata.json file, "+
			"or the table's folder, which holds them under metadata/", location, storage.ErrNotFound)
	case err != nil:
		return Pointer{}, err
	}
	return Pointer{Location: file.Path, ETag: file.ETag}, nil
}
