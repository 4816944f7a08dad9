package ledger

import (
	"strings"

	"lakehouse/api/internal/database"
	"lakehouse/common/inventory"
)

func (u *tableUpdate) storePartitions() error {
	nets := inventory.NetByPartition(u.change.Moves)
	err := database.Load(u.tx, database.Insert{
		Table:   "partitions",
		Columns: "data_files, delete_files, records, live_bytes, pinned_bytes, history_bytes, table_id, id, identity, spec_id, name, search_name",
	}, func(add func(...any)) {
		for _, p := range u.change.Partitions {
			add(append(u.partitionFigures(p.ID, nets[p.ID]), database.Key(p.Key), int64(p.SpecID), p.Name, strings.ToLower(p.Name))...)
			delete(nets, p.ID)
		}
	})
	if err != nil {
		return err
	}
	return database.Repeat(u.tx, `
		UPDATE partitions SET data_files = data_files + ?, delete_files = delete_files + ?, records = records + ?,
			live_bytes = live_bytes + ?, pinned_bytes = pinned_bytes + ?, history_bytes = history_bytes + ?
		WHERE table_id = ? AND id = ?`,
		func(exec func(...any)) {
			for id, net := range nets {
				exec(u.partitionFigures(id, net)...)
			}
		})
}

// partitionFigures returns a partition's net change, which may be nil, and then its key.
func (u *tableUpdate) partitionFigures(id uint32, net *inventory.ClassAmounts) []any {
	if net == nil {
		net = &inventory.ClassAmounts{}
	}
	live := net[inventory.Live]
	return []any{live.DataFiles, live.DeleteFiles, live.Records, live.Bytes, net[inventory.Pinned].Bytes, net[inventory.History].Bytes, u.before.ID, int64(id)}
}
