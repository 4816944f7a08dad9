package ledger_test

import (
	"context"
	"errors"
	"io"
	"math/rand/v2"
	"os"
	"sync"
	"testing"
	"time"

	"github.com/stretchr/testify/require"

	"lakehouse/api/internal/collector"
	"lakehouse/api/internal/ledger"
	"lakehouse/common/catalog"
	"lakehouse/common/storage"
	"lakehouse/common/tablegen"
)

var errOutage = errors.New("503 Slow Down")

// beforeOpen runs a function just before one path is opened.
type beforeOpen struct {
	storage.Store
	path string
	run  func(context.Context)
}

func (s beforeOpen) Open(ctx context.Context, path string) (io.ReadCloser, error) {
	if path == s.path {
		s.run(ctx)
	}
	return s.Store.Open(ctx, path)
}

type failingStat struct{ storage.Store }

func (failingStat) Stat(context.Context, string) (storage.Object, error) {
	return storage.Object{}, errOutage
}

// cutListing lists nothing, with or without saying so.
type cutListing struct {
	catalog.Catalog
	err error
}

func (c cutListing) List(context.Context) (catalog.Listing, error) { return catalog.Listing{}, c.err }

func randomBytes(seed uint64, count int) []byte {
	data := make([]byte, count)
	_, _ = rand.NewChaCha8([32]byte{byte(seed), byte(seed >> 8)}).Read(data)
	return data
}

// spoil replaces a file, or with nil removes it, until the function it returns is called.
func (l *lake) spoil(path string, with func(original []byte) []byte) (restore func()) {
	original, err := os.ReadFile(path)
	require.NoError(l, err)
	require.NoError(l, os.Remove(path))
	if with != nil {
		require.NoError(l, os.WriteFile(path, with(original), 0o600))
	}
	return func() { require.NoError(l, os.WriteFile(path, original, 0o600)) }
}

func half(data []byte) []byte { return data[:len(data)/2] }

func TestABadMetadataFileFailsOnlyItsTableAndLosesNothing(t *testing.T) {
	for cause, damage := range map[string]func([]byte) []byte{
		"is missing": nil, "cut short": half, "is empty": func([]byte) []byte { return nil },
		"not JSON": func([]byte) []byte { return []byte("<html>") },
	} {
		t.Run(cause, func(t *testing.T) {
			l := utcLake(t)
			bad, good := l.create("prod.db.bad"), l.create("prod.db.good")
			l.append(bad, nil, file("a", 100))
			l.sweep()
			l.tick()
			l.append(bad, nil, file("a", 20))
			l.append(good, nil, file("a", 3))
			restore := l.spoil(bad.Version().Path, damage)
			l.point("prod.db.unread", bad.Location()+"/metadata/nothing.metadata.json")

			progress, err := l.trySweep("prod", collector.Options{})
			require.NoError(t, err)
			require.Equal(t, []int{3, 1, 2, 0}, []int{progress.Done, progress.Changed, progress.Failed, progress.Dropped})
			stale := l.table("prod.db.bad")
			require.Equal(t, collector.Failure{Table: "db.bad", Message: stale.Problem}, progress.Failures[0])
			for _, part := range []string{cause, bad.Version().Path, "Restore it"} {
				require.Contains(t, stale.Problem, part)
			}
			require.Equal(t, []int64{100, 3}, []int64{stale.Bytes.Live, l.table("prod.db.good").Bytes.Live})
			require.Equal(t, "pending", l.table("prod.db.unread").State)
			require.Len(t, list[ledger.Table](l, "/tables?state=troubled"), 2)

			require.True(t, l.costs("from=2026-04-01&table=%d", stale.ID).Groups[0].Points[0].Incomplete)

			restore()
			l.drop("prod.db.unread")
			l.sweep()
			require.False(t, l.costs("from=2026-04-01&table=%d", stale.ID).Groups[0].Points[0].Incomplete)
			require.EqualValues(t, 120, l.table("prod.db.bad").Bytes.Live)
			require.Empty(t, list[ledger.Table](l, "/tables?state=troubled"))
			require.Len(t, list[ledger.Table](l, "/tables?state=all"), 2)
		})
	}
}

