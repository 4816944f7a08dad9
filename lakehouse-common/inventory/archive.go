package inventory

import (
	"context"

	"lakehouse/common/writer"
)

// Part is a kind of block in an archive. The numbers are persisted.
type Part uint8

// Keys, paths and facts are numbered by file id / BlockSize; members by
// manifest id; blends by blend id.
const (
	KeysPart Part = iota + 1
	PathsPart
	FactsPart
	MembersPart
	BlendPart
)

// Archive holds one table's blocks. A block only ever grows by ids that the
// stored State does not count yet, so writing one changes nothing that a reader
// sees until the State is stored too.
type Archive interface {
	Block(ctx context.Context, part Part, number uint32) ([]byte, error)
	// Blocks visits every block of a part. The data is valid only during the call.
	Blocks(ctx context.Context, part Part, visit func(number uint32, data []byte) error) error
	Stage(ctx context.Context, part Part, number uint32, data []byte) error
	// Partition returns the id that an earlier change gave a partition key, or 0.
	Partition(ctx context.Context, key string) (uint32, error)
	// Commit returns the numbers that an earlier change gave a snapshot and its run, or 0.
	Commit(ctx context.Context, snapshotID int64) (number, run uint32, err error)
	// Jobs returns the writer.Trace.Job of the pools, and of those runs that are known by
	// nothing but that name. unstored has the summaries of the runs that this update found.
	Jobs(ctx context.Context, runs []uint32, unstored map[uint32]map[string]string) (map[uint32]string, error)
}

// NoArchive keeps nothing. It serves for a single Advance from the zero State,
// which reads no block back.
type NoArchive struct{}

// Block implements Archive.
func (NoArchive) Block(context.Context, Part, uint32) ([]byte, error) { return nil, errBadBlock }

// Blocks implements Archive.
func (NoArchive) Blocks(context.Context, Part, func(uint32, []byte) error) error { return nil }

// Stage implements Archive.
func (NoArchive) Stage(context.Context, Part, uint32, []byte) error { return nil }

// Partition implements Archive.
func (NoArchive) Partition(context.Context, string) (uint32, error) { return 0, nil }

// Commit implements Archive.
func (NoArchive) Commit(context.Context, int64) (number, run uint32, err error) { return 0, 0, nil }

// Jobs implements Archive.
func (NoArchive) Jobs(_ context.Context, runs []uint32, unstored map[uint32]map[string]string) (map[uint32]string, error) {
	jobs := map[uint32]string{}
	for _, run := range runs {
		jobs[run] = writer.Identify(unstored[writer.RunOf(run)]).Job()
	}
	return jobs, nil
}
