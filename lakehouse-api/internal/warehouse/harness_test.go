package warehouse_test

import (
	"context"
	"fmt"
	"io/fs"
	"log/slog"
	"os"
	"path/filepath"
	"strings"
	"testing"
	"time"

	"github.com/stretchr/testify/require"
	"gorm.io/gorm"

	"lakehouse/api/internal/billing"
	"lakehouse/api/internal/catalogs"
	"lakehouse/api/internal/collector"
	"lakehouse/api/internal/database"
	"lakehouse/api/internal/database/databasetest"
	"lakehouse/api/internal/ledger"
	"lakehouse/api/internal/listings"
	"lakehouse/api/internal/server"
	"lakehouse/api/internal/server/servertest"
	"lakehouse/api/internal/warehouse"
	"lakehouse/common/catalog"
	"lakehouse/common/storage/local"
	"lakehouse/common/storage/storagetest"
	"lakehouse/common/survey"
	"lakehouse/common/tablegen"
)

const day = 24 * time.Hour

// lake is a warehouse on disk, with catalogs that list what a test says.
type lake struct {
	*testing.T
	now     time.Time
	root    string
	db      *database.DB
	ledger  *ledger.Ledger
	piles   *warehouse.Service
	api     *servertest.Client
	store   *storagetest.Recorder
	tracked map[string]*tablegen.Table
	others  []catalog.OtherTable
}

func newLake(t *testing.T) *lake {
	t.Parallel()
	l := &lake{
		T: t, now: time.Date(2026, 4, 1, 0, 0, 0, 0, time.UTC), root: t.TempDir(), db: databasetest.New(t),
		store: storagetest.NewRecorder(local.New()), tracked: map[string]*tablegen.Table{},
	}
	prices, err := billing.Open(t.Context(), l.db, billing.Config{})
	require.NoError(t, err)
	l.ledger = ledger.New(l.db, prices)
	l.piles = warehouse.New(l.db, prices, l.ledger)
	prices.Now = func() time.Time { return l.now }
	l.ledger.Now, l.piles.Now = prices.Now, prices.Now
	l.api = servertest.New(t, l.db, l.piles.Register)
	return l
}

func (l *lake) later(by time.Duration) { l.now = l.now.Add(by) }

// put writes a file that takes no room.
func (l *lake) put(name string, size int64) string {
	path := filepath.Join(l.root, name)
	require.NoError(l, os.MkdirAll(filepath.Dir(path), 0o750))
	require.NoError(l, os.WriteFile(path, nil, 0o600))
	require.NoError(l, os.Truncate(path, size))
	require.NoError(l, os.Chtimes(path, l.now, l.now))
	return path
}

// table makes a table of one file, and returns it with the bytes of its folder.
func (l *lake) table(folder string) (table *tablegen.Table, bytes int64) {
	table, err := tablegen.Create(l.now, tablegen.Options{Location: filepath.Join(l.root, folder)})
	require.NoError(l, err)
	_, err = table.Commit(tablegen.Commit{At: l.now, Add: []tablegen.File{{Path: l.put(folder+"/data/f", 1000), Size: 1000}}})
	require.NoError(l, err)
	require.NoError(l, filepath.Walk(table.Location(), func(path string, info fs.FileInfo, err error) error {
		if err != nil || info.IsDir() {
			return err
		}
		bytes += info.Size()
		return os.Chtimes(path, l.now, l.now)
	}))
	return table, bytes
}

// listed is the catalog of the tracked tables whose dotted names start with its own.
type listed struct {
	catalog.Catalog
	*lake
	name string
}

func (c listed) List(context.Context) (listing catalog.Listing, _ error) {
	for dotted, table := range c.tracked {
		if names := strings.Split(dotted, "."); names[0] == c.name {
			name := catalog.Name{Namespace: names[1:2], Table: names[2]}
			listing.Tables = append(listing.Tables, catalog.Entry{Name: name, Pointer: catalog.Pointer{Location: table.Version().Path}})
		}
	}
	listing.Others = c.others
	return listing, nil
}

func (listed) Current(context.Context, catalog.Name, catalog.Pointer) (catalog.Pointer, error) {
	return catalog.Pointer{}, catalog.ErrNoSuchTable
}

func (l *lake) sweep(name string) {
	sweeper := collector.NewSweeper(l.ledger, listings.New(l.db), slog.New(slog.DiscardHandler))
	progress, err := sweeper.Sweep(l.Context(), collector.Source{Name: name, Catalog: listed{lake: l, name: name}, Store: l.store}, collector.Options{}, nil)
	require.NoError(l, err)
	require.Empty(l, progress.Failures)
	require.NoError(l, l.piles.Swept(l.Context(), name, l.now.UnixMilli()))
}

func (l *lake) scan(name, folder string) {
	require.NoError(l, l.piles.Scan(l.Context(), name, catalogs.Connection{Store: l.store, Warehouses: []string{l.root + folder}}))
}

func (l *lake) closeMonth(firstDay string) {
	month, err := time.Parse(time.DateOnly, firstDay)
	require.NoError(l, err)
	require.NoError(l, l.db.Write(l.Context(), func(tx *gorm.DB) error {
		return tx.Exec("INSERT INTO closed_months (month) VALUES (?)", month.Unix()/86400).Error
	}))
}

func (l *lake) list(query string) []warehouse.Pile {
	return servertest.Get[server.Page[warehouse.Pile]](l.api, "/other-bytes/piles?"+query).Items
}

func (l *lake) present() map[string]int64 {
	piles := map[string]int64{}
	for _, pile := range l.list("") {
		piles[fmt.Sprint(pile.Kind, " .", strings.TrimPrefix(pile.Path, l.root))] += pile.Bytes
	}
	return piles
}

func (l *lake) summary() warehouse.OtherBytes {
	return servertest.Get[warehouse.OtherBytes](l.api, "/other-bytes?from=2026-04-01")
}

func (l *lake) kind(kind survey.Kind) warehouse.OtherBytesKind {
	for _, group := range l.summary().Kinds {
		if group.Kind == kind {
			return group
		}
	}
	l.Fatalf("no kind %s", kind)
	return warehouse.OtherBytesKind{}
}

// daily returns all piles' bytes at the end of each day from the first of April.
func (l *lake) daily() []int64 {
	kinds := l.summary().Kinds
	bytes := make([]int64, len(kinds[0].Points))
	for _, kind := range kinds {
		for i, point := range kind.Points {
			bytes[i] += point.Bytes
		}
	}
	return bytes
}
