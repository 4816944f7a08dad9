package inventory

import (
	"context"
	"fmt"
	"runtime"
	"testing"

	"lakehouse/common/storage"
)

// endlessStore makes up a listing as it is asked for.
type endlessStore struct {
	storage.Store
	files int
}

func (s endlessStore) Walk(_ context.Context, folder string, _ storage.Scope, visit storage.Visitor) error {
	for i := range s.files {
		if err := visit([]storage.Object{{Path: fmt.Sprintf("%s/data/%064d.parquet", folder, i), Size: int64(i)}}); err != nil {
			return err
		}
	}
	return nil
}

func TestAListingsMemoryDoesNotGrowWithIt(t *testing.T) {
	heapWith := func(files int) int64 {
		listing, err := List(t.Context(), endlessStore{files: files}, "s3://lake/t", func(int64, int64) {})
		if err != nil {
			t.Fatal(err)
		}
		defer listing.Close()
		var next int64
		err = listing.each(t.Context(), func(file *listedFile) error {
			if next++; file.size != next-1 {
				return fmt.Errorf("file %d came back as %+v", next-1, file)
			}
			return nil
		})
		if err != nil || next != int64(files) {
			t.Fatalf("read back %d of %d files: %v", next, files, err)
		}
		var stats runtime.MemStats
		runtime.GC()
		runtime.ReadMemStats(&stats)
		return int64(stats.HeapAlloc)
	}
	// Held in memory, the longer listing's extra files would take 25 MB.
	if short, long := heapWith(20*BlockSize+1), heapWith(100*BlockSize+1); long-short > 4<<20 {
		t.Errorf("the heap grew from %d to %d bytes", short, long)
	}
}
