package warehouse

import (
	"time"

	"lakehouse/common/survey"
)

// OtherBytes is what is billed beside the Iceberg tables.
type OtherBytes struct {
	Currency string           `json:"currency"`
	From     string           `json:"from" format:"date"`
	To       string           `json:"to" format:"date" doc:"Exclusive."`
	Bytes    *int64           `json:"bytes" doc:"Held now. Null until a scan has listed something."`
	RunRate  string           `json:"run_rate" doc:"Cost a month of bytes."`
	Total    string           `json:"total" doc:"Cost in the period."`
	Kinds    []OtherBytesKind `json:"kinds"`
	Scans    []WarehouseScan  `json:"scans" doc:"The last of each catalog that has had one."`
}

// OtherBytesKind adds up the piles of one kind.
type OtherBytesKind struct {
	Kind    survey.Kind `json:"kind" enum:"dropped_table,untracked_table,other_table,old_versions,unfinished_uploads,trash,unclaimed"`
	Bytes   *int64      `json:"bytes" doc:"Held now. Null if none is known and something could not be listed, or nothing was scanned."`
	Partial bool        `json:"partial" doc:"Some folders could not be listed, so there may be more."`
	Piles   int64       `json:"piles"`
	RunRate string      `json:"run_rate"`
	Total   string      `json:"total"`
	Points  []PilePoint `json:"points"`
}

// PilePoint is one day or month.
type PilePoint struct {
	Date  string `json:"date" format:"date"`
	Bytes int64  `json:"bytes" doc:"Held at the end of the step, or now."`
	Cost  string `json:"cost"`
}

// WarehouseScan is the last listing of a catalog's warehouse.
type WarehouseScan struct {
	Catalog    string       `json:"catalog"`
	StartedAt  time.Time    `json:"started_at"`
	FinishedAt time.Time    `json:"finished_at"`
	Warehouses []string     `json:"warehouses" doc:"Empty if none is known; only the tables' own locations were then listed."`
	Folders    int64        `json:"folders" doc:"The warehouses, and the locations of tables outside them."`
	Gaps       []ListingGap `json:"gaps"`
}

// ListingGap is what a scan could not list. The piles there stay as they were last seen.
type ListingGap struct {
	Listing survey.Layer `json:"listing" enum:"files,old_versions,unfinished_uploads,trash"`
	Reason  string       `json:"reason" enum:"refused,unsupported,failed"`
	Message string       `json:"message" doc:"That of the first folder."`
	Folders int64        `json:"folders"`
	Paths   []string     `json:"paths" doc:"The first 20 folders."`
}

// Pile is bytes of one kind under one folder.
type Pile struct {
	ID       int64       `json:"id"`
	Kind     survey.Kind `json:"kind" enum:"dropped_table,untracked_table,other_table,old_versions,unfinished_uploads,trash,unclaimed"`
	Path     string      `json:"path" doc:"For trash, where the files were deleted from."`
	Shallow  bool        `json:"shallow" doc:"Only the files directly in the folder."`
	Catalog  string      `json:"catalog" doc:"The one whose scan saw it last."`
	Table    *PileTable  `json:"table,omitempty" doc:"The Iceberg table whose location it is."`
	Name     string      `json:"name,omitempty" doc:"The name of a table of another format, if a catalog lists it."`
	Format   string      `json:"format,omitempty" doc:"That table's format, from its catalog or from signs in its folder."`
	Bytes    int64       `json:"bytes"`
	Files    int64       `json:"files"`
	RunRate  string      `json:"run_rate"`
	NewestAt *time.Time  `json:"newest_at" doc:"The latest modification time of its files."`
	SeenAt   time.Time   `json:"seen_at" doc:"When its folder was last listed."`
	EndedAt  *time.Time  `json:"ended_at" doc:"Set once it is gone, or is a tracked table's."`
}

// PileTable names the table that a pile comes from.
type PileTable struct {
	ID        int64    `json:"id"`
	Catalog   string   `json:"catalog"`
	Namespace []string `json:"namespace"`
	Name      string   `json:"name"`
}

// PileDetail is a pile with its history.
type PileDetail struct {
	Pile
	Total          string           `json:"total" doc:"Cost in the period."`
	Points         []PilePoint      `json:"points"`
	StorageClasses map[string]int64 `json:"storage_classes" doc:"Bytes by storage class. The standard one has the empty name."`
}