func TestAnOutageIsNotTakenForAMissingManifest(t *testing.T) {
	l := utcLake(t)
	table := l.create("prod.db.t")
	l.append(table, nil, file("a", 100))
	l.sweep()
	l.tick()
	l.store.Fail(l.append(table, nil, file("a", 20)).Manifests[0].Path, errOutage)
	progress, err := l.trySweep("prod", collector.Options{})
	require.NoError(t, err)
	require.Contains(t, progress.Failures[0].Message, errOutage.Error())
	stale := l.table("prod.db.t")
	require.Equal(t, []any{false, int64(100), int64(1)}, []any{stale.Incomplete, stale.Bytes.Live, stale.Snapshots})
}

func TestARestoredManifestIsChargedFromItsCommit(t *testing.T) {
	for cause, damage := range map[string]func([]byte) []byte{"is missing": nil, "is damaged": half} {
		t.Run(cause, func(t *testing.T) {
			l := utcLake(t)
			table := l.create("prod.db.t")
			l.append(table, spark("first", "1"), file("a", 720*gib))
			l.sweep()
			l.later(24 * time.Hour)
			manifest := l.append(table, spark("second", "2"), file("a", 1440*gib)).Manifests[0].Path
			restore := l.spoil(manifest, damage)
			l.later(24 * time.Hour)
			l.append(table, spark("first", "3"), file("a", 720*gib))
			require.Equal(t, 1, l.sweep().Incomplete)

			incomplete := l.table("prod.db.t")
			require.Equal(t, []any{true, int64(2), int64(1440 * gib)}, []any{incomplete.Incomplete, incomplete.UnreadableSnapshots, incomplete.Bytes.Live})
			require.Contains(t, incomplete.Warnings[0], manifest+" "+cause)
			points := l.costs("from=2026-04-01").Groups[0].Points
			require.Equal(t, []bool{false, true, true}, []bool{points[0].Incomplete, points[1].Incomplete, points[2].Incomplete})

			// A scheduled sweep looks again only after a while.
			restore()
			_, err := l.trySweep("prod", collector.Options{})
			require.NoError(t, err)
			require.Empty(t, l.store.Opens())
			l.later(24 * time.Hour)
			_, err = l.trySweep("prod", collector.Options{})
			require.NoError(t, err)

			(&oracle{l: l}).requireLedgerAgrees("prod.db.t")
			live := l.costs("from=2026-04-01&to=2026-04-04&class=live").Groups[0]
			require.Equal(t, []string{"0.552", "1.656", "2.208"}, pointCosts(live))
			require.False(t, live.Points[1].Incomplete)
			require.Equal(t, map[string]int64{"first": 1440 * gib, "second": 1440 * gib}, l.liveByWriter())
			require.Equal(t, []any{int64(1440 * gib), ""}, []any{l.commits("prod.db.t")[1].AddedBytes, l.commits("prod.db.t")[1].Problem})
		})
	}
}

func TestWhatAnUnreadableSnapshotMightReachIsNotReleased(t *testing.T) {
	l := utcLake(t)
	table := l.create("prod.db.t")
	first := l.append(table, nil, file("a", 100))
	l.tick()
	unreadable := l.append(table, nil, file("a", 20))
	restore := l.spoil(unreadable.ManifestList.Path, nil)
	l.tick()
	later := l.overwrite(table, tablegen.Overwrite, nil, file("a", 3))
	l.tick()
	l.overwrite(table, tablegen.Overwrite, nil, file("a", 4000))
	l.sweep()
	require.NoError(t, table.Expire(l.tick(), first.ID, later.ID))
	l.sweep()
	require.EqualValues(t, 100, l.table("prod.db.t").Bytes.History, "the file added after it is released")

	restore()
	require.NoError(t, table.Expire(l.tick(), unreadable.ID))
	l.sweep()
	(&oracle{l: l}).requireLedgerAgrees("prod.db.t")
	require.True(t, l.costs("from=2026-04-01").Groups[0].Points[0].Incomplete, "the day stays marked")
}

