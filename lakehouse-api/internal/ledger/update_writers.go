package ledger

import (
	"fmt"
	"strings"

	"gorm.io/gorm"

	"lakehouse/api/internal/database"
	"lakehouse/api/internal/usage"
	"lakehouse/common/catalog"
	"lakehouse/common/inventory"
	"lakehouse/common/writer"
)

func traceOf(commit inventory.Commit) writer.Trace {
	return writer.Trace{Engine: commit.Writer.Engine, Name: commit.Writer.Name}
}

// findOrMakeWriters returns the ids of the writers behind the update's commits.
func (u *tableUpdate) findOrMakeWriters() (ids map[writer.Trace]int64, err error) {
	ids = map[writer.Trace]int64{}
	var missing []writer.Trace
	var identities []string
	for _, commit := range u.change.Commits {
		trace := traceOf(commit)
		if _, seen := ids[trace]; seen {
			continue
		}
		if ids[trace], err = u.findWriter(trace); err != nil {
			return nil, err
		}
		if ids[trace] == 0 {
			missing, identities = append(missing, trace), append(identities, u.writerIdentity(trace))
		}
	}
	if err := database.LockEach(u.tx, "writer", identities); err != nil {
		return nil, err
	}
	for _, trace := range missing {
		// Another table's update may have made it during the wait.
		if ids[trace], err = u.findWriter(trace); err == nil && ids[trace] == 0 {
			ids[trace], err = u.makeWriter(trace)
		}
		if err != nil {
			return nil, err
		}
	}
	return ids, nil
}

// writerIdentity makes a named job one writer across tables, and a nameless one a writer of this table alone.
func (u *tableUpdate) writerIdentity(trace writer.Trace) string {
	if trace.Evidence() == writer.FromSummary {
		return database.Key("name " + trace.Job())
	}
	return database.Key(fmt.Sprintf("engine %q %d", trace.Engine, u.before.lineage()))
}

func (u *tableUpdate) findWriter(trace writer.Trace) (id int64, err error) {
	if trace.Evidence() == writer.NoEvidence {
		return usage.UnknownWriter, nil
	}
	err = u.tx.Raw("SELECT id FROM writers WHERE identity = ?", u.writerIdentity(trace)).Scan(&id).Error
	return id, err
}

func (u *tableUpdate) makeWriter(trace writer.Trace) (id int64, err error) {
	var ofTable *int64
	if trace.Evidence() == writer.FromEngine {
		ofTable = new(u.before.lineage())
	}
	name := trace.WriterName(u.sighting.Name.String())
	err = u.tx.Raw("INSERT INTO writers (identity, name, search_name, engine, evidence, table_id) VALUES (?, ?, ?, ?, ?, ?) RETURNING id",
		u.writerIdentity(trace), name, strings.ToLower(name), trace.Engine, string(trace.Evidence()), ofTable).Scan(&id).Error
	return id, err
}

// renameEngineWriters keeps "Flink job on db.orders" one writer when its table is renamed.
func renameEngineWriters(tx *gorm.DB, tableID int64, table catalog.Name) error {
	var writers []WriterRef
	if err := tx.Table("writers").Where("table_id = ?", tableID).Order("id").Find(&writers).Error; err != nil {
		return err
	}
	for _, row := range writers {
		name := writer.Trace{Engine: row.Engine}.WriterName(table.String())
		if err := tx.Exec("UPDATE writers SET name = ?, search_name = ? WHERE id = ?", name, strings.ToLower(name), row.ID).Error; err != nil {
			return err
		}
	}
	return nil
}
