package inventory

import (
	"context"
	"fmt"
	"sync"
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
}

// MemoryArchive is an Archive for work without a database. The zero value is ready.
type MemoryArchive struct {
	mutex      sync.Mutex
	blocks     map[blockName][]byte
	partitions map[string]uint32
}

type blockName struct {
	part   Part
	number uint32
}

// Block implements Archive.
func (m *MemoryArchive) Block(_ context.Context, part Part, number uint32) ([]byte, error) {
	m.mutex.Lock()
	defer m.mutex.Unlock()
	data, ok := m.blocks[blockName{part, number}]
	if !ok {
		return nil, fmt.Errorf("no block %d of part %d", number, part)
	}
	return data, nil
}

// Blocks implements Archive.
func (m *MemoryArchive) Blocks(_ context.Context, part Part, visit func(uint32, []byte) error) error {
	m.mutex.Lock()
	defer m.mutex.Unlock()
	for name, data := range m.blocks {
		if name.part == part {
			if err := visit(name.number, data); err != nil {
				return err
			}
		}
	}
	return nil
}

// Stage implements Archive.
func (m *MemoryArchive) Stage(_ context.Context, part Part, number uint32, data []byte) error {
	m.mutex.Lock()
	defer m.mutex.Unlock()
	if m.blocks == nil {
		m.blocks = map[blockName][]byte{}
	}
	m.blocks[blockName{part, number}] = data
	return nil
}

// Partition implements Archive.
func (m *MemoryArchive) Partition(_ context.Context, key string) (uint32, error) {
	m.mutex.Lock()
	defer m.mutex.Unlock()
	return m.partitions[key], nil
}

// Accept records what a change leaves to its caller to store.
func (m *MemoryArchive) Accept(change *Change) {
	m.mutex.Lock()
	defer m.mutex.Unlock()
	if m.partitions == nil {
		m.partitions = map[string]uint32{}
	}
	for _, partition := range change.Partitions {
		m.partitions[partition.Key] = partition.ID
	}
	for _, id := range change.ForgottenManifests {
		delete(m.blocks, blockName{MembersPart, id})
	}
}
