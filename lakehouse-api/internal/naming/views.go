package naming

import (
	"time"

	"lakehouse/api/internal/ledger"
)

// Renaming is what a change of evidence would do, or did.
type Renaming struct {
	Applied      bool         `json:"applied"`
	Runs         int64        `json:"runs" doc:"Runs that change writer, counted once in each table. A run with no name counts once a day."`
	Tables       int64        `json:"tables"`
	HeldBytes    int64        `json:"held_bytes" doc:"Bytes stored now that change writer."`
	PooledRuns   int64        `json:"pooled_runs" doc:"Of the runs, those with bytes that a compaction has pooled with other runs of the same name. Those bytes stay with that name."`
	FirstOpenDay string       `json:"first_open_day,omitempty" format:"date" doc:"The days before it are closed, and their cost stays with the writers that it had."`
	Writers      int64        `json:"writers" doc:"How many writers gain anything."`
	Gains        []WriterGain `json:"gains" doc:"The 50 that gain the most bytes."`
}

// WriterGain is what goes to one writer.
type WriterGain struct {
	Writer      ledger.WriterRef   `json:"writer"`
	New         bool               `json:"new" doc:"The change makes the writer, so its id here is 0."`
	From        []ledger.WriterRef `json:"from" doc:"The first few of the writers that it comes from."`
	FromWriters int64              `json:"from_writers"`
	Runs        int64              `json:"runs"`
	Tables      int64              `json:"tables"`
	HeldBytes   int64              `json:"held_bytes"`
}

// NamingRule names the writer of the commits that it matches.
type NamingRule struct {
	Key     string `json:"key" required:"false" maxLength:"200" doc:"A key of the snapshot summary. Empty means the job's name, from a mapping or the summary. With * at its end, the pattern is matched against the rest of the key's own name."`
	Pattern string `json:"pattern" maxLength:"1000" doc:"A regular expression (RE2) that must match the whole value."`
	Engine  string `json:"engine" required:"false" maxLength:"200" doc:"Only commits of this engine, unless empty."`
	Name    string `json:"name" doc:"The writer's name, in which $1 or ${group} stands for what a group of the pattern matched."`
}

// NamingRules is the whole list. The first rule that matches wins.
type NamingRules struct {
	Rules    []NamingRule `json:"rules" maxItems:"500"`
	Revision string       `json:"revision" required:"false" doc:"Send back the one that was read, to be refused if someone else has changed the rules since."`
}

// RunMapping says which job a run belonged to.
type RunMapping struct {
	RunID string `json:"run_id" doc:"One run id, or several with commas between."`
	Job   string `json:"job"`
}

// RunMappings is the body that adds mappings.
type RunMappings struct {
	Mappings []RunMapping `json:"mappings" minItems:"1"`
}

// MappedRun is a stored mapping.
type MappedRun struct {
	RunID    string    `json:"run_id"`
	Job      string    `json:"job"`
	MappedAt time.Time `json:"mapped_at"`
	Tables   int64     `json:"tables" doc:"Tables with a commit of the run. With none, the mapping waits for one to be collected."`
}

// WriterDeclaration is the body that declares a table's writer.
type WriterDeclaration struct {
	Name string `json:"name" doc:"Empty declares nobody, which ends an earlier declaration."`
	From string `json:"from,omitempty" format:"date" doc:"The first billing day whose commits it names. Without one: from the beginning, along with the bytes of commits that were never seen."`
}

// DeclaredWriter is a stored declaration.
type DeclaredWriter struct {
	Table ledger.TableRef `json:"table"`
	WriterDeclaration
	To string `json:"to,omitempty" format:"date" doc:"Exclusive: where the table's next declaration begins."`
}

// MergeTarget is the body that renames a writer.
type MergeTarget struct {
	Name string `json:"name" doc:"A new name, or that of the writer to merge into."`
}

// WriterMerge is a stored merge.
type WriterMerge struct {
	Writer ledger.WriterRef `json:"writer"`
	Into   ledger.WriterRef `json:"into"`
}
