package ledger_test

import (
	"context"
	"fmt"
	"io"
	"strings"
	"sync/atomic"
	"testing"
	"time"

	"github.com/stretchr/testify/require"

	"lakehouse/api/internal/collector"
	"lakehouse/api/internal/ledger"
	"lakehouse/common/catalog"
	"lakehouse/common/fault"
	"lakehouse/common/storage"
)

var errSilent = fault.New(fault.Unreachable, "check uri", "the server did not answer within 30s")

// dyingCatalog lists its first tables without pointers, and answers nothing more.
type dyingCatalog struct {
	catalog.Catalog
	lists   int
	listErr error
	asked   *atomic.Int32
}

func (c dyingCatalog) List(ctx context.Context) (catalog.Listing, error) {
	listing, _ := c.Catalog.List(ctx)
	listing.Tables = listing.Tables[:c.lists]
	for i := range listing.Tables {
		if c.listErr == nil {
			listing.Tables[i].Pointer = catalog.Pointer{}
		}
	}
	return listing, c.listErr
}

func (c dyingCatalog) Current(context.Context, catalog.Name, catalog.Pointer) (catalog.Pointer, error) {
	c.asked.Add(1)
	return catalog.Pointer{}, errSilent
}

func (l *lake) outage() ledger.Outage {
	outages, err := l.ledger.Outages(l.Context())
	require.NoError(l, err)
	return outages["prod"]
}

func (l *lake) staleDays(name string) (days []string) {
	for _, point := range l.costs("from=2026-04-01&table=%d", l.table(name).ID).Groups[0].Points {
		if point.Incomplete {
			days = append(days, point.Date)
		}
	}
	return days
}

func TestACatalogThatDiesInMidListingLeavesTheRestStale(t *testing.T) {
	l := utcLake(t)
	for _, name := range []string{"prod.db.a", "prod.db.b"} {
		l.append(l.create(name), nil, file("a", 100))
	}
	l.later(24 * time.Hour)
	l.sweep()
	l.wrap = func(c catalog.Catalog) catalog.Catalog { return dyingCatalog{Catalog: c, lists: 1, listErr: errSilent} }
	firstFailure := l.later(time.Hour)
	for range 2 {
		progress, err := l.trySweep("prod", collector.Options{})
		require.ErrorIs(t, err, errSilent)
		require.Zero(t, progress.Dropped)
		l.later(12 * time.Hour)
	}
	require.Equal(t, ledger.Outage{Since: firstFailure, Reason: errSilent.Error()}, l.outage())
	require.Empty(t, l.table("prod.db.a").Problem)
	require.Equal(t, "its catalog could not be listed: "+errSilent.Error(), l.table("prod.db.b").Problem)
	require.Empty(t, l.staleDays("prod.db.a"))
	require.Equal(t, []string{"2026-04-02", "2026-04-03"}, l.staleDays("prod.db.b"))

	l.wrap = nil
	l.sweep()
	require.Zero(t, l.outage())
	require.Empty(t, l.staleDays("prod.db.b"))
	require.Empty(t, list[ledger.Table](l, "/tables?state=troubled"))
}

func TestACatalogThatHangsAfterListingIsNotAskedForEveryTable(t *testing.T) {
	for _, count := range []int{2, 120} {
		t.Run(fmt.Sprint(count, " tables"), func(t *testing.T) {
			l := utcLake(t)
			for i := range count {
				l.create(fmt.Sprintf("prod.db.t%03d", i))
			}
			l.sweep()
			var asked atomic.Int32
			// The last table is missing from a listing that seems whole, and its drop cannot be confirmed.
			l.wrap = func(c catalog.Catalog) catalog.Catalog {
				return dyingCatalog{Catalog: c, lists: count - 1, asked: &asked}
			}
			progress, err := l.trySweep("prod", collector.Options{})
			require.ErrorIs(t, err, errSilent)
			require.Equal(t, []int{count, 0}, []int{progress.Failed, progress.Dropped})
			require.LessOrEqual(t, asked.Load(), int32(40), "the requests in flight, and the failures that it takes to give up")
			require.Contains(t, l.outage().Reason, errSilent.Error())
			troubled := list[ledger.Table](l, "/tables?state=troubled&limit=1000")
			require.Len(t, troubled, count)
			for _, table := range troubled {
				require.Contains(t, table.Problem, errSilent.Error())
			}
		})
	}
}

// deadBucket stands before local disk, and fails every request for s3://dead.
type deadBucket struct {
	storage.Store
	asked *atomic.Int32
}

func (s deadBucket) Open(ctx context.Context, path string) (io.ReadCloser, error) {
	if !strings.HasPrefix(path, "s3://dead/") {
		return s.Store.Open(ctx, path)
	}
	s.asked.Add(1)
	return nil, errSilent
}

func TestADeadBucketDoesNotStopTheTablesElsewhere(t *testing.T) {
	l := utcLake(t)
	for i := range 60 {
		l.point(fmt.Sprintf("prod.a.t%d", i), fmt.Sprintf("s3://dead/t%d/metadata/v1.metadata.json", i))
	}
	l.append(l.create("prod.z.healthy"), nil, file("a", 100))
	var asked atomic.Int32
	source := l.source("prod")
	source.Store = deadBucket{source.Store, &asked}
	progress, err := l.sweeper().Sweep(t.Context(), source, collector.Options{}, nil)
	require.ErrorIs(t, err, errSilent)
	require.Equal(t, []int{60, 1}, []int{progress.Failed, progress.Changed})
	require.LessOrEqual(t, asked.Load(), int32(16))
	require.EqualValues(t, 100, l.table("prod.z.healthy").Bytes.Live)
}
