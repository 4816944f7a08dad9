package explain

import (
	"time"

	"lakehouse/api/internal/ledger"
	"lakehouse/api/internal/server"
)

// CostChange is the difference between what two periods cost, and what is behind it.
type CostChange struct {
	Currency string                 `json:"currency"`
	Base     ComparedPeriod         `json:"base"`
	Period   ComparedPeriod         `json:"period"`
	Change   string                 `json:"change" doc:"The period's total less the base's."`
	Parts    ChangeParts            `json:"parts" doc:"They add up to change exactly."`
	Causes   server.Page[CostCause] `json:"causes" doc:"Largest first. Over all pages, each of their parts adds up to that part of the whole."`
	Removals []CauseCommit          `json:"removals" doc:"With table: the commits that removed the most bytes during the two periods, and so turned live bytes into history."`
}

// ComparedPeriod is one of the two periods.
type ComparedPeriod struct {
	From          string `json:"from" format:"date"`
	To            string `json:"to" format:"date" doc:"Exclusive."`
	Total         string `json:"total" doc:"The total of /costs for the same days and filters."`
	Months        string `json:"months" doc:"How much of it has passed, in calendar months."`
	CutShort      bool   `json:"cut_short" doc:"It lacks files that had expired before a table's first sweep, so the total is too low."`
	Reconstructed bool   `json:"reconstructed"`
	Estimated     bool   `json:"estimated"`
	Incomplete    bool   `json:"incomplete"`
}

// ChangeParts splits a change by its reasons.
type ChangeParts struct {
	Length        string `json:"length" doc:"The base's cost, scaled to the period's length, less the base's cost."`
	Price         string `json:"price" doc:"The same bytes at another price: price books, tiers, shares of a fixed cost, storage classes and minimum sizes."`
	Owner         string `json:"owner" doc:"Bytes that came into or left the selection because their owner or their writer changed."`
	NewTables     string `json:"new_tables"`
	DroppedTables string `json:"dropped_tables" doc:"Tables that were dropped, or are no longer tracked."`
	Unrecorded    string `json:"unrecorded" doc:"Tables that only seem new, as their earlier history had expired before their first sweep."`
	Growth        string `json:"growth" doc:"More or fewer live bytes."`
	Pinned        string `json:"pinned" doc:"Retention by tags and branches."`
	History       string `json:"history" doc:"Retention for time travel."`
	Metadata      string `json:"metadata"`
	Orphan        string `json:"orphan"`
}

// CostCause is a table's, a writer's or a run's part in a change.
type CostCause struct {
	Table    *ledger.TableRef  `json:"table,omitempty"`
	State    string            `json:"state,omitempty" enum:"dropped,untracked"`
	CutShort bool              `json:"cut_short,omitempty" doc:"Part of the table's history in these periods is missing, which overstates its growth."`
	Writer   *ledger.WriterRef `json:"writer,omitempty"`
	Run      *CauseRun         `json:"run,omitempty"`
	Base     string            `json:"base" doc:"What it cost in the base. This and cost are rounded apart from the parts."`
	Cost     string            `json:"cost" doc:"What it cost in the period."`
	Change   string            `json:"change" doc:"The sum of its parts."`
	Parts    ChangeParts       `json:"parts"`
}

// CauseRun is the commits of one execution, or of one day's if it has no name.
type CauseRun struct {
	Number  int64         `json:"number" doc:"Tells the table's runs apart."`
	Special string        `json:"special,omitempty" enum:"unseen,pooled" doc:"Set on the bytes of no known commit, and on those of many runs that compactions have pooled."`
	RunID   string        `json:"run_id"`
	Commits int64         `json:"commits"`
	Largest []CauseCommit `json:"largest" doc:"Up to three of its commits: those within the two periods first, by the bytes that they added."`
}

// CauseCommit is a commit behind a change.
type CauseCommit struct {
	SnapshotID   string           `json:"snapshot_id"`
	CommittedAt  time.Time        `json:"committed_at"`
	Operation    string           `json:"operation"`
	Writer       ledger.WriterRef `json:"writer"`
	AddedBytes   int64            `json:"added_bytes"`
	RemovedBytes int64            `json:"removed_bytes"`
}
