package main

import (
	"context"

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
		return nil, err
	}
	return storage.ByScheme{"file": local.New(), "s3": buckets}, nil
}
