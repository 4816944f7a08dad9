package explain

import (
	"strconv"
	"time"

	"gorm.io/gorm"

	"lakehouse/api/internal/ledger"
	"lakehouse/api/internal/namespace"
	"lakehouse/api/internal/server"
	"lakehouse/api/internal/usage"
	"lakehouse/common/writer"
)

const (
	commitsOfARun  = 3
	listedRemovals = 5
)

func (c *comparison) describe(page server.Page[*cause], by usage.Dimension) (server.Page[CostCause], error) {
	views := server.MapPage(page, func(cause *cause) CostCause {
		return CostCause{Base: money(round(&cause.base)), Cost: money(round(&cause.period)), Change: money(cause.parts.sum()), Parts: cause.parts.view()}
	})
	name := c.nameTables
	switch by {
	case usage.ByWriter:
		name = c.nameWriters
	case usage.ByRun:
		name = c.nameRuns
	default:
	}
	ids := server.MapPage(page, func(cause *cause) int64 {
		return map[usage.Dimension]int64{usage.ByTable: cause.key.Table, usage.ByWriter: cause.key.Writer, usage.ByRun: cause.key.Run}[by]
	}).Items
	byID := map[int64]*CostCause{}
	for i, id := range ids {
		byID[id] = &views.Items[i]
	}
	if len(ids) == 0 {
		return views, nil
	}
	return views, name(ids, byID)
}

func (c *comparison) nameTables(ids []int64, views map[int64]*CostCause) error {
	var rows []struct {
		ID                              int64
		Catalog, Namespace, Name, State string
	}
	err := c.tables().Select("id, catalog, namespace, name, state").Where("id IN ?", ids).Scan(&rows).Error
	for _, row := range rows {
		view := views[row.ID]
		view.Table = &ledger.TableRef{ID: row.ID, Catalog: row.Catalog, Namespace: namespace.Decode(row.Namespace), Name: row.Name}
		if view.CutShort = c.cutShort[row.ID]; row.State != "active" {
			view.State = row.State
		}
	}
	return err
}

func (c *comparison) nameWriters(ids []int64, views map[int64]*CostCause) error {
	var writers []ledger.WriterRef
	err := c.tx.Table("writers").Where("id IN ?", ids).Find(&writers).Error
	for _, writer := range writers {
		views[writer.ID].Writer = &writer
	}
	return err
}

// commitRow is a commit with its writer.
type commitRow struct {
	Run, Commits                               int64
	SnapshotID, AtMs, AddedBytes, RemovedBytes int64
	RunID, Operation                           string
	Writer                                     ledger.WriterRef `gorm:"embedded"`
}

const commitColumns = "run, run_id, snapshot_id, at_ms, operation, added_bytes, removed_bytes, writers.id, writers.name, writers.engine, writers.evidence"

func (r commitRow) view() CauseCommit {
	return CauseCommit{
		SnapshotID: strconv.FormatInt(r.SnapshotID, 10), CommittedAt: time.UnixMilli(r.AtMs).UTC(), Operation: r.Operation,
		Writer: r.Writer, AddedBytes: r.AddedBytes, RemovedBytes: r.RemovedBytes,
	}
}

func (c *comparison) commitsOf(tableID int64) *gorm.DB {
	return c.tx.Table("commits").Joins("JOIN writers ON writers.id = writer_id").Where("commits.table_id = ?", tableID)
}

func (c *comparison) nameRuns(runs []int64, views map[int64]*CostCause) error {
	tableID := c.selection.Tables[0]
	for _, run := range runs {
		switch views[run].Run = (&CauseRun{Number: run}); {
		case run == 0:
			views[run].Run.Special = "unseen"
		case run >= writer.FirstPool:
			views[run].Run.Special = "pooled"
		}
	}
	var rows []commitRow
	numbered := c.commitsOf(tableID).Where("run IN ?", runs).Select(commitColumns+`, COUNT(*) OVER (PARTITION BY run) AS commits,
		ROW_NUMBER() OVER (PARTITION BY run ORDER BY (day >= ? AND day < ?) DESC, added_bytes DESC, number) AS place`, c.window.from, c.window.to)
	if err := c.tx.Table("(?) AS numbered", numbered).Where("place <= ?", commitsOfARun).Order("place").Scan(&rows).Error; err != nil {
		return err
	}
	for _, row := range rows {
		view := views[row.Run]
		view.Writer, view.Run.RunID, view.Run.Commits = &row.Writer, row.RunID, row.Commits
		view.Run.Largest = append(view.Run.Largest, row.view())
	}
	// Whom the run was charged to, where that is not its commits' writer today.
	rows = nil
	err := c.tx.Table("run_writers").Joins("JOIN writers ON writers.id = writer_id").Select("run, writers.id, name, engine, evidence").
		Where("run_writers.table_id = ? AND run IN ? AND from_day <= ? AND to_day > ?", tableID, runs, c.lastDay, c.lastDay).Scan(&rows).Error
	for _, row := range rows {
		views[row.Run].Writer = &row.Writer
	}
	return err
}

func (c *comparison) removals(tableID int64) (commits []CauseCommit, err error) {
	var rows []commitRow
	err = c.commitsOf(tableID).Select(commitColumns).Where("day >= ? AND day < ? AND removed_bytes > 0", c.window.from, c.window.to).
		Order("removed_bytes DESC, number").Limit(listedRemovals).Scan(&rows).Error
	for _, row := range rows {
		commits = append(commits, row.view())
	}
	return commits, err
}
