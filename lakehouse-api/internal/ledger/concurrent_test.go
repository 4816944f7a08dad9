package ledger_test

import (
	"fmt"
	"slices"
	"sync"
	"testing"
	"time"

	"github.com/stretchr/testify/assert"
	"github.com/stretchr/testify/require"
	"gorm.io/gorm"

	"lakehouse/api/internal/collector"
	"lakehouse/api/internal/database/databasetest"
	"lakehouse/api/internal/ledger"
	"lakehouse/common/tablegen"
)

func (l *lake) sweepAtOnce(catalogs ...string) {
	var sweeps sync.WaitGroup
	var sources []collector.Source
	for _, name := range catalogs {
		sources = append(sources, l.source(name))
	}
	for _, source := range sources {
		sweeps.Go(func() {
			progress, err := l.sweeper().Sweep(l.Context(), source, collector.Options{}, nil)
			assert.NoError(l, err)
			assert.Empty(l, progress.Failures)
			assert.NoError(l, source.Catalog.Close())
		})
	}
	sweeps.Wait()
}

// Pairs of tables share a file, are registered twice, and meet the same new writers in opposite orders.
func TestCatalogsThatAreSweptAtOnceCountEverythingOnce(t *testing.T) {
	const pairs, rounds = 6, 3
	l := utcLake(t)
	var tables [pairs][2]*tablegen.Table
	for i := range tables {
		tables[i] = [2]*tablegen.Table{l.create(fmt.Sprint("prod.db.t", i)), l.create(fmt.Sprint("other.db.t", i))}
		l.names[fmt.Sprint("other.db.a_twin", i)], l.names[fmt.Sprint("prod.db.a_twin", i)] = tables[i][0], tables[i][1]
	}
	for round := range rounds {
		writers := []string{fmt.Sprint("first", round), fmt.Sprint("second", round)}
		for i, pair := range tables {
			shared := file("a", 1000)
			shared.Path = fmt.Sprintf("s3://bucket/imports%d-%d/0.parquet", round, i)
			for _, table := range pair {
				l.tick()
				l.append(table, spark(writers[0], "1"), shared)
				l.append(table, spark(writers[1], "1"), file("a", 1))
				slices.Reverse(writers)
			}
		}
		l.sweepAtOnce("prod", "other")

		require.Equal(t, map[string]int64{"live": int64((round + 1) * pairs * 1002)}, l.held("group_by=class&class=live"))
		for _, name := range writers {
			found := list[ledger.Writer](l, "/writers?q=%s", name)
			require.Len(t, found, 1)
			require.EqualValues(t, 2*pairs, found[0].Commits)
		}
	}
	requireSameTotals(l)
}

func TestATableCommitsWhileAnotherIsInItsLastTransaction(t *testing.T) {
	databasetest.NeedPostgres(t)
	l := utcLake(t)
	held, free := l.create("prod.db.held"), l.create("other.db.free")
	l.append(held, spark("job", "1"), file("a", 1))
	l.sweep()
	l.append(held, spark("job", "1"), file("a", 1))
	l.append(free, spark("job", "1"), file("a", 5))
	sighting := l.sighting("prod.db.held")

	recorded := make(chan error, 1)
	require.NoError(t, l.db.Write(t.Context(), func(tx *gorm.DB) error {
		require.NoError(t, tx.Exec("SELECT 1 FROM table_details FOR UPDATE").Error)
		go func() {
			_, err := l.ledger.Record(t.Context(), sighting)
			recorded <- err
		}()
		require.Eventually(t, func() bool { return databasetest.LockWaits(t, l.db) == 1 }, time.Minute, 10*time.Millisecond)
		l.sweepCatalog("other")
		require.Equal(t, []int64{1, 5}, []int64{l.table("prod.db.held").Bytes.Live, l.table("other.db.free").Bytes.Live})
		return nil
	}))
	require.NoError(t, <-recorded)
	require.EqualValues(t, 2, l.table("prod.db.held").Bytes.Live)
}

func TestTwoTablesThatCommitTheSameFileTogetherSeeEachOther(t *testing.T) {
	databasetest.NeedPostgres(t)
	l := utcLake(t)
	shared := file("a", 500)
	shared.Path = "s3://bucket/imports/0.parquet"
	l.append(l.create("prod.db.a"), nil, shared)
	l.append(l.create("other.db.b"), nil, shared)
	// Each update stops at its commit, having looked for its neighbours, until the gate opens.
	require.NoError(t, l.db.Write(t.Context(), func(tx *gorm.DB) error {
		return tx.Exec(`
			CREATE FUNCTION gate() RETURNS trigger LANGUAGE plpgsql AS $$ BEGIN PERFORM pg_advisory_xact_lock_shared(1); RETURN NULL; END $$;
			CREATE CONSTRAINT TRIGGER gate AFTER INSERT ON table_folders INITIALLY DEFERRED FOR EACH ROW EXECUTE FUNCTION gate()`).Error
	}))
	var sweeps sync.WaitGroup
	require.NoError(t, l.db.Write(t.Context(), func(tx *gorm.DB) error {
		require.NoError(t, tx.Exec("SELECT pg_advisory_xact_lock(1)").Error)
		sweeps.Go(func() { l.sweepAtOnce("prod", "other") })
		assert.Eventually(t, func() bool { return databasetest.LockWaits(t, l.db) == 2 }, time.Minute, 10*time.Millisecond)
		return nil
	}))
	sweeps.Wait()
	require.Equal(t, map[string]int64{"live": 500}, l.held("group_by=class&class=live"))
}