func TestAnExpiryThatRacesTheSweepLeavesNothingUnreadable(t *testing.T) {
	l := utcLake(t)
	table := l.create("prod.db.t")
	first := l.append(table, nil, file("a", 100))
	l.tick()
	l.overwrite(table, tablegen.Overwrite, nil, file("a", 20))
	source := l.source("prod")
	defer func() { require.NoError(t, source.Catalog.Close()) }()
	expire := sync.OnceFunc(func() {
		l.expireAll(table)
		l.register("prod.db.t", table.Version().Path)
	})
	source.Store = beforeOpen{l.store, first.ManifestList.Path, func(context.Context) { expire() }}
	progress, err := l.sweeper().Sweep(t.Context(), source, collector.Options{}, nil)
	require.NoError(t, err)
	require.Equal(t, collector.Progress{Total: 1, Done: 1, Changed: 1}, progress)
	(&oracle{l: l}).requireLedgerAgrees("prod.db.t")
}

func TestAListingThatFailsOrMissesATableDropsNothing(t *testing.T) {
	l := utcLake(t)
	l.append(l.create("prod.db.kept"), nil, file("a", 100))
	l.create("prod.db.gone")
	l.sweep()
	l.drop("prod.db.gone")

	l.wrap = func(c catalog.Catalog) catalog.Catalog { return cutListing{c, errOutage} }
	_, err := l.trySweep("prod", collector.Options{})
	require.ErrorIs(t, err, errOutage)
	require.Len(t, list[ledger.Table](l, "/tables"), 2)

	l.wrap = func(c catalog.Catalog) catalog.Catalog { return cutListing{c, nil} }
	require.Equal(t, 1, l.sweep().Dropped)
	require.Equal(t, "active", l.table("prod.db.kept").State)
}

func TestACancelledSweepMarksNoTable(t *testing.T) {
	l := utcLake(t)
	table := l.create("prod.db.t")
	l.sweep()
	snapshot := l.append(table, nil, file("a", 100))
	source := l.source("prod")
	defer func() { require.NoError(t, source.Catalog.Close()) }()
	ctx, cancel := context.WithCancel(t.Context())
	source.Store = beforeOpen{l.store, snapshot.Manifests[0].Path, func(context.Context) { cancel() }}
	_, err := l.sweeper().Sweep(ctx, source, collector.Options{}, nil)
	require.ErrorIs(t, err, context.Canceled)
	untouched := l.table("prod.db.t")
	require.Equal(t, []any{"active", "", int64(0)}, []any{untouched.State, untouched.Problem, untouched.Snapshots})
}

func TestAPanicFailsOnlyItsTable(t *testing.T) {
	l := utcLake(t)
	inMetadata, inManifest := l.create("prod.db.a"), l.append(l.create("prod.db.b"), nil, file("a", 1))
	l.create("prod.db.c")
	source := l.source("prod")
	defer func() { require.NoError(t, source.Catalog.Close()) }()
	for _, path := range []string{inMetadata.Version().Path, inManifest.Manifests[0].Path} {
		source.Store = beforeOpen{source.Store, path, func(context.Context) { panic("boom") }}
	}
	progress, err := l.sweeper().Sweep(t.Context(), source, collector.Options{}, nil)
	require.NoError(t, err)
	require.Equal(t, []int{1, 2}, []int{progress.Changed, progress.Failed})
	require.Contains(t, l.table("prod.db.b").Problem, "boom")
}
