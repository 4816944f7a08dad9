package ledger_test

import (
	"bytes"
	"context"
	"encoding/json"
	"fmt"
	"math/rand/v2"
	"os"
	"testing"
	"time"

	"github.com/stretchr/testify/require"

	"lakehouse/api/internal/collector"
	"lakehouse/api/internal/ledger"
	"lakehouse/common/storage"
	"lakehouse/common/tablegen"
)

// edit changes a metadata file in place.
func (l *lake) edit(path string, change func(version map[string]any)) {
	data, err := os.ReadFile(path)
	require.NoError(l, err)
	var version map[string]any
	decoder := json.NewDecoder(bytes.NewReader(data))
	decoder.UseNumber()
	require.NoError(l, decoder.Decode(&version))
	change(version)
	data, err = json.Marshal(version)
	require.NoError(l, err)
	require.NoError(l, os.WriteFile(path, data, 0o600))
}

func TestAnExpiryThatIsNotLaterThanTheLastVersionStillReleases(t *testing.T) {
	for _, behind := range []time.Duration{0, 30 * time.Second} {
		t.Run(behind.String(), func(t *testing.T) {
			l := utcLake(t)
			table := l.create("prod.db.t")
			first := l.append(table, nil, file("a", 100))
			l.tick()
			l.overwrite(table, tablegen.Overwrite, nil, file("a", 1))
			l.sweep()
			require.NoError(t, table.Expire(l.now, first.ID))
			l.edit(table.Version().Path, func(version map[string]any) { version["last-updated-ms"] = l.now.Add(-behind).UnixMilli() })
			l.tick()
			l.sweep()
			require.Zero(t, l.table("prod.db.t").Bytes.History)
		})
	}
}

func TestAClockThatRunsAheadInventsNoRollback(t *testing.T) {
	for _, skew := range []time.Duration{3 * time.Minute, 8 * time.Hour} {
		t.Run(skew.String(), func(t *testing.T) {
			l := utcLake(t)
			table := l.create("prod.db.t")
			for range 6 {
				l.commit(table, tablegen.Commit{At: l.later(skew / 3).Add(skew), Add: []tablegen.File{file("a", 720*gib)}})
				l.sweep()
			}
			require.Equal(t, "0", l.costs("class=history").Total)
			require.Empty(t, list[ledger.Change](l, "/tables/%d/changes?kind=rollback", l.table("prod.db.t").ID))
		})
	}
}

func TestAPathWrittenAgainCountsOnceAtItsNewSize(t *testing.T) {
	for _, sweepsBetween := range []bool{true, false} {
		t.Run(fmt.Sprint("sweeps between: ", sweepsBetween), func(t *testing.T) {
			l := utcLake(t)
			table := l.create("prod.db.t")
			imported := file("a", 720*gib)
			imported.Path = "s3://bucket/hive/part=a/000000_0"
			first := l.append(table, spark("first", "1"), imported)
			if sweepsBetween {
				l.sweep()
			}
			l.later(day)
			l.overwrite(table, tablegen.Delete, nil)
			imported.Size, imported.Records = 1440*gib, 900
			l.append(table, spark("second", "2"), imported)
			l.sweep()
			got := l.table("prod.db.t")
			require.Equal(t, []int64{1440 * gib, 0, 900}, []int64{got.Bytes.Live, got.Bytes.History, got.Records})
			require.Equal(t, map[string]int64{"second": 1440 * gib}, l.liveByWriter())

			// The first snapshot's path now holds the second file.
			require.NoError(t, table.Rollback(l.later(day), first.ID))
			l.expireAll(table)
			l.sweep()
			l.later(day)
			l.overwrite(table, tablegen.Delete, nil)
			l.expireAll(table)
			l.sweep()
			l.later(day)
			require.Equal(t, []string{"0.552", "1.104", "1.104", "0"}, l.liveCosts(""))
			require.Zero(t, l.table("prod.db.t").Bytes.History)
		})
	}
}

