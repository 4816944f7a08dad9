package ledger

import (
	"cmp"
	"maps"
	"slices"
	"strings"

	"github.com/shopspring/decimal"
	"gorm.io/gorm"

	"lakehouse/api/internal/database"
	"lakehouse/api/internal/server"
	"lakehouse/api/internal/usage"
)

// maxListInQuery keeps an IN list well under every database's limit on parameters.
const maxListInQuery = 500

func (r reading) writers(ids []int64) (map[int64]WriterRef, error) {
	writers := map[int64]WriterRef{}
	slices.Sort(ids)
	for chunk := range slices.Chunk(slices.Compact(ids), maxListInQuery) {
		var rows []WriterRef
		if err := r.tx.Table("writers").Where("id IN ?", chunk).Find(&rows).Error; err != nil {
			return nil, err
		}
		for _, row := range rows {
			writers[row.ID] = row
		}
	}
	return writers, nil
}

// workRow sums the commits of one writer, or of one writer to one table.
type workRow struct {
	ID           int64
	Tables       int64
	Commits      int64
	Runs         int64
	WrittenBytes int64
	WrittenFiles int64
	LastCommitMs *int64
	HeldBytes    int64
	RunRate      decimal.Decimal
}

// work returns figures by writer or, for one writer, by table. Some have bytes
// but no commits: a writer that is not known.
func (r reading) work(by usage.Dimension, writerID int64) (map[int64]workRow, error) {
	column := map[usage.Dimension]string{usage.ByWriter: "commits.writer_id", usage.ByTable: "commits.table_id"}[by]
	query := r.ofTables("commits").Where("NOT repeated").Group(column).Select(column + ` AS id, COUNT(DISTINCT commits.table_id) AS tables, COUNT(*) AS commits,
		COUNT(DISTINCT NULLIF(run_id, '')) AS runs, SUM(added_bytes) AS written_bytes, SUM(added_files) AS written_files, MAX(at_ms) AS last_commit_ms`)
	if writerID != 0 {
		query = query.Where("commits.writer_id = ?", writerID)
	}
	var rows []workRow
	if err := query.Scan(&rows).Error; err != nil {
		return nil, err
	}
	work := map[int64]workRow{}
	for _, row := range rows {
		work[row.ID] = row
	}
	rates, err := r.runRates()
	if err != nil {
		return nil, err
	}
	held, err := usage.Query{By: []usage.Dimension{by}, Writer: writerID}.Held(r.tx)
	for key, stock := range held {
		id := cmp.Or(key.Writer, key.Table)
		if row, hasCommits := work[id]; hasCommits || stock.Bytes() != 0 || by == usage.ByWriter {
			row.ID, row.HeldBytes, row.RunRate = id, stock.Bytes(), rates.Of(stock)
			work[id] = row
		}
	}
	return work, err
}

func (r reading) figures(row workRow) WriterFigures {
	return WriterFigures{
		Commits: row.Commits, Runs: row.Runs, WrittenBytes: row.WrittenBytes, WrittenFiles: row.WrittenFiles,
		HeldBytes: row.HeldBytes, RunRate: row.RunRate.String(), LastCommitAt: database.Time(row.LastCommitMs),
	}
}

// visibleWriters returns all the writers of the caller's tables, or with an id only that one.
func (r reading) visibleWriters(writerID int64) ([]Writer, error) {
	work, err := r.work(usage.ByWriter, writerID)
	if err != nil {
		return nil, err
	}
	refs, err := r.writers(slices.Collect(maps.Keys(work)))
	writers := make([]Writer, 0, len(work))
	for id, row := range work {
		writers = append(writers, Writer{WriterRef: refs[id], WriterFigures: r.figures(row), Tables: row.Tables})
	}
	return writers, err
}

type writersInput struct {
	Text string `query:"q" maxLength:"200" doc:"Words that the name or the engine holds, in any letter case."`
	Sort string `query:"sort" enum:"name,held,written,commits,last_commit" default:"held"`
	Ordering
	server.PageParams
}

