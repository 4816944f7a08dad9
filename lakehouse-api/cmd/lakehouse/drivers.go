package main

import (
	"context"
	"io"

	"lakehouse/api/internal/catalogs"
	"lakehouse/common/catalog/hadoop"
	"lakehouse/common/catalog/rest"
	"lakehouse/common/catalog/sql"
	"lakehouse/common/catalog/tables"
	"lakehouse/common/storage"
	"lakehouse/common/storage/local"
	"lakehouse/common/storage/s3"
)

func drivers() catalogs.Drivers {
	return catalogs.Drivers{
		Catalogs: map[string]catalogs.Driver{"sql": sql.Open, "hadoop": hadoop.Open, "rest": rest.Open, "tables": tables.Open},
		Store:    openStore,
	}
}

func openStore(ctx context.Context, properties map[string]string) (storage.Store, error) {
	buckets, err := s3.New(ctx, properties)
	if err != nil {
		buckets = misconfigured{err}
	}
	return storage.ByScheme{"file": local.New(), "s3": buckets}, nil
}

// misconfigured reports a store's wrong properties when it is used, so that
// they do not stop tables that are stored elsewhere.
type misconfigured struct{ cause error }

func (m misconfigured) Open(context.Context, string) (io.ReadCloser, error) { return nil, m.cause }

func (m misconfigured) Stat(context.Context, string) (storage.Object, error) {
	return storage.Object{}, m.cause
}

func (m misconfigured) List(context.Context, string) ([]storage.Object, error) { return nil, m.cause }
