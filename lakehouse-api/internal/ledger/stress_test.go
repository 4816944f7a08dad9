package ledger_test

import (
	"fmt"
	"math/rand/v2"
	"sync"
	"testing"

	"github.com/stretchr/testify/assert"
	"github.com/stretchr/testify/require"

	"lakehouse/api/internal/billing"
	"lakehouse/api/internal/collector"
	"lakehouse/common/tablegen"
)

// Some tables have so many folders and new writers that they lock the whole kind.
func TestSweepsRemovalsAndSettingsAtOnceNeitherDeadlockNorMiscount(t *testing.T) {
	l := utcLake(t)
	l.exec(`INSERT INTO iceberg_namespace_properties VALUES ('gone', 'db', 'exists', 'true')`)
	var tables []*tablegen.Table
	for i := range 4 {
		for _, c := range []string{"prod", "other", "gone"} {
			tables = append(tables, l.create(fmt.Sprint(c, ".db.t", i)))
		}
		l.names[fmt.Sprint("gone.db.twin", i)] = tables[3*i]
	}
	want := int64(0)
	for round := range 2 {
		kept := map[int]bool{}
		for i, table := range tables {
			for _, n := range rand.Perm(24)[:[]int{2, 20}[i%2]] {
				shared := file("a", 1000)
				shared.Path = fmt.Sprintf("s3://bucket/i%d-%d/0.parquet", round, n)
				l.tick()
				l.append(table, spark(fmt.Sprint("w", round, "-", n), "1"), shared)
				if i%3 != 2 {
					kept[n] = true
				}
			}
		}
		want += int64(1000 * len(kept))
		l.tick()
		sources := []collector.Source{l.source("prod"), l.source("other"), l.source("gone")}
		var all sync.WaitGroup
		for _, source := range sources {
			all.Go(func() {
				progress, err := l.sweeper().Sweep(t.Context(), source, collector.Options{}, nil)
				assert.NoError(t, err)
				assert.Empty(t, progress.Failures)
				assert.NoError(t, source.Catalog.Close())
				if source.Name == "gone" {
					for range 3 {
						all.Go(func() { assert.NoError(t, l.ledger.Untrack(t.Context(), "gone")) })
					}
				}
			})
		}
		all.Go(func() {
			for range 10 {
				_, err := billing.Open(t.Context(), l.db, billing.Config{})
				assert.NoError(t, err)
			}
		})
		all.Wait()
		require.Equal(t, map[string]int64{"live": want}, l.held("group_by=class&class=live"))
	}
}
