package database_test

import (
	"errors"
	"fmt"
	"slices"
	"strings"
	"testing"
	"time"

	"github.com/stretchr/testify/assert"
	"github.com/stretchr/testify/require"
	"gorm.io/gorm"

	"lakehouse/api/internal/database"
	"lakehouse/api/internal/database/databasetest"
)

// The sizes take each of PostgreSQL's ways: a pipeline, COPY, COPY with a merge, and several batches.
func TestLoadsOfAnySizeKeepAnyTextAndAddUpOnConflict(t *testing.T) {
	odd := []string{"", "nul\x00", "\xff\xfe", "\U0010FE00", "\U0010FFFF", "tab\t\\N\n'?", "数据\xe6\x95"}
	for _, count := range []int{len(odd), 100, 21_000} {
		db := databasetest.New(t)
		want := map[string]int64{}
		rows := func(add func(...any)) {
			for i := range count {
				name := odd[i%len(odd)] + fmt.Sprint(i)
				want[name] += 1 << 40
				add(name, int64(1<<40))
			}
		}
		into := database.Insert{Table: "catalog_listings", Columns: "catalog, listed_ms"}
		merging := into
		merging.OnConflict = "ON CONFLICT (catalog) DO UPDATE SET listed_ms = catalog_listings.listed_ms + excluded.listed_ms"
		require.NoError(t, db.Write(t.Context(), func(tx *gorm.DB) error {
			return errors.Join(database.Load(tx, into, rows), database.Load(tx, merging, rows))
		}))

		got := map[string]int64{}
		var name string
		var ms int64
		require.NoError(t, database.EachRow(db.Read(t.Context()).Table("catalog_listings"), []any{&name, &ms}, func() error {
			got[name] = ms
			return nil
		}))
		require.Equal(t, want, got)
		var matches []string
		require.NoError(t, db.Read(t.Context()).Table("catalog_listings").Where("catalog = ?", "nul\x001").
			Scopes(database.Containing("catalog", "\x001")).Pluck("catalog", &matches).Error)
		assert.Equal(t, []string{"nul\x001"}, matches)
		assert.Error(t, db.Write(t.Context(), func(tx *gorm.DB) error { return database.Load(tx, into, rows) }), "the keys are taken")
	}
}

func TestKeysAreShortAndDistinct(t *testing.T) {
	long := strings.Repeat("x", 10_000)
	assert.NotEqual(t, database.Key(long+"a"), database.Key(long+"b"))
	assert.NotEqual(t, database.Key(long), database.Key(database.Key(long)))
	assert.Less(t, len(database.Key(long)), 600)
}

func TestPostgresLoadsByCopy(t *testing.T) {
	databasetest.NeedPostgres(t)
	db := databasetest.New(t)
	require.NoError(t, exec(t, db, "ALTER TABLE signing_keys ADD statement TEXT DEFAULT current_query()"))
	require.NoError(t, db.Write(t.Context(), func(tx *gorm.DB) error {
		return database.Load(tx, database.Insert{Table: "signing_keys", Columns: "secret"}, func(add func(...any)) {
			for range 100 {
				add("x")
			}
		})
	}))
	assert.Equal(t, []string{"copy"}, lines(t, db, "SELECT DISTINCT lower(left(statement, 4)) FROM signing_keys"))
}

// BenchmarkLoad writes the same partitions in each way in turn, so that all meet the same machine.
func BenchmarkLoad(b *testing.B) {
	databasetest.NeedPostgres(b)
	const count = 50_000
	into := database.Insert{Table: "partitions", Columns: "table_id, id, identity, spec_id, name, search_name, live_bytes"}
	merging := database.Insert{Table: into.Table, Columns: into.Columns, OnConflict: "ON CONFLICT (table_id, id) DO UPDATE SET live_bytes = excluded.live_bytes"}
	insert := "INSERT INTO partitions (" + into.Columns + ") VALUES (?, ?, ?, ?, ?, ?, ?)"
	rows := func(add func(...any)) {
		for i := range int64(count) {
			name := fmt.Sprint("hour=", i)
			add(int64(1), i, name, int64(0), name, name, i<<20)
		}
	}
	ways := []struct {
		name  string
		write func(tx *gorm.DB) error
	}{
		{"row-by-row", func(tx *gorm.DB) (err error) {
			rows(func(values ...any) { err = errors.Join(err, tx.Exec(insert, values...).Error) })
			return err
		}},
		{"pipelined", func(tx *gorm.DB) error { return database.Repeat(tx, insert, rows) }},
		{"copy-and-merge", func(tx *gorm.DB) error { return database.Load(tx, merging, rows) }},
		{"copy", func(tx *gorm.DB) error { return database.Load(tx, into, rows) }},
	}
	db := databasetest.New(b)
	run := func(statement string) {
		require.NoError(b, db.Write(b.Context(), func(tx *gorm.DB) error { return tx.Exec(statement).Error }))
	}
	run("INSERT INTO tables (catalog, namespace, name, full_name, search_name, state) VALUES ('', '', '', '', '', 'active')")
	seconds := make([][]float64, len(ways))
	for b.Loop() {
		for i, way := range ways {
			run("TRUNCATE partitions")
			started := time.Now()
			require.NoError(b, db.Write(b.Context(), way.write))
			seconds[i] = append(seconds[i], time.Since(started).Seconds())
			var stored int64
			require.NoError(b, db.Read(b.Context()).Table("partitions").Count(&stored).Error)
			require.EqualValues(b, count, stored)
		}
	}
	median := func(way int) float64 { return slices.Sorted(slices.Values(seconds[way]))[len(seconds[way])/2] }
	for i, way := range ways {
		b.ReportMetric(count/median(i), way.name+"-rows/s")
	}
	b.ReportMetric(median(0)/median(len(ways)-1), "copy-speedup")
}