func listWriters(r reading, in *writersInput) (page server.Page[Writer], err error) {
	writers, err := r.visibleWriters(0)
	if err != nil {
		return page, err
	}
	for _, word := range strings.Fields(strings.ToLower(in.Text)) {
		writers = slices.DeleteFunc(writers, func(w Writer) bool { return !strings.Contains(strings.ToLower(w.Name)+" "+w.Engine, word) })
	}
	figure := func(w Writer) int64 {
		switch {
		case in.Sort == "held":
			return w.HeldBytes
		case in.Sort == "written":
			return w.WrittenBytes
		case in.Sort == "commits":
			return w.Commits
		case in.Sort == "last_commit" && w.LastCommitAt != nil:
			return w.LastCommitAt.UnixMilli()
		}
		return 0
	}
	slices.SortFunc(writers, func(a, b Writer) int {
		return cmp.Or(cmp.Compare(figure(a), figure(b)), cmp.Compare(strings.ToLower(a.Name), strings.ToLower(b.Name)), cmp.Compare(a.ID, b.ID))
	})
	if in.descends(in.Sort) {
		slices.Reverse(writers)
	}
	return server.PageOf(writers, in.PageParams)
}

func getWriter(r reading, in *ByID) (Writer, error) {
	if in.ID > 0 {
		if writers, err := r.visibleWriters(in.ID); err != nil {
			return Writer{}, err
		} else if len(writers) > 0 {
			return writers[0], nil
		}
	}
	return Writer{}, server.NotFound("there is no writer %d", in.ID)
}

func listWriterTables(r reading, in *PageByID) (page server.Page[WriterTable], err error) {
	if _, err := getWriter(r, &in.ByID); err != nil {
		return page, err
	}
	work, err := r.work(usage.ByTable, in.ID)
	if err != nil {
		return page, err
	}
	rows, err := server.PageOf(slices.SortedFunc(maps.Values(work), func(a, b workRow) int {
		return cmp.Or(cmp.Compare(b.HeldBytes, a.HeldBytes), cmp.Compare(a.ID, b.ID))
	}), in.PageParams)
	if err != nil {
		return page, err
	}
	var keys []TableKey
	ids := server.MapPage(rows, func(row workRow) int64 { return row.ID }).Items
	err = r.tables().Select(tableKeyColumns).Where("tables.id IN ?", ids).Scan(&keys).Error
	refs := map[int64]TableRef{}
	for _, key := range keys {
		refs[key.TableID] = key.ref()
	}
	return server.MapPage(rows, func(row workRow) WriterTable { return WriterTable{Table: refs[row.ID], WriterFigures: r.figures(row)} }), err
}

func listRuns(r reading, in *PageByID) (page server.Page[Run], err error) {
	if _, err := getWriter(r, &in.ByID); err != nil {
		return page, err
	}
	type row struct {
		TableKey
		RunID, EngineVersion                                 string
		FirstMs, LastMs, Commits, WrittenBytes, WrittenFiles int64
	}
	rows, err := server.Paginate[row](r.runsOf(in.ID), in.PageParams)
	return server.MapPage(rows, func(row row) Run {
		return Run{
			RunID: row.RunID, Table: row.ref(), EngineVersion: row.EngineVersion, FirstCommitAt: timeOf(row.FirstMs), LastCommitAt: timeOf(row.LastMs),
			Commits: row.Commits, WrittenBytes: row.WrittenBytes, WrittenFiles: row.WrittenFiles,
		}
	}), err
}

func (r reading) runsOf(writerID int64) *gorm.DB {
	return r.ofTables("commits").Where("writer_id = ? AND run_id <> '' AND NOT repeated", writerID).
		Select(tableKeyColumns + `, run_id, MAX(engine_version) AS engine_version, MIN(at_ms) AS first_ms, MAX(at_ms) AS last_ms,
			COUNT(*) AS commits, SUM(added_bytes) AS written_bytes, SUM(added_files) AS written_files`).
		Group("tables.id, run_id").Order("last_ms DESC, tables.id, run_id")
}
