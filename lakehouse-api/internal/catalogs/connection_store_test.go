package catalogs_test

import (
	"context"
	"path/filepath"
	"testing"

	"github.com/stretchr/testify/require"

	"lakehouse/api/internal/catalogs"
	"lakehouse/api/internal/server/servertest"
	"lakehouse/common/catalog/hadoop"
	"lakehouse/common/storage"
	"lakehouse/common/storage/local"
)

// As when a key file or hdfs-site.xml is put right: the catalog's own settings stay the same.
func TestAStoreThatFailsIsOpenedAgainForTheNextSweep(t *testing.T) {
	f := newFixture(t)
	path := writeTable(t, f.dir, "orders").Version().Path
	f.create(hadoopAt("prod", f.dir))
	for name, request := range map[string]func(storage.Store, string) error{
		"open": func(s storage.Store, path string) error { _, err := storage.ReadAll(t.Context(), s, path); return err },
		"stat": func(s storage.Store, path string) error { _, err := s.Stat(t.Context(), path); return err },
		"list": func(s storage.Store, path string) error {
			_, err := s.List(t.Context(), filepath.Dir(path))
			return err
		},
	} {
		stores, opened := storage.ByScheme{}, 0
		service := catalogs.New(f.db, nil, catalogs.Drivers{
			Catalogs: map[string]catalogs.Driver{"hadoop": hadoop.Open},
			Store:    func(context.Context, properties) (storage.Store, error) { opened++; return stores, nil },
		}, f.queue, f, servertest.Logger(t))
		sweep := func(path string) error {
			connection, err := service.Connect(t.Context(), "prod")
			require.NoError(t, err)
			defer func() { require.NoError(t, connection.Catalog.Close()) }()
			return request(connection.Store, path)
		}
		require.Error(t, sweep(path), name)
		stores = storage.ByScheme{"file": local.New()}
		require.NoError(t, sweep(path), name)
		_ = sweep(filepath.Join(f.dir, "missing", "file"))
		require.NoError(t, sweep(path), name)
		require.Equal(t, 2, opened, "%s: a missing file is no failure of the store", name)
		service.Disconnect()
	}
}
