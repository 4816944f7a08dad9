package catalogs_test

import (
	"context"
	"net/http"
	"path/filepath"
	"testing"
	"time"

	"github.com/stretchr/testify/assert"
	"github.com/stretchr/testify/require"

	"lakehouse/api/internal/catalogs"
	"lakehouse/api/internal/database"
	"lakehouse/api/internal/database/databasetest"
	"lakehouse/api/internal/jobs"
	"lakehouse/api/internal/secrets"
	"lakehouse/api/internal/server/servertest"
	"lakehouse/common/catalog"
	"lakehouse/common/catalog/hadoop"
	"lakehouse/common/storage"
	"lakehouse/common/storage/local"
	"lakehouse/common/tablegen"
)

type properties = map[string]string

// fixture has a real database, queue and Hadoop driver. The type rest stands
// for a driver that fails and repeats its properties.
type fixture struct {
	*catalogs.Service
	t      *testing.T
	dir    string
	db     *database.DB
	queue  *jobs.Queue
	client *servertest.Client

	opened    properties
	untracked []string
	onUntrack func() error
}

func newFixture(t *testing.T) *fixture {
	f := &fixture{t: t, dir: t.TempDir(), onUntrack: func() error { return nil }}
	f.db = databasetest.Open(t, f.dir)
	box, err := secrets.NewBox("", f.dir)
	require.NoError(t, err)
	f.queue, err = jobs.New(f.db, f.dir, servertest.Logger(t))
	require.NoError(t, err)
	t.Cleanup(func() { assert.NoError(t, f.queue.Close()) })
	drivers := catalogs.Drivers{
		Catalogs: map[string]catalogs.Driver{"hadoop": hadoop.Open, "rest": f.openIndiscreetly},
		Store: func(context.Context, properties) (storage.Store, error) {
			return storage.ByScheme{"file": local.New()}, nil
		},
	}
	f.Service = catalogs.New(f.db, box, drivers, f.queue, f, servertest.Logger(t))
	f.client = servertest.New(t, f.db, f.Register)
	return f
}

type indiscreetError properties

func (e indiscreetError) Error() (text string) {
	for key, value := range e {
		text += key + " " + value + " "
	}
	return text
}

func (f *fixture) openIndiscreetly(_ context.Context, _ string, given properties, _ storage.Store) (catalog.Catalog, error) {
	f.opened = given
	return nil, indiscreetError(given)
}

func (f *fixture) Untrack(_ context.Context, name string) error {
	if err := f.onUntrack(); err != nil {
		return err
	}
	f.untracked = append(f.untracked, name)
	return nil
}

func (f *fixture) Totals(context.Context) (map[string]catalogs.Totals, error) {
	return map[string]catalogs.Totals{"prod": {Tables: 3, Troubled: 1, ChargedBytes: 99}}, nil
}

func (f *fixture) Locations(context.Context, string) ([]string, error) {
	return []string{"gs://lake/db/orders"}, nil
}

func (f *fixture) create(definition catalogs.Definition) catalogs.Catalog {
	f.t.Helper()
	return servertest.Decode[catalogs.Catalog](f.client.Do(http.MethodPost, "/catalogs", definition).Expect(http.StatusCreated))
}

// sentProperties returns what the driver of a saved rest catalog is given.
func (f *fixture) sentProperties(name string) properties {
	f.opened = nil
	_, _ = f.Connect(f.t.Context(), name)
	return f.opened
}

func (f *fixture) names() []string {
	names, err := f.Names(f.t.Context())
	require.NoError(f.t, err)
	return names
}

func hadoopAt(name, warehouse string) catalogs.Definition {
	return catalogs.Definition{Name: name, Type: "hadoop", Properties: properties{"warehouse": warehouse}}
}

func writeTable(t *testing.T, warehouse, name string) *tablegen.Table {
	table, err := tablegen.Create(time.Now(), tablegen.Options{Location: filepath.Join(warehouse, "db", name)})
	require.NoError(t, err)
	_, err = table.Commit(tablegen.Commit{At: time.Now(), Add: []tablegen.File{{Size: 10, Records: 1}}})
	require.NoError(t, err)
	return table
}
