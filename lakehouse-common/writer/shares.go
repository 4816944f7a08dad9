package writer

import "math/bits"

// Share is a run's part of some bytes.
type Share struct {
	Run   uint32
	Bytes int64
}

// Blend is the make-up of the files that a compaction replaced. The files that
// it wrote are shared out in the same proportions.
type Blend []Share

// Split shares out size in whole bytes that add up to it, each within a byte
// of its exact part. The blend's own bytes must add up to more than zero.
func (b Blend) Split(size int64, give func(run uint32, bytes int64)) {
	var total, cumulative, given uint64
	for _, share := range b {
		total += uint64(share.Bytes)
	}
	for _, share := range b {
		cumulative += uint64(share.Bytes)
		high, low := bits.Mul64(uint64(size), cumulative)
		due, _ := bits.Div64(high, low, total)
		if due > given {
			give(share.Run, int64(due-given))
			given = due
		}
	}
}

// FirstPool is where the numbers of pools begin. A pool stands, like a run, for
// bytes: those of many runs of one named job, which compactions have mixed. It
// has a number of its own so that evidence about one run cannot claim the others' bytes.
const FirstPool = 1 << 30

// PoolOf returns the pool that is named after a run. A pool's is itself.
func PoolOf(run uint32) uint32 { return run | FirstPool }

// RunOf returns the run that a pool is named after. A run's is itself.
func RunOf(pool uint32) uint32 { return pool &^ FirstPool }
