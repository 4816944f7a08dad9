package ledger_test

import (
	"errors"
	"fmt"
	"os"
	"runtime"
	"runtime/metrics"
	"strconv"
	"testing"
	"time"

	"github.com/stretchr/testify/require"

	"lakehouse/api/internal/ledger"
	"lakehouse/common/storage"
	"lakehouse/common/tablegen"
)

// measure logs the time that work takes, and the most live heap that it adds.
func measure(t *testing.T, name string, work func()) {
	live := func() int64 {
		sample := []metrics.Sample{{Name: "/gc/heap/live:bytes"}}
		metrics.Read(sample)
		return int64(sample[0].Value.Uint64())
	}
	runtime.GC()
	before, started, done, peak := live(), time.Now(), make(chan bool), make(chan int64)
	go func() {
		for most := before; ; {
			select {
			case <-done:
				peak <- most
				return
			case <-time.After(5 * time.Millisecond):
				most = max(most, live())
			}
		}
	}()
	work()
	close(done)
	t.Logf("%s: %.1f s, %d MiB", name, time.Since(started).Seconds(), (<-peak-before)>>20)
}

// The figures in docs/scans.md. The listing is made up, and everything after it is real.
func TestMeasureALargeScan(t *testing.T) {
	files, err := strconv.Atoi(os.Getenv("LAKEHOUSE_SCAN_FILES"))
	if err != nil {
		t.Skip("set LAKEHOUSE_SCAN_FILES to a number of files")
	}
	s, table := scanLake(t)
	root := table.Location()
	s.create("prod.db.inner", located(root+"/inner"))
	s.sweep()
	pathOf := func(folder string, i int) string {
		return fmt.Sprintf("%s/%s/part=%d/00000-%d-%032x-0-00001.parquet", root, folder, i/1000, i, uint64(i)*0x9e3779b97f4a7c15)
	}
	scanWith := func(name, folder string, count int) (scan ledger.Scan) {
		s.walk = func(_ string, visit storage.Visitor, list func(storage.Visitor) error) (err error) {
			for i := 0; i < count && err == nil; i++ {
				err = visit([]storage.Object{{Path: pathOf(folder, i), Size: 1000, Modified: s.now.Add(-time.Duration(i) * time.Second)}})
			}
			return errors.Join(err, list(visit))
		}
		s.tick()
		measure(t, fmt.Sprint(count, " ", name), func() { scan = s.scan(scanned) })
		return scan
	}
	require.EqualValues(t, files+1, scanWith("files of another table", "inner", files).OtherTables.Files)
	require.EqualValues(t, 5*files+1, scanWith("files of another table", "inner", 5*files).OtherTables.Files)
	require.EqualValues(t, files*1000, scanWith("new orphans", "data", files).NewOrphanBytes)
	require.EqualValues(t, files, scanWith("known orphans", "data", files).Orphans.Files)

	table = s.create("prod.db.full")
	root = table.Location()
	live := make([]tablegen.File, files)
	for i := range live {
		live[i] = fileAt(pathOf("data", i), 1000)
	}
	s.append(table, nil, live...)
	s.drop("prod.db.full")
	s.point(scanned, table.Version().Path)
	s.sweep()
	require.EqualValues(t, files*1000, scanWith("live files", "data", files).Bytes.Live)
}
