package warehouse_test

import (
	"fmt"
	"io/fs"
	"maps"
	"math/rand/v2"
	"os"
	"path/filepath"
	"slices"
	"testing"

	"github.com/stretchr/testify/require"

	"lakehouse/common/tablegen"
)

// Files come and go, folders turn into tables, and tables are dropped and taken up, while two
// catalogs scan one inside the other. Each day has one change, at midnight.
func TestTablesAndPilesNeverAddUpToMoreThanWasStored(t *testing.T) {
	for seed := range uint64(4) {
		t.Run(fmt.Sprint("seed ", seed), func(t *testing.T) {
			l, random := newLake(t), rand.New(rand.NewPCG(seed, 1))
			pick := func(names ...string) string { return names[random.IntN(len(names))] }
			tables, loose := map[string]*tablegen.Table{}, []string{l.put("seed", 1)}
			var stored []int64
			for step := range 25 {
				folder := pick("a", "a/b", "a/b/c", "a/d", "e")
				switch name := fmt.Sprint("outer.db.t", step); random.IntN(6) {
				case 0:
					tables[name], _ = l.table(fmt.Sprint(folder, "/t", step))
				case 1, 2:
					if len(tables) == 0 {
						break
					}
					if name = pick(slices.Sorted(maps.Keys(tables))...); l.tracked[name] == nil {
						l.tracked[name] = tables[name]
					} else {
						delete(l.tracked, name)
					}
					l.sweep("outer")
				case 3:
					require.NoError(t, os.RemoveAll(pick(loose...)))
				default:
					loose = append(loose, l.put(fmt.Sprint(folder, pick("/", "/_delta_log/", "/day=1/"), step), 1+random.Int64N(9000)))
				}
				stored = append(stored, l.onDisk())
				switch random.IntN(3) {
				case 0:
					l.scan("inner", "/a/b")
				case 1:
					l.scan("outer", "")
					require.Equal(t, stored[step], l.daily()[step]+l.chargedToTables(step), "on the day of a whole scan, day %d", step)
				}
				l.later(day)
			}
			l.scan("outer", "")
			for step, bytes := range l.daily()[:len(stored)] {
				require.GreaterOrEqual(t, bytes, int64(0))
				require.LessOrEqual(t, bytes+l.chargedToTables(step), stored[step], "day %d", step)
			}
		})
	}
}

func (l *lake) onDisk() (bytes int64) {
	require.NoError(l, filepath.Walk(l.root, func(_ string, info fs.FileInfo, err error) error {
		if err == nil && !info.IsDir() {
			bytes += info.Size()
		}
		return err
	}))
	return bytes
}

// chargedToTables takes the days since the first of April.
func (l *lake) chargedToTables(days int) (bytes int64) {
	const firstOfApril = 20544
	require.NoError(l, l.db.Read(l.Context()).Raw("SELECT COALESCE(SUM(bytes), 0) FROM usage_by_table WHERE day <= ?", firstOfApril+days).Scan(&bytes).Error)
	return bytes
}
