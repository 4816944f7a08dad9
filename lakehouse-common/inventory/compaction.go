package inventory

import (
	"context"
	"maps"
	"slices"

	"github.com/RoaringBitmap/roaring/v2"

	"lakehouse/common/writer"
)

// pool is replaced bytes that new files draw their writers from. Partition 0
// is the whole commit. Rows and deletes are kept apart: whoever deleted a row
// did not write the rows that remain.
type pool struct {
	partition uint32
	deletes   bool
}

// replaced is the bytes that a compaction removed, by pool and run.
type replaced struct {
	pools map[pool]map[uint32]int64
	specs map[uint16]bool
}

// carryOrigins gives a compaction's output the writers of its input, in the
// same proportions. inputKnown says that an empty input really is empty.
func (u *update) carryOrigins(ctx context.Context, output *roaring.Bitmap, diff difference, inputKnown bool) error {
	input, err := u.poolInput(ctx, diff)
	if err != nil {
		return err
	}
	linedUp, err := u.partitionsLineUp(ctx, output, input)
	if err != nil {
		return err
	}
	origins := map[pool]int32{}
	return u.files.Each(ctx, output, func(_ uint32, file *File) error {
		from, found := input.poolFor(file, linedUp)
		if !found {
			if !inputKnown {
				file.Origin = 0
			}
			return nil
		}
		if _, blended := origins[from]; !blended {
			if origins[from], err = u.blend(ctx, input.pools[from]); err != nil {
				return err
			}
		}
		file.Origin = origins[from]
		return nil
	})
}

func (u *update) poolInput(ctx context.Context, diff difference) (replaced, error) {
	input := replaced{pools: map[pool]map[uint32]int64{}, specs: map[uint16]bool{}}
	return input, u.eachRemoved(ctx, diff, func(file *File) error {
		if file.Size == 0 {
			return nil
		}
		if file.Kind == DataFile {
			input.specs[file.Spec] = true
		}
		return u.files.Shares(ctx, file, func(run uint32, bytes int64) {
			for _, to := range []pool{{file.Partition, file.Kind.isDelete()}, {0, file.Kind.isDelete()}} {
				if input.pools[to] == nil {
					input.pools[to] = map[uint32]int64{}
				}
				input.pools[to][run] += bytes
			}
		})
	})
}

// partitionsLineUp is false where rows may have crossed partitions: a data
// file appears where none was removed, or a spec's files moved to another spec.
func (u *update) partitionsLineUp(ctx context.Context, output *roaring.Bitmap, input replaced) (bool, error) {
	linedUp := true
	abandoned := maps.Clone(input.specs)
	err := u.files.Each(ctx, output, func(_ uint32, file *File) error {
		if file.Kind == DataFile {
			delete(abandoned, file.Spec)
			linedUp = linedUp && input.pools[pool{file.Partition, false}] != nil
		}
		return nil
	})
	return linedUp && len(abandoned) == 0, err
}

func (r replaced) poolFor(file *File, linedUp bool) (pool, bool) {
	deletes := file.Kind.isDelete()
	candidates := []pool{{file.Partition, deletes}, {0, deletes}, {0, !deletes}}
	if !linedUp {
		candidates = candidates[1:]
	}
	for _, candidate := range candidates {
		if r.pools[candidate] != nil {
			return candidate, true
		}
	}
	return pool{}, false
}

// blend returns the origin that stands for these runs in these proportions.
func (u *update) blend(ctx context.Context, bytesByRun map[uint32]int64) (int32, error) {
	if len(bytesByRun) > maxRunsInBlend {
		if err := u.poolNamedRuns(ctx, bytesByRun); err != nil {
			return 0, err
		}
	}
	var blend writer.Blend
	for _, run := range slices.Sorted(maps.Keys(bytesByRun)) {
		blend = append(blend, writer.Share{Run: run, Bytes: bytesByRun[run]})
	}
	if len(blend) == 1 {
		return int32(blend[0].Run), nil
	}
	u.state.Blends++
	origin := -int32(u.state.Blends)
	u.files.blends[origin] = blend
	return origin, u.files.archive.Stage(ctx, BlendPart, u.state.Blends, encodeBlend(blend))
}
