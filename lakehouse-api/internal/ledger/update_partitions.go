package ledger

import (
	"strings"

	"lakehouse/api/internal/database"
	"lakehouse/common/inventory"
)

func (u *tableUpdate) storePartitions() error {
	err := database.Repeat(u.tx, "INSERT INTO partitions (table_id, id, identity, spec_id, name, search_name) VALUES (?, ?, ?, ?, ?, ?)",
		func(exec func(...any)) {
			for _, partition := range u.change.Partitions {
				exec(u.before.ID, int64(partition.ID), partition.Key, int64(partition.SpecID), partition.Name, strings.ToLower(partition.Name))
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
			for id, net := range inventory.NetByPartition(u.change.Moves) {
				live := net[inventory.Live]
				exec(live.DataFiles, live.DeleteFiles, live.Records, live.Bytes, net[inventory.Pinned].Bytes, net[inventory.History].Bytes,
					u.before.ID, int64(id))
			}
		})
}
