package demo

import (
	"context"
	"maps"
	"os"
	"path/filepath"
	"runtime"
	"slices"
	"strings"
	"time"

	"golang.org/x/sync/errgroup"

	"lakehouse/common/tablegen"
)

// The sample catalogs.
const (
	ingestCatalog    = "ingest"
	analyticsCatalog = "analytics"
)

const seed = 1

// Snapshots expire in every table at the same hour, so that the same sweeps serve them all.
const (
	expiryPeriod = 3 * day
	firstExpiry  = 2*expiryPeriod + 4*time.Hour
)

// lake is the sample lakehouse while it is written.
type lake struct {
	dir        string
	start, end time.Time
	stories    []*story
}

func newLake(dir string, now time.Time, all map[string]func(*story)) *lake {
	l := &lake{dir: dir, start: now.UTC().Truncate(day).Add(-historyLength), end: now}
	for _, name := range slices.Sorted(maps.Keys(all)) {
		l.stories = append(l.stories, newStory(l, name, all[name]))
	}
	return l
}

func warehouseDir(lakeDir, catalog string) string { return filepath.Join(lakeDir, catalog) }

// place says where a table goes, and how its catalog names metadata files.
func (l *lake) place(catalog, name string) (string, tablegen.Layout) {
	if catalog == ingestCatalog {
		return filepath.Join(warehouseDir(l.dir, catalog), strings.ReplaceAll(name, ".", "/")), tablegen.Hadoop
	}
	namespace, table := splitName(name)
	return filepath.Join(warehouseDir(l.dir, catalog), namespace+".db", table), tablegen.Metastore
}

func splitName(name string) (namespace, table string) {
	dot := strings.LastIndex(name, ".")
	return name[:dot], name[dot+1:]
}

// write plays the stories to the end, and pauses for sweep at each moment when
// the collector should look. The ledger only remembers the commits that it saw.
func (l *lake) write(ctx context.Context, sweep func(moment time.Time) error) error {
	if err := os.MkdirAll(l.dir, 0o750); err != nil {
		return err
	}
	views, err := l.writeViews()
	if err != nil {
		return err
	}
	for _, moment := range l.sweepMoments() {
		group, groupCtx := errgroup.WithContext(ctx)
		group.SetLimit(runtime.GOMAXPROCS(0))
		for _, s := range l.stories {
			group.Go(func() error {
				if err := groupCtx.Err(); err != nil {
					return err
				}
				return s.playUntil(moment)
			})
		}
		if err := group.Wait(); err != nil {
			return err
		}
		if err := writeSQLCatalog(ctx, catalogFile(l.dir), l.tables(), views); err != nil {
			return err
		}
		if err := sweep(moment); err != nil {
			return err
		}
	}
	return nil
}

func (l *lake) sweepMoments() []time.Time {
	var offsets []time.Duration
	for _, s := range l.stories {
		offsets = append(offsets, s.sweeps...)
	}
	slices.Sort(offsets)
	var moments []time.Time
	for _, offset := range slices.Compact(offsets) {
		if moment := l.start.Add(offset); moment.Before(l.end) {
			moments = append(moments, moment)
		}
	}
	return append(moments, l.end)
}

// tables returns those that are in their catalogs at present.
func (l *lake) tables() []*table {
	var tables []*table
	for _, s := range l.stories {
		for _, t := range s.tables {
			if t.exists() {
				tables = append(tables, t)
			}
		}
	}
	return tables
}
