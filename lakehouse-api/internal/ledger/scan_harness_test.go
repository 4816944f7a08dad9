package ledger_test

import (
	"context"
	"errors"
	"io/fs"
	"log/slog"
	"maps"
	"os"
	"path/filepath"
	"slices"
	"sync"
	"sync/atomic"
	"time"

	"github.com/stretchr/testify/require"
	"gorm.io/gorm"

	"lakehouse/api/internal/catalogs"
	"lakehouse/api/internal/jobs"
	"lakehouse/api/internal/ledger"
	"lakehouse/api/internal/scans"
	"lakehouse/common/cost"
	"lakehouse/common/storage"
	"lakehouse/common/tablegen"
)

// scanning runs the real scanner on a lake, without the job queue.
type scanning struct {
	*lake
	// walk, if set, stands between the scanner and each listing.
	walk func(folder string, visit storage.Visitor, list func(storage.Visitor) error) error
	// down is a catalog that cannot be opened.
	down     string
	piles    scans.Warehouse
	sweeping atomic.Bool
	jobs     atomic.Int64
	mutex    sync.Mutex
}

func (s *scanning) Connect(_ context.Context, name string) (catalogs.Connection, error) {
	if name == s.down {
		return catalogs.Connection{}, errors.New("the catalog is down")
	}
	s.mutex.Lock()
	defer s.mutex.Unlock()
	source := s.source(name)
	return catalogs.Connection{Catalog: source.Catalog, Store: walkedStore{source.Store, s}, PathMap: source.PathMap}, nil
}

func (*scanning) ScanTable(context.Context, string, jobs.Subject) (jobs.Job, error) {
	return jobs.Job{}, errors.ErrUnsupported
}

func (s *scanning) Activity(context.Context, string) (activity jobs.Activity, _ error) {
	if s.sweeping.Load() {
		activity.Active = &jobs.Job{State: jobs.Running}
	}
	return activity, nil
}

type walkedStore struct {
	storage.Store
	scanning *scanning
}

func (s walkedStore) Walk(ctx context.Context, folder string, scope storage.Scope, visit storage.Visitor) error {
	list := func(visit storage.Visitor) error { return s.Store.Walk(ctx, folder, scope, visit) }
	if s.scanning.walk == nil {
		return list(visit)
	}
	return s.scanning.walk(folder, visit, list)
}

func (s *scanning) run(ctx context.Context, job jobs.Job) (progress jobs.Progress, err error) {
	if job.ID == 0 {
		job.ID = s.jobs.Add(1)
	}
	scanner := scans.New(s.ledger, s, s.sweeper(), s, slog.New(slog.DiscardHandler))
	scanner.Warehouse = s.piles
	err = scanner.Handle(ctx, job, func(p jobs.Progress) { progress = p })
	return progress, err
}

func (s *scanning) tryScan(name string) error {
	table := s.table(name)
	_, err := s.run(s.Context(), jobs.Job{Catalog: table.Catalog, Table: &jobs.Subject{ID: table.ID}})
	return err
}

func (s *scanning) scan(name string) ledger.Scan {
	s.Helper()
	require.NoError(s, s.tryScan(name))
	return s.lastScan(name)
}

func (s *scanning) scanAll() jobs.Progress {
	s.Helper()
	progress, err := s.run(s.Context(), jobs.Job{Catalog: "prod"})
	require.NoError(s, err)
	require.Empty(s, progress.Failures)
	return progress
}

func (s *scanning) lastScan(name string) ledger.Scan {
	s.Helper()
	scan := list[ledger.Scan](s.lake, "/tables/%d/scans", s.table(name).ID)[0]
	b := scan.Bytes
	require.Equal(s, scan.ListedBytes, b.Live+b.Pinned+b.History+b.Metadata+b.Orphan)
	return scan
}

// plant makes a sparse file.
func (l *lake) plant(path string, size int64, modified time.Time) string {
	require.NoError(l, os.MkdirAll(filepath.Dir(path), 0o750))
	require.NoError(l, os.WriteFile(path, nil, 0o600))
	require.NoError(l, os.Truncate(path, size))
	require.NoError(l, os.Chtimes(path, modified, modified))
	return path
}

// materialize gives a table's data files a body, and dates what is new in its folder by the lake's clock.
func (l *lake) materialize(table *tablegen.Table) {
	for _, snapshot := range table.Snapshots() {
		for _, file := range snapshot.Files() {
			if storage.Scheme(file.Path) == "file" && !exists(file.Path) {
				l.plant(file.Path, file.Size, l.now)
			}
		}
	}
	for path, info := range l.onDisk(table.Location()) {
		if time.Since(info.ModTime()).Abs() < 10*time.Minute {
			require.NoError(l, os.Chtimes(path, l.now, l.now))
		}
	}
}

// load appends files that are really there.
func (l *lake) load(table *tablegen.Table, summary map[string]string, files ...tablegen.File) []tablegen.File {
	added := l.append(table, summary, files...).Added
	l.materialize(table)
	return added
}

// expireKeepingFiles is an expiry whose deletes never ran.
func (l *lake) expireKeepingFiles(table *tablegen.Table, keep func(path string) bool, ids ...int64) {
	before := l.onDisk(table.Location())
	require.NoError(l, table.Expire(l.now, ids...))
	for _, path := range slices.Sorted(maps.Keys(before)) {
		if !exists(path) && keep(path) {
			l.plant(path, before[path].Size(), before[path].ModTime())
		}
	}
	l.materialize(table)
}

func (l *lake) onDisk(folder string) map[string]fs.FileInfo {
	files := map[string]fs.FileInfo{}
	require.NoError(l, filepath.Walk(folder, func(path string, info fs.FileInfo, err error) error {
		if err == nil && !info.IsDir() {
			files[path] = info
		}
		return err
	}))
	return files
}

func (l *lake) closeMonth(first string) {
	month, err := cost.ParseDay(first)
	require.NoError(l, err)
	require.NoError(l, l.db.Write(l.Context(), func(tx *gorm.DB) error {
		return tx.Exec("INSERT INTO closed_months (month) VALUES (?)", month).Error
	}))
}

func (l *lake) orphanBytes() int64 { return l.held("group_by=class")["orphan"] }

// orphanCost is what orphans cost in April 2026, where 1 GiB for 30 days is 0.023.
func (l *lake) orphanCost() string {
	return l.costs("from=2026-04-01&to=2026-05-01&class=orphan").Total
}
