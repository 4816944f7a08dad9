package ledger

import (
	"lakehouse/api/internal/database"
	"lakehouse/api/internal/server"
)

type partitionsInput struct {
	ByID
	Text string `query:"q" maxLength:"200" doc:"Words that the name holds."`
	Sort string `query:"sort" enum:"name,bytes,files,records" default:"bytes"`
	Ordering
	server.PageParams
}

func listPartitions(r reading, in *partitionsInput) (page server.Page[Partition], err error) {
	query, err := r.rowsOf("partitions", in.ID)
	if err != nil {
		return page, err
	}
	const heldBytes = "live_bytes + pinned_bytes + history_bytes"
	column := map[string]string{"name": "name", "bytes": heldBytes, "files": "data_files", "records": "records"}[in.Sort]
	query = query.Where(heldBytes + " + data_files > 0").Scopes(database.Containing("search_name", in.Text))
	page, err = server.Paginate[Partition](query.Order(column+in.direction(in.Sort)+", id"), in.PageParams)
	for i, partition := range page.Items {
		page.Items[i].RunRate = r.runRate(partition.LiveBytes + partition.PinnedBytes + partition.HistoryBytes)
	}
	return page, err
}
