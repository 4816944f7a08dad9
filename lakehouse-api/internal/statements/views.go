package statements

import (
	"time"

	"lakehouse/api/internal/server"
)

// State is how far a month has come.
type State string

// The states.
const (
	Accruing State = "accruing"
	Ended    State = "ended"
	Closed   State = "closed"
	// Unbilled months came before the first that was closed.
	Unbilled State = "unbilled"
)

// Kind is what a line charges for. The names are persisted.
type Kind string

// The kinds of line.
const (
	Storage    Kind = "storage"
	Padding    Kind = "padding"
	Correction Kind = "correction"
	Manual     Kind = "manual"
	Share      Kind = "share"
)

// Cause is what changed in a closed month. The names are persisted.
type Cause string

// The causes, in the order in which they are applied.
const (
	LateUsage   Cause = "usage"
	PriceChange Cause = "price"
	OwnerChange Cause = "owner"
)

// DoubtKind is why a cost is not certain. The names are persisted.
type DoubtKind string

// The kinds of doubt.
const (
	Stale         DoubtKind = "stale"
	Incomplete    DoubtKind = "incomplete"
	Unscanned     DoubtKind = "unscanned"
	Reconstructed DoubtKind = "reconstructed"
	Estimated     DoubtKind = "estimated"
)

// BillingMonth is a month in the list of months.
type BillingMonth struct {
	Month string `json:"month" example:"2026-01"`
	State State  `json:"state" enum:"accruing,ended,closed,unbilled"`
	Total string `json:"total,omitempty" doc:"Given once it is closed."`
}

// StatementHead says which month, in what terms. Closed months keep it, and the summaries that embed it, as JSON.
type StatementHead struct {
	Month    string    `json:"month" example:"2026-01"`
	State    State     `json:"state" enum:"accruing,ended,closed,unbilled" doc:"Accruing and ended months are drafts. Unbilled ones came before the first that was closed."`
	Currency string    `json:"currency"`
	Places   int       `json:"places" doc:"The decimal places of every amount."`
	TimeZone string    `json:"time_zone"`
	Start    time.Time `json:"start"`
	End      time.Time `json:"end" doc:"Exclusive."`
	AsOf     time.Time `json:"as_of" doc:"When the month was closed, or the draft computed."`
	ClosedBy string    `json:"closed_by,omitempty"`
}

// StatementTotals are a team's or a month's.
type StatementTotals struct {
	Storage         string `json:"storage"`
	Adjustments     string `json:"adjustments" doc:"Corrections to closed months, and manual adjustments."`
	Shared          string `json:"shared" doc:"Shares of invoices' remainders."`
	Total           string `json:"total" doc:"The sum of those three."`
	PreviousStorage string `json:"previous_storage" doc:"The month before's storage."`
}

// TeamTotals are one statement's.
type TeamTotals struct {
	TeamID int64  `json:"team_id" doc:"0 is no owner."`
	Team   string `json:"team"`
	StatementTotals
	Written string `json:"written" doc:"The storage that the team's jobs wrote, in anyone's tables. It is not billed."`
}

// StatementPart is one byte class's, writer's or writers' team's part of the storage amount.
type StatementPart struct {
	ID      *int64 `json:"id,omitempty" doc:"The writer's or the team's. Team 0 is no team, and -1 an unknown writer."`
	Name    string `json:"name"`
	Special string `json:"special,omitempty" enum:"other,unknown"`
	Amount  string `json:"amount"`
}

// StatementQuality is how much of the storage cost is in one kind of doubt. Kinds can overlap.
type StatementQuality struct {
	Kind   DoubtKind `json:"kind" enum:"stale,incomplete,unscanned,reconstructed,estimated"`
	Amount string    `json:"amount"`
	Share  float64   `json:"share" doc:"From 0 to 1."`
	Tables int       `json:"tables"`
}

// MonthSummary is what closing freezes of a month as a whole.
type MonthSummary struct {
	StatementHead
	StatementTotals
	Teams        []TeamTotals       `json:"teams" doc:"Dearest first. They add up to the month's totals."`
	WriterTeams  []StatementPart    `json:"writer_teams" doc:"The same storage amount, by the team whose job wrote the bytes."`
	Quality      []StatementQuality `json:"quality"`
	UnreadTables int64              `json:"unread_tables" doc:"Tables that have never been read, and so are on no statement."`
	Fingerprint  string             `json:"fingerprint" doc:"Changes when any team's total does."`
}

// MonthStatements is a month at a glance.
type MonthStatements struct {
	MonthSummary
	Obstacle *CloseObstacle `json:"obstacle,omitempty" doc:"Why it cannot be closed now."`
	First    bool           `json:"first" doc:"No month has been closed yet."`
}

// CloseObstacle is why a month cannot be closed.
type CloseObstacle struct {
	Code    string `json:"code" enum:"closed,not_ended,out_of_order,unsettled,stranded"`
	Month   string `json:"month" doc:"The month to attend to."`
	Message string `json:"message"`
}

// StatementSummary is a statement without its lines.
type StatementSummary struct {
	StatementHead
	TeamTotals
	Number  string             `json:"number" example:"2026-01-T3" doc:"The month and the team's id."`
	Classes []StatementPart    `json:"classes"`
	Writers []StatementPart    `json:"writers" doc:"The jobs that wrote the bytes in the team's tables."`
	Quality []StatementQuality `json:"quality"`
}

// Statement is one team's month.
type Statement struct {
	StatementSummary
	Lines    server.Page[StatementLine] `json:"lines" doc:"Storage, dearest table first, and then adjustments and shares."`
	Unlisted string                     `json:"unlisted" doc:"The sum of the lines on other pages."`
}

// StatementLine is one charge or credit.
type StatementLine struct {
	Kind         Kind   `json:"kind" enum:"storage,padding,correction,manual,share" doc:"Padding is what small files lack to a store's minimum billed size."`
	TeamID       int64  `json:"team_id"`
	Team         string `json:"team"`
	ForMonth     string `json:"for_month" doc:"The month that the money is for."`
	TableID      int64  `json:"table_id,omitempty"`
	Table        string `json:"table,omitempty"`
	StoreID      *int64 `json:"store_id,omitempty" doc:"A price book's id, or 0 for the default price."`
	Store        string `json:"store,omitempty"`
	StorageClass string `json:"storage_class,omitempty"`
	FirstDay     string `json:"first_day,omitempty" format:"date"`
	LastDay      string `json:"last_day,omitempty" format:"date" doc:"Included."`
	Days         int    `json:"days,omitempty" doc:"The days on which the team owned bytes of the table at this rate."`
	GiBMonths    string `json:"gib_months,omitempty"`
	Rate         string `json:"rate,omitempty" doc:"For a GiB-month."`
	Cause        Cause  `json:"cause,omitempty" enum:"usage,price,owner"`
	AdjustmentID int64  `json:"adjustment_id,omitempty"`
	Note         string `json:"note,omitempty" doc:"A manual adjustment's reason, or the reference of a share's invoice."`
	Author       string `json:"author,omitempty"`
	Exact        string `json:"exact" doc:"Before rounding."`
	Amount       string `json:"amount"`
}

// DoubtfulTable is a table behind a StatementQuality.
type DoubtfulTable struct {
	Kind    DoubtKind `json:"kind" enum:"stale,incomplete,unscanned,reconstructed,estimated"`
	TableID int64     `json:"table_id"`
	Table   string    `json:"table"`
	TeamID  int64     `json:"team_id"`
	Team    string    `json:"team"`
	Days    int       `json:"days"`
	Cost    string    `json:"cost" doc:"Of those days, not rounded."`
}
