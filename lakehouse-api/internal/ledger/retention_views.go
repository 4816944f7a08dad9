package ledger

import (
	"time"

	"lakehouse/api/internal/server"
)

// Saving is what one expiry would free.
type Saving struct {
	Days             *int64 `json:"days" doc:"The days kept. Null for each table's own settings."`
	ExpiredSnapshots int64  `json:"expired_snapshots"`
	Files            int64  `json:"files"`
	Bytes            int64  `json:"bytes"`
	MetadataBytes    int64  `json:"metadata_bytes" doc:"The part of bytes that is manifests, manifest lists and statistics."`
	SharedBytes      int64  `json:"shared_bytes" doc:"Not in bytes: files that the expiry would delete although another table reaches them."`
	RunRate          string `json:"run_rate" doc:"Cost a month of bytes."`
}

// RetentionScenario is one expiry of one table.
type RetentionScenario struct {
	Saving
	OlderThan     time.Time  `json:"older_than" doc:"What to pass to expire_snapshots."`
	KeptSnapshots int64      `json:"kept_snapshots"`
	RemovedRefs   []string   `json:"removed_refs" doc:"Branches and tags that are past their maximum age."`
	OldestKeptAt  *time.Time `json:"oldest_kept_at" doc:"The oldest snapshot that main would keep."`
}

// Retention is what keeping fewer days of a table would free.
type Retention struct {
	Table      TableRef            `json:"table"`
	Blocked    string              `json:"blocked,omitempty" enum:"gc_disabled,bad_property,newer_format,not_tracked" doc:"Why no expiry can be worked out, or would run. There are then no scenarios."`
	Problem    string              `json:"problem,omitempty" doc:"The property that is wrong."`
	Incomplete bool                `json:"incomplete" doc:"A snapshot is unreadable, or the table is stale. Files that such a snapshot might reach are not counted."`
	Scenarios  []RetentionScenario `json:"scenarios" doc:"The table's own settings, and then each number of days."`
}

// RetentionPage is the what-if for some of a namespace's tables.
type RetentionPage struct {
	server.Page[Retention]
	Examined int64    `json:"examined" doc:"The tables that this page covers. Those that would expire nothing and are not blocked are no items."`
	Savings  []Saving `json:"savings" doc:"The sums for this page."`
}

// RefHolding is what a branch or a tag keeps from an expiry.
type RefHolding struct {
	Ref
	MinSnapshotsToKeep int64  `json:"min_snapshots_to_keep,omitempty"`
	MaxSnapshotAgeMs   int64  `json:"max_snapshot_age_ms,omitempty"`
	MaxRefAgeMs        int64  `json:"max_ref_age_ms,omitempty"`
	Removed            bool   `json:"removed" doc:"It is past its maximum age, so the expiry removes it and it keeps nothing."`
	Snapshots          int64  `json:"snapshots" doc:"The snapshots that it keeps."`
	AloneBytes         int64  `json:"alone_bytes" doc:"Kept by nothing else."`
	AloneRunRate       string `json:"alone_run_rate"`
	WithMainBytes      int64  `json:"with_main_bytes" doc:"Kept by main too."`
	WithOthersBytes    int64  `json:"with_others_bytes" doc:"Not in with_main_bytes, and kept too by another ref, a young snapshot on no ref, or another table."`
}
