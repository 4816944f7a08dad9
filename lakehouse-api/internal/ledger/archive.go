package ledger

import (
	"cmp"
	"context"
	"database/sql"
	"errors"
	"fmt"
	"maps"
	"slices"

	"gorm.io/gorm"

	"lakehouse/api/internal/attribution"
	"lakehouse/api/internal/database"
	"lakehouse/common/inventory"
)

// storedArchive reads a table's blocks. It cannot stage any.
type storedArchive struct {
	db      *gorm.DB
	tableID int64
}

func (a storedArchive) Block(ctx context.Context, part inventory.Part, number uint32) (data []byte, err error) {
	err = a.db.WithContext(ctx).Raw("SELECT data FROM table_blocks WHERE table_id = ? AND part = ? AND number = ?", a.tableID, int(part), number).
		Row().Scan(&data)
	if err != nil {
		return nil, fmt.Errorf("reading block %d of part %d of table %d: %w", number, part, a.tableID, err)
	}
	return data, nil
}

func (a storedArchive) Blocks(ctx context.Context, part inventory.Part, visit func(uint32, []byte) error) error {
	var number uint32
	var data sql.RawBytes
	query := a.db.WithContext(ctx).Raw("SELECT number, data FROM table_blocks WHERE table_id = ? AND part = ?", a.tableID, int(part))
	return database.EachRow(query, []any{&number, &data}, func() error { return visit(number, data) })
}

func (a storedArchive) Partition(ctx context.Context, key string) (id uint32, err error) {
	err = a.db.WithContext(ctx).Raw("SELECT id FROM partitions WHERE table_id = ? AND identity = ?", a.tableID, database.Key(key)).Row().Scan(&id)
	if errors.Is(err, sql.ErrNoRows) {
		return 0, nil
	}
	return id, err
}

func (a storedArchive) Commit(ctx context.Context, snapshotID int64) (number, run uint32, err error) {
	err = a.db.WithContext(ctx).Raw("SELECT number, run FROM commits WHERE table_id = ? AND snapshot_id = ?", a.tableID, snapshotID).Row().Scan(&number, &run)
	if errors.Is(err, sql.ErrNoRows) {
		return 0, 0, nil
	}
	return number, run, err
}

func (a storedArchive) Jobs(ctx context.Context, runs []uint32, unstored map[uint32]map[string]string) (map[uint32]string, error) {
	return attribution.Poolable(a.db.WithContext(ctx), a.tableID, runs, unstored)
}

func (storedArchive) Stage(context.Context, inventory.Part, uint32, []byte) error {
	return errors.New("this archive is open for reading only")
}

func (a storedArchive) encodedState() (data []byte, err error) {
	err = a.db.Raw("SELECT inventory FROM table_details WHERE table_id = ?", a.tableID).Row().Scan(&data)
	if errors.Is(err, sql.ErrNoRows) {
		return nil, nil
	}
	return data, err
}

func (a storedArchive) state() (*inventory.State, error) {
	data, err := a.encodedState()
	if err != nil {
		return nil, err
	}
	return inventory.DecodeState(data)
}

// stagingBatch keeps each transaction to a few milliseconds.
const stagingBatch = 2 << 20

// errSuperseded stops an update that another has overtaken.
var errSuperseded = errors.New("another sweep or scan has taken over this table; the next one will finish it")

// stagingArchive writes an update's blocks in short transactions. Nothing
// refers to them until the update's last transaction.
type stagingArchive struct {
	storedArchive
	writer  *database.DB
	token   string
	waiting map[blockKey][]byte
	size    int
}

type blockKey struct {
	part   inventory.Part
	number uint32
}

func (k blockKey) compare(other blockKey) int {
	return cmp.Or(cmp.Compare(k.part, other.part), cmp.Compare(k.number, other.number))
}

func (a *stagingArchive) Stage(ctx context.Context, part inventory.Part, number uint32, data []byte) error {
	if a.waiting == nil {
		a.waiting = map[blockKey][]byte{}
	}
	a.waiting[blockKey{part, number}] = data
	if a.size += len(data); a.size < stagingBatch {
		return nil
	}
	return a.writer.Write(ctx, a.flush)
}

func (a *stagingArchive) flush(tx *gorm.DB) error {
	if owned, err := lockRow(tx.Where("id = ? AND update_token = ?", a.tableID, a.token)); err != nil || !owned {
		return cmp.Or(err, errSuperseded)
	}
	waiting := a.waiting
	a.waiting, a.size = nil, 0
	return database.Load(tx, database.Insert{
		Table: "table_blocks", Columns: "table_id, part, number, data",
		OnConflict: "ON CONFLICT (table_id, part, number) DO UPDATE SET data = excluded.data",
	}, func(add func(...any)) {
		for _, at := range slices.SortedFunc(maps.Keys(waiting), blockKey.compare) {
			add(a.tableID, int64(at.part), int64(at.number), waiting[at])
		}
	})
}
