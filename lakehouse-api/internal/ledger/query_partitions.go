package ledger

import (
	"lakehouse/api/internal/database"
	"lakehouse/api/internal/server"
	"lakehouse/api/internal/usage"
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
	if err != nil {
		return page, err
	}
	rates, err := r.runRates()
	if err != nil {
		return page, err
	}
	held, err := usage.Query{By: []usage.Dimension{usage.ByPartition}, Tables: []int64{in.ID}}.Held(r.tx)
	for i, partition := range page.Items {
		page.Items[i].RunRate = rates.Of(held[usage.Key{Partition: partition.ID}]).String()
	}
	return page, err
}
