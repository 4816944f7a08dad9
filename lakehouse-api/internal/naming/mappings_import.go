package naming

import (
	"context"
	"maps"
	"slices"
	"strconv"
	"strings"

	"gorm.io/gorm"

	"lakehouse/api/internal/attribution"
	"lakehouse/api/internal/server"
	"lakehouse/api/internal/sheet"
)

// DolphinScheduler's task instances have app_link and name, `yarn application
// -list` has Application-Id and Application-Name, and YARN's REST API has id
// and name. A bare id or name counts only where the file has nothing better,
// as DolphinScheduler's id is its own row's.
var mappingColumns = []sheet.Column{
	{Name: "run_id", Aliases: []string{"run", "app_link", "app_id", "app_ids", "application_id", "application_ids", "query_id", "运行ID", "应用ID"}},
	{Name: "job", Aliases: []string{"job_name", "writer", "task_name", "application_name", "app_name", "作业", "作业名", "任务名称"}},
	{Name: "id"},
	{Name: "name"},
}

func columnOf(file *sheet.Sheet, wanted, bare string) (string, error) {
	switch {
	case file.Has(wanted):
		return wanted, nil
	case file.Has(bare):
		return bare, nil
	}
	return "", server.Invalid("body", "the header lacks the column %s; it needs run_id and job, or a scheduler's own names for them", wanted)
}

// isNull knows how databases' clients export NULL.
func isNull(cell string) bool {
	return cell == "" || cell == `\N` || strings.EqualFold(strings.Trim(cell, "<>()[]"), "null")
}

func (s *Service) importMappings(ctx context.Context, in *sheet.Upload) (*sheet.ImportPreview, error) {
	file, err := sheet.Read(in.RawBody, mappingColumns)
	if err != nil {
		return nil, err
	}
	report := file.Preview("run_id", "job", "previous_job", "tables")
	given, ids, err := readMappings(file, report)
	if err != nil {
		return nil, err
	}
	if err := s.db.Snapshot(ctx, func(tx *gorm.DB) error { return given.report(tx, ids, report) }); err != nil {
		return nil, err
	}
	if in.Preview {
		server.Note(ctx, "preview", "true")
		return report, nil
	}
	if err := report.Err(); err != nil {
		return nil, err
	}
	server.Note(ctx, "runs", strconv.Itoa(len(ids)))
	report.Applied = true
	return report, s.MapRuns(ctx, given.jobs)
}

// readMappings returns the run ids in the file's order.
func readMappings(file *sheet.Sheet, report *sheet.ImportPreview) (given batch, ids []string, err error) {
	given = newBatch("row")
	runColumn, err := columnOf(file, "run_id", "id")
	if err != nil {
		return given, nil, err
	}
	jobColumn, err := columnOf(file, "job", "name")
	if err != nil {
		return given, nil, err
	}
	for _, row := range file.Rows {
		cell, job := row.Get(runColumn), row.Get(jobColumn)
		// A scheduler also lists tasks that started no application.
		if isNull(cell) {
			continue
		}
		if isNull(job) {
			job = ""
		}
		if _, err := strconv.ParseUint(cell, 10, 64); err == nil && runColumn == "id" {
			report.Refuse(row.Number, "run_id", "%s looks like the scheduler's own id; export app_link too, or call the column run_id if it is right", cell)
			continue
		}
		added, field, err := given.add(row.Number, cell, job)
		if err != nil {
			report.Refuse(row.Number, field, "%v", err)
		}
		ids = append(ids, added...)
	}
	if len(ids) == 0 && report.ErrorCount == 0 {
		return given, nil, server.Invalid("body", "no row of the file has a run id")
	}
	return given, ids, nil
}

func (b batch) report(tx *gorm.DB, ids []string, report *sheet.ImportPreview) error {
	judge, err := attribution.NewJudge(tx)
	if err != nil {
		return err
	}
	before, err := judge.JobsOf(ids)
	if err != nil {
		return err
	}
	tables, err := tablesOfRuns(visibleCommits(tx), slices.Collect(maps.Keys(b.jobs)))
	for _, id := range ids {
		outcome := sheet.Changed
		switch before[id] {
		case "":
			outcome = sheet.Added
		case b.jobs[id]:
			outcome = sheet.Unchanged
		}
		report.Accept(b.places[id], outcome, id, b.jobs[id], before[id], strconv.Itoa(len(tables[id])))
	}
	return err
}