func TestVersionsThatCameAndFellOffTheLogBetweenSweepsAreCharged(t *testing.T) {
	l := utcLake(t)
	table := l.create("prod.db.t", func(o *tablegen.Options) { o.Properties = map[string]string{tablegen.PreviousVersionsMax: "5"} })
	l.sweep()
	for _, commits := range []int{17, 6} {
		for range commits {
			l.tick()
			l.append(table, nil, file("a", 1))
		}
		l.sweep()
	}
	var stored int64
	for _, version := range table.UnloggedVersions() {
		stored += version.Size
	}
	require.Equal(t, stored, l.table("prod.db.t").EstimatedOrphanBytes)
	l.later(day)
	for query, quality := range map[string]string{"group_by=table": "with_orphans", "class=orphan": "estimated", "class=live": "exact"} {
		require.Equal(t, quality, l.csv("from=2026-04-02&" + query)[1][5], query)
	}
	(&oracle{l: l}).requireLedgerAgrees("prod.db.t")
}

// closedBucket refuses everything on S3.
type closedBucket struct{ storage.Store }

func (s closedBucket) Stat(ctx context.Context, path string) (storage.Object, error) {
	if storage.Scheme(path) == "s3" {
		return storage.Object{}, errOutage
	}
	return s.Store.Stat(ctx, path)
}

func TestALogThatNamesAClosedBucketDoesNotFailTheTable(t *testing.T) {
	l := utcLake(t)
	table := l.create("prod.db.t")
	l.append(table, nil, file("a", 100))
	l.edit(table.Version().Path, func(version map[string]any) {
		version["metadata-log"].([]any)[0].(map[string]any)["metadata-file"] = "s3://old/t/metadata/v1.metadata.json"
	})
	source := l.source("prod")
	defer func() { require.NoError(t, source.Catalog.Close()) }()
	source.Store = closedBucket{l.store}
	_, err := l.sweeper().Sweep(t.Context(), source, collector.Options{}, nil)
	require.NoError(t, err)
	require.EqualValues(t, 100, l.table("prod.db.t").Bytes.Live)
}

// Equal times, bad times, missing logs and lists, false parents and pointers
// that jump back leave no trace once the table is sound again.
func TestTheLedgerRecoversFromAnyOddVersion(t *testing.T) {
	eachSeed(t, 12, func(l *lake, seed uint64) {
		random := rand.New(rand.NewPCG(seed, 1))
		table := l.create("prod.db.t")
		for range 25 {
			written := len(table.Versions())
			l.later(time.Duration(random.IntN(3)) * time.Hour)
			switch choice := random.IntN(6); {
			case table.Current() == nil || choice < 2:
				l.append(table, nil, file("a", 10))
			case choice == 2:
				l.overwrite(table, tablegen.Replace, nil, file("a", 10))
			case choice == 3:
				l.expireAll(table)
			case choice == 4:
				require.NoError(l, table.SetTag(l.now, "x", table.Current().ID))
			default:
				require.NoError(l, table.Rollback(l.now, table.Snapshots()[0].ID))
			}
			versions := table.Versions()
			if random.IntN(2) == 0 && len(versions) > written {
				l.edit(table.Version().Path, func(version map[string]any) { makeOdd(version, random) })
			}
			l.point("prod.db.t", versions[max(len(versions)-1-random.IntN(5)/4*2, 0)].Path)
			l.sweep()
		}
		l.names["prod.db.t"] = table
		l.tick()
		l.append(table, nil, file("a", 1))
		l.sweep()
		(&oracle{l: l}).requireLedgerAgrees("prod.db.t")
		requireSameTotals(l)
	})
}

func makeOdd(version map[string]any, random *rand.Rand) {
	snapshots := version["snapshots"].([]any)
	one, other := snapshots[random.IntN(len(snapshots))].(map[string]any), snapshots[random.IntN(len(snapshots))].(map[string]any)
	oddities := []func(){
		func() { one["manifest-list"] = other["manifest-list"] },
		func() { one["manifest-list"] = one["manifest-list"].(string) + ".missing" },
		func() { one["parent-snapshot-id"] = other["snapshot-id"] },
		func() { one["timestamp-ms"] = []int64{0, -5, 1 << 62}[random.IntN(3)] },
		func() { version["snapshots"] = snapshots[:len(snapshots)-1] },
		func() { version["last-updated-ms"] = 0 },
		func() { delete(version, "snapshot-log") },
		func() { delete(version, "metadata-log") },
		func() { delete(one, "manifest-list") },
		func() { delete(one, "parent-snapshot-id") },
	}
	oddities[random.IntN(len(oddities))]()
}
